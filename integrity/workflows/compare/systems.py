"""Loads the systems' results, and gives each its role in the comparison."""

import dataclasses
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from integrity.comparison.remarks import Remarks, first_few
from integrity.comparison.scales import to_one_scale
from integrity.scores.load import load_systems, select_systems
from integrity.scores.system import System
from integrity.scores.tasks import by_task, of_task
from integrity.workflows.compare.request import Sources
from integrity.workflows.compare.twins import set_twins_apart, twins_by_task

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
    loaded_references = load_systems(reference_sources, sources.options, remarks.warnings)
    given_twins = load_systems(sources.twins, sources.options, remarks.warnings)
    scored, loaded_references, twins = set_twins_apart(scored, loaded_references, given_twins, remarks)
    named_references = _names_matching(scored, reference_names, "--reference")
    named_targets = _names_matching(scored, sources.system_patterns, "--system")

    twins_of_task = twins_by_task(twins, scored)
    systems_by_task = {}
    for task, of_one_task in by_task(scored).items():
        by_name = {system.name: system for system in of_one_task}
        if named_targets:
            targets = [by_name[name] for name in named_targets if name in by_name]
        else:
            targets = [system for system in of_one_task if system.name not in named_references] or of_one_task
        if not targets:
            continue
        references = [by_name[name] for name in named_references if name in by_name]
        references += _references_of_task(loaded_references, targets)
        systems_by_task[task] = Systems(targets, references, twins_of_task[task])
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
        remarks.notes.append(note if len(names) == len(systems) else f"{first_few(list(dict.fromkeys(names)))}: {note}")
    metrics = sorted({system.metric for system in systems} - {_UNNAMED_METRIC})
    if len(metrics) > 1:
        remarks.warnings.append(
            f"the systems' metrics differ ({', '.join(metrics)}). Choose one with --metric and --filter."
        )
