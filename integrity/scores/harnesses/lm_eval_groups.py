"""Decides which tasks of an lm-eval run are subjects of one benchmark, and how the run averaged those."""

from typing import Any

import numpy as np

from integrity.benchmark.twins import ORIGINAL_ID_FIELD
from integrity.scores.harnesses.lm_eval_rows import NO_FILTER, stated_figures
from integrity.scores.harnesses.metadata import stated_fields
from integrity.scores.headline import agrees
from integrity.scores.subjects import pool_subjects, shared_name
from integrity.scores.system import Average, ReadOptions, StatedFigure, System


def stated_groups(results: dict[str, Any]) -> dict[str, list[str]]:
    """Return the outermost groups that are one benchmark, each with all the tasks below it.

    A group is one benchmark if the run states a figure for it, or if it holds only tasks that are named alike. Any
    other group, such as a leaderboard, is just a list of things to run.
    """
    children = {name: below for name, below in stated_fields(results.get("group_subtasks")).items() if below}

    def tasks_below(name: str, above: tuple[str, ...] = ()) -> list[str]:
        if name not in children or name in above:
            return [name]
        return [task for child in children[name] for task in tasks_below(child, (*above, name))]

    benchmarks = {
        name: list(dict.fromkeys(tasks_below(name)))
        for name, below in children.items()
        if stated_figures(results, name) or (children.keys().isdisjoint(below) and _are_subjects_of(name, below))
    }
    by_size = sorted(benchmarks, key=lambda name: -len(benchmarks[name]))
    outermost: dict[str, list[str]] = {}
    for name in by_size:
        if not any(set(benchmarks[name]) <= set(tasks) for tasks in outermost.values()):
            outermost[name] = benchmarks[name]
    return outermost


def into_benchmarks(
    tasks: dict[str, System], results: dict[str, Any], options: ReadOptions, source: str
) -> list[System]:
    """Pool the tasks that are subjects of one benchmark, and leave each other task a system of its own."""
    groups = stated_groups(results)
    ungrouped = [name for name in tasks if not any(name in members for members in groups.values())]
    twins = [name for name in ungrouped if ORIGINAL_ID_FIELD in tasks[name].records[0]]
    if len(twins) < len(ungrouped):  # Perturbed twins are no further subject of their originals' benchmark.
        ungrouped = [name for name in ungrouped if name not in twins]
    if options.average and not groups and len({task.metric for task in tasks.values()}) == 1:
        groups = {shared_name(ungrouped) or "+".join(ungrouped): ungrouped}
    elif "group_subtasks" not in results or options.average:
        groups = _groups_by_name(ungrouped) | groups

    benchmarks = []
    pooled_tasks: set[str] = set()
    for group, members in groups.items():
        subjects = {name: task for name, task in tasks.items() if name in members}
        if len(subjects) > 1 and len({task.metric for task in subjects.values()}) == 1:
            benchmarks.append(_pooled(group, members, subjects, results, source))
            pooled_tasks.update(subjects)
    return benchmarks + [task for name, task in tasks.items() if name not in pooled_tasks]


def _are_subjects_of(group: str, tasks: list[str]) -> bool:
    return all(task.startswith(f"{group}_") for task in tasks)


def _groups_by_name(tasks: list[str]) -> dict[str, list[str]]:
    """Group tasks by their first word. Tasks such as `quiz` and `quiz_twins` are variants, and not subjects."""
    by_first_word: dict[str, list[str]] = {}
    for task in tasks:
        by_first_word.setdefault(task.partition("_")[0], []).append(task)
    return {
        shared_name(members): members
        for members in by_first_word.values()
        if not any(other.startswith(f"{task}_") for task in members for other in members)
    }


def _pooled(
    group: str, members: list[str], subjects: dict[str, System], results: dict[str, Any], source: str
) -> System:
    metric, _, filter_name = next(iter(subjects.values())).metric.partition(",")
    key = (metric, filter_name or NO_FILTER)
    figures = stated_figures(results, group)
    stated = figures.get(key)
    # A metric for which the group has no figure is averaged like the first for which it has one.
    model_key = key if key in figures else next(iter(figures), key)
    average = _stated_average(results, members, model_key, figures.get(model_key))
    pooled = pool_subjects(subjects, task=group, source=source, average=average)
    if len(subjects) < len(members):
        pooled.cut_short = True
        pooled.warnings.append(f"{source}: only {len(subjects)} of the {len(members)} tasks of {group} were read.")
    if stated is not None:
        pooled.stated.append(StatedFigure(stated))
    return pooled


def _stated_average(results: dict[str, Any], tasks: list[str], key: tuple[str, str], stated: float | None) -> Average:
    """Tell from the stated figures whether a group is weighted by size, which a results file does not record."""
    figures = {task: stated_figures(results, task).get(key) for task in tasks}
    scores = {task: figure for task, figure in figures.items() if figure is not None}
    if stated is None or not scores:
        return "micro"
    unweighted = float(np.mean(list(scores.values())))
    counts = stated_fields(results.get("n-samples"))
    sizes = [stated_fields(counts.get(task)).get("effective", 0) for task in scores]
    if all(sizes):
        weighted = float(np.average(list(scores.values()), weights=sizes))
        if abs(weighted - stated) <= abs(unweighted - stated) or np.isclose(weighted, unweighted, rtol=1e-9):
            return "micro"
    return "macro" if agrees(unweighted, stated) else "micro"
