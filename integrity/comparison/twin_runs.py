"""Relates a run on perturbed twins to the run on their originals: which task it is of, and which item each twin is."""

from collections.abc import Iterable, Mapping, Sequence

from integrity.benchmark.twins import ORIGINAL_ID_FIELD, ORIGINALS_TASK_SUFFIX
from integrity.comparison.columns import field_of
from integrity.records.names import name_key
from integrity.scores.by_content import texts_agree
from integrity.scores.columns import ID_COLUMNS, column_named
from integrity.scores.system import System
from integrity.scores.values import as_id

UNCHANGED_PROMPTS_REMEDY = (
    "A task that scores each choice by itself never shows their order. Run the task that `integrity perturb` writes."
)
_BETWEEN_EXAMPLES = "\n\n"  # This is what lm-eval puts after each worked example.


def named_originals(run: System) -> dict[str, str]:
    """Map each twin's id to the id that it gives for its original. This is empty unless every row gives one."""
    names = [as_id(field_of(record, ORIGINAL_ID_FIELD)) for record in run.records]
    return dict(zip(run.ids, names, strict=True)) if names and all(names) else {}


def is_logged_twin_run(run: System) -> bool:
    """Say whether this is a harness's log of items that name their originals."""
    return bool(run.setup.task and named_originals(run))


def benchmark_ids(run: System) -> dict[str, str]:
    """Map a run's ids to the benchmark's own, where a harness has numbered the items anew and logged both."""
    column = column_named([str(key) for key in run.records[0]], ID_COLUMNS) if run.records else None
    if not column:
        return {}
    return {id_: as_id(record.get(column)) for id_, record in zip(run.ids, run.records, strict=True)}


def task_of_twins(run: System, label: str, tasks: Mapping[str, System]) -> str | None:
    """Find the task whose twins a run is on, by its items or else by its `label`. `tasks` has one run on each.

    Ids alone cannot tell, since each task may count its items from 0.
    """
    with_same_items = [task for task, originals in tasks.items() if _has_originals_of(run, originals)]
    if len(with_same_items) == 1:
        return with_same_items[0]
    stems = {task: name_key(task.removesuffix(ORIGINALS_TASK_SUFFIX)) for task in with_same_items or tasks}
    named = [task for task, stem in stems.items() if stem in name_key(label)]
    return max(named, key=lambda task: len(stems[task]), default=None)


def _has_originals_of(run: System, originals: System) -> bool:
    pairs = pair_with_originals(run, named_originals(run), originals)
    return bool(pairs and run.texts and originals.texts) and 2 * agreeing(pairs, run, originals) > len(pairs)


def pair_with_originals(run: System, names: Mapping[str, str], originals: System) -> dict[str, str]:
    """Map each twin's id to its original's in another run. `names` holds what each twin calls its original.

    That may be the benchmark's id, the run's own, or a file's name and row where the run has a task's. Numbers can be
    read in more than one of these ways, so each is tried for all the twins, and held against the questions.
    """
    readings = [
        {benchmark_id: id_ for id_, benchmark_id in benchmark_ids(originals).items()},
        {id_: id_ for id_ in originals.ids},
        without_task_prefix(originals.ids, names.values()),
    ]
    pairings = [{twin: reading[name] for twin, name in names.items() if name in reading} for reading in readings]
    support = [agreeing(pairs, run, originals) for pairs in pairings]
    if not any(support):  # Twins that were reworded or translated may share few words with their originals.
        support = [len(pairs) for pairs in pairings]
    return next(pairs for pairs, count in zip(pairings, support, strict=True) if 2 * count >= max(support))


def without_task_prefix(logged_ids: Iterable[str], ids_by_file: Iterable[str]) -> dict[str, str]:
    """Map a folder's ids, such as "anatomy/7", to a log's for its subjects, such as "mmlu_anatomy/7"."""
    stems = {id_.rpartition("/")[0] for id_ in ids_by_file} - {""}
    parts = [id_.rpartition("/") for id_ in logged_ids]
    stem_of_task = {
        task: max((stem for stem in stems if f"_{stem}_" in f"_{task}_"), key=len, default="")
        for task in {task for task, _, _ in parts}
    }
    return {f"{stem_of_task[task]}/{row}": f"{task}/{row}" for task, _, row in parts if stem_of_task[task]}


def agreeing(pairs: Mapping[str, str], run: System, originals: System) -> int:
    """Count the pairs whose questions are alike, or not known."""
    return sum(
        texts_agree(run.texts.get(twin, ""), originals.texts.get(original, "")) for twin, original in pairs.items()
    )


def own_prompts(run: System) -> dict[str, str]:
    """Return each item's logged prompt without its worked examples, which may be drawn anew for each run."""
    if not run.setup.shots:
        return run.logged_prompts
    prompts = {}
    for id_, prompt in run.logged_prompts.items():
        question_start = max(0, prompt.find(run.texts.get(id_, "").strip()))
        examples = prompt[:question_start].rpartition(_BETWEEN_EXAMPLES)[0]
        prompts[id_] = prompt.replace(examples + _BETWEEN_EXAMPLES, "") if examples else prompt
    return prompts


def unchanged_twins(run: System, runs_on_originals: Sequence[System]) -> set[str]:
    """Return the ids of the twins for which the model was sent just what it was sent for an original."""
    sent = {prompt for originals in runs_on_originals for prompt in own_prompts(originals).values()} - {""}
    return {id_ for id_, prompt in own_prompts(run).items() if prompt in sent}


def is_no_control(unchanged: int, twins: int) -> bool:
    """Say whether most twins are unchanged. The rest then differ only in a minor way, such as a name."""
    return 2 * unchanged > twins
