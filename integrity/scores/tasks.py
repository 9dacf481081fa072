"""Sorts systems into one set for each task, so that unrelated tasks are never compared or averaged."""

import itertools
from collections.abc import Mapping, Sequence

from integrity.benchmark.twins import ORIGINAL_ID_FIELD
from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.scores.by_content import pair_by_hash, pair_by_text
from integrity.scores.join import Side
from integrity.scores.system import System


def by_task(systems: Sequence[System]) -> dict[str, list[System]]:
    """Return the systems of each task. If all are of one task, its name is an empty string."""
    sets: dict[str, list[System]] = {}
    for system in systems:
        sets.setdefault(system.task, []).append(system)
    return sets


def of_task(systems: Sequence[System], targets: Sequence[System]) -> list[System]:
    """Return those of the systems, such as references, that are of the same task as the targets."""
    names = {target.setup.task for target in targets} - {""}
    named_alike = [system for system in systems if system.setup.task in names]
    taken = {system.name for system in named_alike}
    return named_alike + [
        system
        for system in systems
        if system.name not in taken and (_share_items(system, targets[0]) or not _is_identifiable(system, targets[0]))
    ]


def benchmark_of(system: System, benchmarks: Mapping[str, Side]) -> str | None:
    """Return the benchmark that a system was scored on, by its questions or else its task's name, if that is clear."""
    names = {name_key(system.task), name_key(system.setup.task)}
    named_alike = [name for name in benchmarks if name_key(name) in names]
    shared = {name: len(pair_by_text(system.texts, side.texts)) for name, side in benchmarks.items()}
    enough = {
        name: count
        for name, count in shared.items()
        if count >= max(1, min(len(system.texts), len(benchmarks[name].ids)) // 2)
    }
    most = max(enough.values(), default=0)
    likeliest = [name for name, count in enough.items() if count == most]
    if len(likeliest) == 1:
        return likeliest[0]
    return next((name for name in named_alike if name in likeliest or not likeliest), None)


def assign_tasks(systems: Sequence[System]) -> None:
    """Give each system its `task`, if some model has results on several tasks, or some task is unlike the others.

    Task names alone do not set systems apart, since two harnesses, or two ways to prompt, name one benchmark
    differently. A reader whose file holds several tasks has set their `task` already.
    """
    has_named_tasks = any(system.task for system in systems)
    if not (has_named_tasks or _has_model_on_unrelated_tasks(systems) or _has_rivals_beside_another_task(systems)):
        return
    first_of_task = {system.task: system for system in reversed(systems) if system.task}
    # Those that name their task come first, so that a plain table finds every task there is.
    for system in sorted(systems, key=lambda system: not system.setup.task):
        if not system.task:
            system.task = _task_of(system, first_of_task)
            first_of_task.setdefault(system.task, system)


def _has_model_on_unrelated_tasks(systems: Sequence[System]) -> bool:
    tasks_by_model: dict[str, dict[str, System]] = {}
    for system in systems:
        if system.setup.task:
            tasks_by_model.setdefault(system.name, {}).setdefault(system.setup.task, system)
    return any(
        not _share_items(first, second)
        for tasks in tasks_by_model.values()
        for first, second in itertools.pairwise(tasks.values())
    )


def _has_rivals_beside_another_task(systems: Sequence[System]) -> bool:
    """Say whether several systems were run on one task, and another on a task with other questions.

    Where no two systems share a task, they were probably meant to, and are left for the join to refuse.
    """
    by_name: dict[str, list[System]] = {}
    for system in systems:
        if system.setup.task and system.texts:
            by_name.setdefault(system.setup.task, []).append(system)
    fullest_runs = [max(runs, key=lambda run: len(run.texts)) for runs in by_name.values()]
    has_rivals = any(len(runs) > 1 for runs in by_name.values())
    return has_rivals and not all(itertools.starmap(_share_items, itertools.pairwise(fullest_runs)))


def _task_of(system: System, first_of_task: dict[str, System]) -> str:
    own_name = system.setup.task
    named_alike = [task for task in first_of_task if name_key(task) == name_key(own_name)]
    if named_alike:
        return named_alike[0]
    with_same_items = [task for task, first in first_of_task.items() if _share_items(system, first)]
    if len(with_same_items) == 1:
        return with_same_items[0]
    if own_name:
        return own_name
    raise InputError(
        f"{system.source}: the other scores are of several tasks ({', '.join(sorted(first_of_task))}), and it is not "
        "clear which this one is of. Add the questions' text to it, or give the files of one task."
    )


def _is_identifiable(system: System, target: System) -> bool:
    """Say whether anything could show that the system is of another task than the target."""
    return bool(system.task or (target.task and system.texts and target.texts))


def _is_on_twins(system: System) -> bool:
    return bool(system.records) and ORIGINAL_ID_FIELD in system.records[0]


def _share_items(first: System, second: System) -> bool:
    """Say whether half the items of the shorter system are in the other, by content or else by telling ids."""
    if first.setup.task and second.setup.task and _is_on_twins(first) != _is_on_twins(second):
        return False  # A perturbed twin may keep its original's question, and is another item all the same.
    enough = max(1, min(len(set(first.ids)), len(set(second.ids))) // 2)
    if len(pair_by_hash(first.hashes, second.hashes)) >= enough:
        return True
    if first.texts and second.texts:
        return len(pair_by_text(first.texts, second.texts)) >= enough
    return sum(not item_id.isdecimal() for item_id in set(first.ids) & set(second.ids)) >= enough
