"""Finds the runs on perturbed twins, and lines their scores up with the compared items."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import Any

from integrity.benchmark.twins import ORIGINAL_ID_FIELD
from integrity.comparison import twin_runs
from integrity.comparison.columns import read_table
from integrity.comparison.items import ItemScores, matching_ids, per_item
from integrity.comparison.remarks import Remarks
from integrity.errors import InputError
from integrity.scores.system import System
from integrity.scores.tasks import by_task
from integrity.scores.values import as_id
from integrity.stats.estimate import Values
from integrity.workflows.compare.controls import scores_in_order


def set_twins_apart(
    scored: Sequence[System], references: Sequence[System], given: Sequence[System], remarks: Remarks
) -> tuple[list[System], list[System], list[System]]:
    """Return the scores, the references and the runs on twins, since one log may hold originals and twins.

    `given` is what `--twins` names. Without it, the logs' own twins serve, unless their prompts are the originals'.
    """
    if given:
        twins = _twins_among(given, [*scored, *references])
    else:
        found = filter(twin_runs.is_logged_twin_run, (*scored, *references))
        twins = [run for run in found if _serves_as_control(run, scored, references, remarks)]
    taken = set(map(_identity, twins))
    originals = [run for run in scored if _identity(run) not in taken]
    if not originals:
        raise InputError("--twins: names every run that was given as scores. Give the scores on the originals too.")
    return originals, [run for run in references if _identity(run) not in taken], twins


def _identity(run: System) -> tuple[str, str, str] | int:
    """Give what is equal for a harness's run however often it was loaded."""
    return (os.path.realpath(run.source), run.name, run.setup.task) if run.setup.task else id(run)


def _twins_among(given: Sequence[System], others: Sequence[System]) -> list[System]:
    """Drop the runs on originals from `--twins`, which may name a log of several tasks."""
    also_scores = set(map(_identity, others))
    twins = [
        run
        for run in given
        if twin_runs.is_logged_twin_run(run)
        or "twin" in run.setup.task.lower()
        or not (run.task and _identity(run) in also_scores)
    ]
    if not twins:
        raise InputError(f"--twins {given[0].source}: its tasks are those of the scores. Name the twins' own log.")
    return twins


def _serves_as_control(run: System, scored: Sequence[System], references: Sequence[System], remarks: Remarks) -> bool:
    """Say whether a run on twins that was found in the logs has its originals there, and differs from them."""
    own_runs = [
        other for other in (*scored, *references) if other.name == run.name and not twin_runs.is_logged_twin_run(other)
    ]
    by_name = {other.setup.task: other for other in own_runs if other.setup.task}
    task = twin_runs.task_of_twins(run, run.setup.task, by_name)
    if task is None or not any(other.setup.task == task for other in scored):
        return False
    unchanged = twin_runs.unchanged_twins(run, [by_name[task]])
    if twin_runs.is_no_control(len(unchanged), len(set(run.ids))):
        remarks.warnings.append(_refusal(run, unchanged))
        return False
    return True


def _refusal(run: System, unchanged: set[str]) -> str:
    return (
        f"{run.source}: {len(unchanged):,} of its {len(set(run.ids)):,} twins were sent the same prompt as their "
        f"originals, so they are no control. {twin_runs.UNCHANGED_PROMPTS_REMEDY}"
    )


def twins_by_task(twins: Sequence[System], scored: Sequence[System]) -> dict[str, list[System]]:
    """Sort the runs on twins by the task of their originals."""
    tasks = {task: systems[0] for task, systems in by_task(scored).items()}
    runs_by_task: dict[str, list[System]] = {task: [] for task in tasks}
    has_several_tasks = len(tasks) > 1 or any(run.task for run in twins)
    by_name = {task or system.setup.task: system for task, system in tasks.items()}
    for run in twins:
        name = twin_runs.task_of_twins(run, run.setup.task or os.path.basename(run.source), by_name)
        if name is not None:
            runs_by_task[by_name[name].task].append(run)
        elif len(tasks) > 1:
            raise InputError(
                f"--twins {run.source}: it is not clear of which task ({', '.join(tasks)}) these are the twins. "
                "Put the task's name in theirs, or give the scores of one task."
            )
        elif not has_several_tasks:
            runs_by_task[next(iter(tasks))].append(run)
    if twins and not any(runs_by_task.values()):
        raise InputError(f"--twins {twins[0].source}: none of its tasks has twins of the scored items. Name their log.")
    return runs_by_task


def name_originals(runs: Sequence[System], originals: Any) -> None:
    """Give each twin its original's id from the `--originals` table, for twins whose own file had no room for it."""
    table = read_table(originals, "originals")
    original_ids = {
        as_id(record.get("id")): record[ORIGINAL_ID_FIELD]
        for record in table.records
        if as_id(record.get("id")) and record.get(ORIGINAL_ID_FIELD) is not None
    }
    for run in runs:
        if twin_runs.is_logged_twin_run(run):
            continue
        ids_in_table = _ids_in_table(run, list(original_ids))
        if unknown := [id_ for id_ in run.ids if id_ not in ids_in_table]:
            raise InputError(
                f"{table.label}: has no `id` {unknown[0]!r} with an `original_id`. "
                "Give the table that `integrity perturb` wrote for these twins."
            )
        run.records = [{ORIGINAL_ID_FIELD: original_ids[ids_in_table[id_]]} for id_ in run.ids]


def _ids_in_table(run: System, table_ids: Sequence[str]) -> dict[str, str]:
    """Map a run's ids to those of the twins' file, which a harness may have replaced by the numbers of its rows."""
    known = set(table_ids)
    readings = [twin_runs.benchmark_ids(run)]
    if run.setup.task and _are_row_numbers(run.ids):
        readings.append({str(row): id_ for row, id_ in enumerate(table_ids)})
    readings.append({id_: id_ for id_ in run.ids})
    readings.append({logged: id_ for id_, logged in twin_runs.without_task_prefix(run.ids, table_ids).items()})
    mappings = [{id_: reading[id_] for id_ in run.ids if reading.get(id_) in known} for reading in readings]
    return max(mappings, key=len)


def _are_row_numbers(ids: Sequence[str]) -> bool:
    return set(ids) == {str(row) for row in range(len(set(ids)))}


def twin_scores(
    runs: Sequence[System], systems: Sequence[ItemScores], ids: Sequence[str], remarks: Remarks
) -> dict[str, Values]:
    """Return, by system, the score on each item's twin. `systems` are the targets and then the references."""
    scores_by_name = {}
    names = dict.fromkeys(scores.system.name for scores in systems)
    for number, run in enumerate(runs):
        owner = _owner_by_name(run, systems)
        if owner is None and run.setup.model and any(other.name in names for other in runs):
            remarks.notes.append(f"left out the twins of {run.name}, which is not compared")
            continue
        if owner is None and len(runs) == len(systems):
            owner = systems[number]
            remarks.notes.append(f"took {run.name} as the twins of {owner.system.name}, going by their order")
        if owner is None:
            raise InputError(
                f"--twins {run.source}: {run.name} is none of the systems ({', '.join(names)}). "
                "Put the system's name in the file's."
            )
        if owner.system.name in scores_by_name:
            remarks.warnings.append(f"{owner.system.name} has several runs on twins, and only its first is used.")
        else:
            scores_by_name[owner.system.name] = _scores_on_twins(run, owner, systems[0], ids, remarks)
    return scores_by_name


def _owner_by_name(run: System, systems: Sequence[ItemScores]) -> ItemScores | None:
    """Find the system that made a run on twins: the one with the longest name that the run's name contains.

    Two logs that name different models are not of one system, though "gpt2" stands in "distilgpt2".
    """
    contained = {
        scores.system.name: scores
        for scores in systems
        if scores.system.name in run.name and len({scores.system.setup.model, run.setup.model} - {""}) < 2
    }
    return contained[max(contained, key=len)] if contained else None


def _scores_on_twins(
    run: System, owner: ItemScores, first_target: ItemScores, ids: Sequence[str], remarks: Remarks
) -> Values:
    unchanged = twin_runs.unchanged_twins(run, [owner.system])
    twin_count = len(set(run.ids))
    if twin_runs.is_no_control(len(unchanged), twin_count):
        raise InputError(f"--twins {_refusal(run, unchanged)}")
    if unchanged:
        remarks.warnings.append(f"{run.source}: {len(unchanged):,} twins have an original's prompt, and were left out.")

    names = _names_of_originals(run, owner)
    originals = twin_runs.pair_with_originals(run, names, owner.system)
    if 2 * twin_runs.agreeing(originals, run, owner.system) < len(originals):
        remarks.warnings.append(
            f"{run.source}: most twins share few words with their originals. Check that they are of this benchmark."
        )
    mapping = matching_ids(owner, first_target, remarks)
    target_ids = {twin: mapping[original] for twin, original in originals.items() if original in mapping}
    if not target_ids.keys() - unchanged or set(target_ids.values()).isdisjoint(ids):
        raise InputError(
            f"--twins {run.source}: its ids, such as {names[run.ids[0]]!r}, name no scored item. "
            "Give each twin its original's id in `original_id`."
        )
    if len(target_ids) < twin_count:
        remarks.warnings.append(
            f"{run.source}: {twin_count - len(target_ids):,} twins have no scored original, and were left out."
        )
    return _by_original(run, {twin: id_ for twin, id_ in target_ids.items() if twin not in unchanged}, ids, remarks)


def _by_original(run: System, target_ids: Mapping[str, str], ids: Sequence[str], remarks: Remarks) -> Values:
    """Return the score on each item's twins. A twin that `target_ids` lacks gets an id that no item has."""
    twins = per_item(dataclasses.replace(run, ids=[target_ids.get(id_, f"twin {id_}") for id_ in run.ids]), (), remarks)
    return scores_in_order(twins, twins.rows, ids)


def _names_of_originals(run: System, owner: ItemScores) -> dict[str, str]:
    """Return what each twin calls its original. It names it in `original_id`, or else has that id itself."""
    if named := twin_runs.named_originals(run):
        return named
    if run.setup.task and (benchmark_ids := twin_runs.benchmark_ids(run)):
        return benchmark_ids
    # If some items got no twin and a harness numbered the rest from 0, equal ids would pair the wrong items.
    rows_by_subject: dict[str, list[str]] = {}
    for id_ in run.ids:
        subject, _, row = id_.rpartition("/") if run.subjects else ("", "", id_)
        rows_by_subject.setdefault(subject, []).append(row)
    if all(map(_are_row_numbers, rows_by_subject.values())) and set(run.ids) < set(owner.rows):
        raise InputError(
            f"--twins {run.source}: its ids count its own rows, and there are fewer twins than originals. "
            "Give the table that `integrity perturb` wrote as --originals."
        )
    return {id_: id_ for id_ in run.ids}
