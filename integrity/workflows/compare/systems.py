"""Loads the systems' results, and gives each its role in the comparison."""

import dataclasses
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from integrity.comparison.remarks import Remarks, first_few
from integrity.comparison.scales import to_one_scale
from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.scores.load import load_systems, select_systems
from integrity.scores.system import System
from integrity.scores.tasks import by_task, of_task
from integrity.workflows.compare.request import Sources

_UNNAMED_METRIC = "score"  # A plain table's score column, which may hold any metric.


class Systems(NamedTuple):
    """The results on one task, by role. One system may be both a target and a reference."""

    targets: list[System]
    """The systems that are compared and tested."""
    references: list[System]
    """The systems that did not see the items."""
    twins: list[System]
    """The results of targets and references on perturbed twins of the items."""


def load_by_task(sources: Sources, remarks: Remarks) -> dict[str, Systems]:
    """Load every source, and sort the systems by task. If all are of one task, its name is an empty string."""
    scored = load_systems(sources.scores, sources.options, remarks.warnings)
    reference_names = [source for source in sources.references if _is_system_name(source)]
    reference_sources = [source for source in sources.references if not _is_system_name(source)]
    named_references = _names_matching(scored, reference_names, "--reference")
    loaded_references = load_systems(reference_sources, sources.options, remarks.warnings)
    twins = load_systems(sources.twins, sources.options, remarks.warnings)
    named_targets = _names_matching(scored, sources.system_patterns, "--system")

    scored_by_task = by_task(scored)
    systems_by_task = {}
    for task, of_one_task in scored_by_task.items():
        by_name = {system.name: system for system in of_one_task}
        if named_targets:
            targets = [by_name[name] for name in named_targets if name in by_name]
        else:
            targets = [system for system in of_one_task if system.name not in named_references] or of_one_task
        if not targets:
            continue
        references = [by_name[name] for name in named_references if name in by_name]
        references += _references_of_task(loaded_references, targets)
        systems_by_task[task] = Systems(targets, references, _twins_of_task(twins, task, list(scored_by_task)))
    return systems_by_task


def make_comparable(systems: Systems, remarks: Remarks) -> None:
    """Put the scores of one task on one scale, and pass on what the readers said of them."""
    distinct = list({id(system): system for of_role in systems for system in of_role}.values())
    to_one_scale(distinct, remarks)
    _gather_remarks(distinct, remarks)


def _names_matching(scored: list[System], patterns: Sequence[str], flag: str) -> list[str]:
    """Return the names that the patterns select. A system need not have been run on every task."""
    return [system.name for system in select_systems(scored, patterns, flag)]


def _references_of_task(references: Sequence[System], targets: Sequence[System]) -> list[System]:
    """Return the references for these targets, as copies, since one table of them may serve several tasks."""
    has_several_tasks = any(system.task for system in (*references, *targets))
    copies = []
    for reference in of_task(references, targets) if has_several_tasks else references:
        has_namesake = any(_are_namesakes(reference, target) for target in targets)
        name = f"{reference.name} (reference)" if has_namesake else reference.name
        copies.append(dataclasses.replace(reference, name=name, statistics=reference.statistics.copy()))
    return copies


def _twins_of_task(twins: Sequence[System], task: str, tasks: Sequence[str]) -> list[System]:
    """Return the runs on twins that belong to a task. Ids cannot tell, since each task may count its items from 0."""
    if len(tasks) == 1:
        return list(twins)
    of_this_task = []
    for run in twins:
        named = [name for name in tasks if name_key(name) in name_key(run.setup.task or os.path.basename(run.source))]
        if not named:
            raise InputError(
                f"--twins {run.source}: it is not clear of which task ({', '.join(tasks)}) these are the twins. "
                "Put the task's name in theirs, or give the scores of one task."
            )
        if max(named, key=len) == task:
            of_this_task.append(run)
    return of_this_task


def _is_system_name(source: Any) -> bool:
    """Tell whether a `--reference` names a system among the scores, and not a file."""
    return isinstance(source, str) and not os.path.exists(os.path.expanduser(source))


def _are_namesakes(a: System, b: System) -> bool:
    """Tell whether two different runs have one name, as when each was saved as results.csv in a folder of its own."""
    return a.name == b.name and a.source != b.source and not np.array_equal(a.statistics, b.statistics, equal_nan=True)


def _gather_remarks(systems: Sequence[System], remarks: Remarks) -> None:
    """Pass on what the readers said of each system. A note names its systems unless it holds for them all."""
    names_by_note: dict[str, list[str]] = {}
    for system in systems:
        remarks.warnings.extend(system.warnings)
        for note in system.notes:
            names_by_note.setdefault(note, []).append(system.name)
    for note, names in names_by_note.items():
        remarks.notes.append(note if len(names) == len(systems) else f"{first_few(names)}: {note}")
    metrics = sorted({system.metric for system in systems} - {_UNNAMED_METRIC})
    if len(metrics) > 1:
        remarks.warnings.append(
            f"the systems' metrics differ ({', '.join(metrics)}). Choose one with --metric and --filter."
        )
