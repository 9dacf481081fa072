"""Reads HELM's runs. Each is a folder of JSON files, for one model on one subject of a scenario.

`per_instance_stats.json` has the scores, with all splits and perturbations mixed. The other files may be missing:
`scenario_state.json` has the texts, `run_spec.json` the settings, and `stats.json` the totals.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.records.read import read_records
from integrity.scores.choice import choose
from integrity.scores.harnesses import helm_runs
from integrity.scores.harnesses.metadata import is_hosted, record_totals, stated_fields
from integrity.scores.score_file import ScoreFile
from integrity.scores.subjects import pool_subjects
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores
from integrity.scores.values import as_id, as_score
from integrity.stats.metrics import bits_per_byte, perplexity

_SCORES_FILE = "per_instance_stats.json"
# HELM lists these among the scores, though they only describe the request.
_BOOKKEEPING_PREFIXES = (
    "num_", "finish_reason", "training_", "prompt_truncated", "inference_", "batch_size", "max_prob", "logprob",
)  # fmt: skip
# These serve for a scenario that is on no leaderboard. Most report exact match beside their own metric, so it is last.
_PREFERRED_METRICS = (
    "f1score", "mathequivchainofthought", "mathequiv", "finalnumberexactmatch", "chainofthoughtcorrectness",
    "exactmatch",
)  # fmt: skip
# HELM computes these from two sums: that of `logprob`, and that of the statistic named here.
_RATIO_METRICS = {"bits_per_byte": ("num_bytes", bits_per_byte), "perplexity": ("num_perplexity_tokens", perplexity)}
_MODEL_IN_FOLDER_NAME = re.compile(r"\bmodel=[^,]*")
_DECODING_SETTINGS = ("temperature", "max_tokens", "stop_sequences")


class _Score(NamedTuple):
    instance_id: Any
    split: str
    sub_split: str
    metric: str
    value: Any


def is_run_folder(path: Path) -> bool:
    return (path / _SCORES_FILE).exists()


def recognises(file: ScoreFile) -> bool:
    """Recognise a run's folder, and any JSON file in it."""
    return is_run_folder(file.path) or (file.path.suffix == ".json" and is_run_folder(file.path.parent))


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    """Read a run, pooled with the runs of the scenario's other subjects that were given with it."""
    folder = file.path if file.path.is_dir() else file.path.parent
    if not file.claim(folder):
        return []
    identity = _identify(folder)
    folder_of_subject = {identity.subject: folder}
    has_other_scenarios = False
    for other in _runs_of_same_model(folder, file.given_with):
        scenario, subject, settings = _identify(other)
        has_other_scenarios |= scenario != identity.scenario and settings[0] == identity.settings[0]
        is_alike = (scenario, settings) == (identity.scenario, identity.settings)
        if is_alike and subject not in folder_of_subject and file.claim(other):
            folder_of_subject[subject] = other

    # HELM averages the sub-splits of a run, if it has any, and then the runs.
    parts, weights = {}, {}
    for subject, run in folder_of_subject.items():
        sub_splits = _read_run(run, identity.scenario, options)
        for sub_split, part in sub_splits.items():
            name = "_".join(filter(None, (subject, sub_split)))
            parts[name], weights[name] = part, 1 / len(sub_splits)
    system = next(iter(parts.values()))
    if len(parts) > 1:
        source = folder.parent if len(folder_of_subject) > 1 else folder
        system = pool_subjects(parts, task=identity.scenario, source=str(source), average="macro")
        system.subject_weights = weights if len(set(weights.values())) > 1 else {}
    if has_other_scenarios:  # Every scenario calls its items id0, id1 and so on, so their ids do not tell them apart.
        system.task = identity.scenario
    return [system]


def _identify(folder: Path) -> helm_runs.RunIdentity:
    return helm_runs.identify(_read_optional(folder / "run_spec.json"))


def _runs_of_same_model(folder: Path, given: list[Path]) -> list[Path]:
    """Return the given runs of the same suite. Those whose names show another model need not be opened."""
    model = _MODEL_IN_FOLDER_NAME.findall(folder.name)
    folders = dict.fromkeys(path.parent if path.suffix == ".json" else path for path in given)
    return [
        other
        for other in folders
        if other.parent == folder.parent and _MODEL_IN_FOLDER_NAME.findall(other.name) == model and is_run_folder(other)
    ]


def _read_run(folder: Path, scenario: str, options: ReadOptions) -> dict[str, System]:
    """Read each sub-split of a run. Most runs have one, whose name is empty."""
    source = str(folder)
    notes: list[str] = []
    ranking = helm_runs.ranking_of(scenario)
    scores = _unperturbed_scores(folder)
    splits = sorted({score.split for score in scores})
    preferred = (ranking.split, "test")
    split = choose("filter", splits, asked=options.filter, preferred=preferred, source=source, notes=notes)
    scores = [score for score in scores if score.split == split]
    totals = _totals(folder, split)
    metric = _choose_metric(scores, ranking, totals, options, source, notes)

    setup = _setup(_read_optional(folder / "run_spec.json"))
    requests = _first_requests(folder)
    systems = {}
    for sub_split in dict.fromkeys(score.sub_split for score in scores):
        system = _scored([score for score in scores if score.sub_split == sub_split], metric, source)
        system.name, system.setup, system.notes = setup.model or folder.resolve().name, setup, notes
        _add_texts(system, requests)
        record_totals(
            system,
            samples=len(set(system.ids)),
            declared_samples=totals.get(("num_instances", sub_split)),
            stated_mean=totals.get((metric, sub_split)),
        )
        systems[sub_split] = system
    return systems


def _choose_metric(
    scores: list[_Score],
    ranking: helm_runs.Ranking,
    totals: dict[tuple[str, str], Any],
    options: ReadOptions,
    source: str,
    notes: list[str],
) -> str:
    """Choose HELM's main metric for the scenario, and stop if that is computed only for the run as a whole."""
    logged = dict.fromkeys(score.metric for score in scores)
    metrics = [name for name in logged if not name.startswith(_BOOKKEEPING_PREFIXES)]
    for name, (length, _) in _RATIO_METRICS.items():
        if "logprob" in logged and any(score.metric == length and score.value for score in scores):
            metrics.append(name)
    stated = {name for name, _ in totals}
    main = next((name for name in ranking.metrics if name in metrics or name in stated), None)
    if main and main not in metrics and not options.metric and not options.unscored:
        raise InputError(
            f"{source}: HELM ranks this scenario by {main}, which it does not log for each item. "
            f"Choose among {', '.join(metrics)} with --metric."
        )
    preferred = (name_key(main or ""), *_PREFERRED_METRICS)
    return choose("metric", metrics, asked=options.metric, preferred=preferred, source=source, notes=notes)


def _scored(scores: list[_Score], metric: str, source: str) -> System:
    """Make a system, as yet without a name, that has one row for each instance and trial."""
    rows = [score for score in scores if score.metric == ("logprob" if metric in _RATIO_METRICS else metric)]
    system = System(
        name="",
        source=source,
        metric=metric,
        ids=[as_id(score.instance_id) for score in rows],
        statistics=statistics_of_scores(as_score(score.value) for score in rows),
        lower_is_better=helm_runs.is_lower_better(metric),
    )
    if metric in _RATIO_METRICS:
        length, system.function = _RATIO_METRICS[metric]
        lengths = [as_score(score.value) for score in scores if score.metric == length]
        system.statistics = np.column_stack([-system.statistics[:, 0], lengths])
    return system


def _read_optional(path: Path) -> Any:
    """Return a JSON file's content, or an empty object if the file is missing."""
    if not path.exists():
        return {}
    content = read_records(path)
    return content.records if content.document is None else content.document


def _unperturbed_scores(folder: Path) -> list[_Score]:
    return [
        _Score(
            instance_id=instance["instance_id"],
            split=statistic["name"].get("split", "test"),
            sub_split=statistic["name"].get("sub_split") or "",
            metric=statistic["name"]["name"],
            value=statistic["mean"],
        )
        for instance in _read_optional(folder / _SCORES_FILE)
        if not instance.get("perturbation")
        for statistic in instance["stats"]
        if "mean" in statistic  # A statistic that was never measured has a count of 0 and no mean.
    ]


def _totals(folder: Path, split: str) -> dict[tuple[str, str], Any]:
    """Return the means of the unperturbed instances of a split, by metric and sub-split."""
    return {
        (statistic["name"]["name"], statistic["name"].get("sub_split") or ""): statistic.get("mean")
        for statistic in _read_optional(folder / "stats.json")
        if statistic["name"].get("split") == split and not statistic["name"].get("perturbation")
    }


def _first_requests(folder: Path) -> dict[str, dict[str, Any]]:
    """Return the first request that was made for each unperturbed instance."""
    requests = _read_optional(folder / "scenario_state.json").get("request_states", ())
    return {
        as_id(request["instance"]["id"]): request
        for request in reversed(requests)
        if not request["instance"].get("perturbation")
    }


def _add_texts(system: System, first_request: dict[str, dict[str, Any]]) -> None:
    """Add the questions, prompts, outputs and right answers."""
    requests = {item_id: first_request[item_id] for item_id in system.ids if item_id in first_request}
    system.texts = {item_id: request["instance"]["input"]["text"] for item_id, request in requests.items()}
    prompts = {item_id: stated_fields(request.get("request")).get("prompt") for item_id, request in requests.items()}
    system.logged_prompts = {item_id: prompt for item_id, prompt in prompts.items() if prompt}
    if all(item_id in requests for item_id in system.ids):
        system.outputs = [_completion(requests[item_id]) for item_id in system.ids]
        system.expected = [_right_answers(requests[item_id]["instance"]) for item_id in system.ids]


def _completion(request: dict[str, Any]) -> str:
    """Return what the model wrote. The letter of a choice is replaced by that choice's text."""
    completions = stated_fields(request.get("result")).get("completions") or [{}]
    text = str(completions[0].get("text", ""))
    return str(stated_fields(request.get("output_mapping")).get(text.strip(), text))


def _right_answers(instance: dict[str, Any]) -> str:
    references = instance.get("references", ())
    return " / ".join(reference["output"]["text"] for reference in references if "correct" in reference["tags"])


def _setup(run_spec: dict[str, Any]) -> Setup:
    adapter = stated_fields(run_spec.get("adapter_spec"))
    scenario = run_spec.get("name", "").partition(":")[0]
    scenario_arguments = stated_fields(stated_fields(run_spec.get("scenario_spec")).get("args"))
    return Setup(
        task="_".join([scenario, *map(str, scenario_arguments.values())]),
        model=adapter.get("model", ""),
        hosted=is_hosted(adapter.get("model_deployment", "")),
        shots=adapter.get("max_train_instances"),
        prompt=_prompt_template(adapter) if adapter else "",
        decoding={key: adapter[key] for key in _DECODING_SETTINGS if key in adapter},
    )


def _prompt_template(adapter: dict[str, Any]) -> str:
    before = "".join(adapter.get(key, "") for key in ("global_prefix", "instructions", "input_prefix"))
    after = "".join(adapter.get(key, "") for key in ("input_suffix", "output_prefix"))
    return before + "{input}" + after
