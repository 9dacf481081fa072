"""Decides which records are dropped, so that parallel configurations stay parallel and no split is emptied."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from integrity.formatting import count
from integrity.workflows.check.dataset.contents import Repository
from integrity.workflows.check.dataset.removable import Reason, Removal, removable_rows
from integrity.workflows.release.data_files import DataFile, Position
from integrity.workflows.release.parallel import find_parallels, groups_of
from integrity.workflows.release.result import Dropped

_PARALLEL = "parallel"


class Drops(NamedTuple):
    """The records that go, and a sentence on those that might have gone but stay."""

    dropped: dict[Position, Dropped]
    warnings: list[str]


def decide_drops(repository: Repository, files: Mapping[str, DataFile]) -> Drops:
    """Drop a leaking record with its translations, and a duplicate only if its translations are duplicates too."""
    removals = {removal.row.position: removal for removal in removable_rows(repository)}
    if not removals:
        return Drops({}, [])
    groups = groups_of(find_parallels(repository, files, absent=(), must_be_sure=True).pairs)
    # A file that mostly repeats another looks parallel to it, but is a copy and no translation.
    removals_by_file = Counter(name for name, _ in removals)
    copies = {name for name, removed in removals_by_file.items() if 2 * removed > len(files[name].rows)}
    dropped: dict[Position, Dropped] = {}
    only_in_some = 0
    for position, removal in removals.items():
        group = (position,) if removal.row.file in copies else groups.get(position, (position,))
        if any(files[name].why_fixed for name, _ in group):
            continue
        others = [member for member in group if member not in removals]
        if others and (removal.reason is not Reason.LEAK or not repository.test_files.isdisjoint(dict(others))):
            only_in_some += 1
            continue
        dropped[position] = _dropped(removal)
        for name, number in others:
            detail = f"it is the same item as {removal.row.place}, which gives a test item away"
            dropped.setdefault((name, number), Dropped(name, number, files[name].rows[number][0].id, _PARALLEL, detail))

    warnings = []
    if only_in_some:
        warnings.append(
            f"Kept {count(only_in_some, 'repeated record')} whose counterparts in parallel files are no repeats. "
            "A translation may be at fault."
        )
    for position in _of_emptied_splits(repository, dropped):
        del dropped[position]
    return Drops(dict(sorted(dropped.items())), warnings)


def _dropped(removal: Removal) -> Dropped:
    row = removal.row
    return Dropped(row.file, row.number, row.id, removal.reason.value, removal.detail)


def _of_emptied_splits(repository: Repository, dropped: Collection[Position]) -> set[Position]:
    """Return the records of each split that would lose all of them, as a subject that repeats another would."""
    rows = [row for dataset in repository.datasets for row in dataset.rows]
    remaining = {(row.subset, row.split) for row in rows if row.position not in dropped}
    return {row.position for row in rows if (row.subset, row.split) not in remaining}
