"""Works out which of a benchmark's items each of lm-eval's tasks scores, and in what order."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from integrity.audit.manifest import BenchmarkEntry
from integrity.benchmark.selection.choice import named_splits
from integrity.registry.catalogue.entries import Task, find_task, tasks_of
from integrity.registry.names import registry_key

SUBJECT_MARK = "{subject}"
_LM_EVAL_SOURCE = "package:lm-eval"
_SPLIT_SUFFIX = re.compile(r"_(test|dev|val|validation)$")
# In lm-eval 0.4.13, the `process_docs` of these tasks drops or divides rows. The catalogue marks the others as parts.
_REARRANGING_TASK = re.compile(r"arc_challenge_llama|paws_.*|qasper_.*")


class ScannedItem(NamedTuple):
    """A row of items.parquet. Where a benchmark has several files, `subject` is the name of the item's file."""

    row: int
    subject: str
    is_clean: bool


class Division(NamedTuple):
    """A benchmark's items, divided among tasks."""

    items_by_task: dict[str, list[ScannedItem]]
    other_tasks: list[str]
    """The tasks of the same benchmark that score something else than was scanned, or in an unknown order."""
    is_catalogued: bool


def divide_among_tasks(benchmark: BenchmarkEntry, items: list[ScannedItem], name: str) -> Division:
    """Divide the items among the task `name` and its relatives in the catalogue, or among tasks named after it.

    Every variant that scores the same rows is given, since lm-eval scores all of a task that it has no list for.
    """
    asked = None if SUBJECT_MARK in name else find_task(name)
    if asked is None or not asked.entry.source.startswith(_LM_EVAL_SOURCE):
        return Division(_by_name_alone(items, name), [], is_catalogued=False)
    aliases = set(asked.entry.aliases) - set(asked.entry.tasks)
    # A name for several subsets is that of a group, and lm-eval looks up only the tasks in it.
    tasks = {task.name: task for task in tasks_of(asked.entry) if len(task.subsets) <= 1 and task.name not in aliases}
    by_label = _by_label(items, asked.entry.id)
    scored = {name: _scored_items(task, asked, benchmark, items, by_label) for name, task in tasks.items()}
    return Division(
        items_by_task={name: its_items for name, its_items in scored.items() if its_items},
        other_tasks=[name for name, its_items in scored.items() if not its_items],
        is_catalogued=True,
    )


def has_several_files(items: Sequence[ScannedItem]) -> bool:
    """Tell whether the rows start again. The items of one record share both their row and their subject."""
    return any(
        later.row < earlier.row or (later.row == earlier.row and later.subject != earlier.subject)
        for earlier, later in itertools.pairwise(items)
    )


def _by_name_alone(items: list[ScannedItem], name: str) -> dict[str, list[ScannedItem]]:
    if SUBJECT_MARK not in name:
        return {name: items}
    by_task = defaultdict(list)
    for item in items:
        by_task[name.replace(SUBJECT_MARK, item.subject)].append(item)
    return dict(by_task)


def _by_label(items: Sequence[ScannedItem], benchmark_id: str) -> dict[str, list[ScannedItem]]:
    """Gather the items under each word that may name their subset or split, as in anatomy/test or mgsm_de."""
    labels_by_subject = {}
    for subject in {item.subject for item in items}:
        names = subject.split("/")
        names += [_SPLIT_SUFFIX.sub("", name).removeprefix(f"{benchmark_id}_") for name in names]
        labels_by_subject[subject] = set(map(registry_key, names))
    by_label = defaultdict(list)
    for item in items:
        for label in labels_by_subject[item.subject]:
            by_label[label].append(item)
    return dict(by_label)


def _scored_items(
    task: Task, asked: Task, benchmark: BenchmarkEntry, items: list[ScannedItem], by_label: dict[str, list[ScannedItem]]
) -> list[ScannedItem]:
    """Return the items that a task scores, or none if they cannot be told."""
    if _REARRANGING_TASK.fullmatch(task.name):
        return []
    if task.subsets and not _is_only_subset(task, asked, benchmark):
        items = by_label.get(registry_key(task.subsets[0]), [])
    splits = benchmark.split.split("+") if benchmark.split else []
    if len(splits) > 1:
        in_split = set(by_label.get(registry_key(task.split), []))
        items = [item for item in items if item in in_split]
    elif splits and not named_splits(splits, task.split):
        return []
    if task.is_part:  # Such a task keeps the rows of one subject, as mmlu_pro_law does.
        part = max((part for part in task.entry.parts if task.name.endswith(f"_{part}")), key=len, default=None)
        items = [item for item in items if part and registry_key(item.subject) == registry_key(part)]
    return items


def _is_only_subset(task: Task, asked: Task, benchmark: BenchmarkEntry) -> bool:
    """Tell whether all the items are of the task's subset, as the scan recorded or else as the name says."""
    scanned = [subset for subset in benchmark.subsets or () if subset != "default"] or asked.subsets
    return list(map(registry_key, scanned)) == list(map(registry_key, task.subsets))
