"""Lists the rows that can be dropped without asking a person: exact duplicates, and rows that leak test items."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from integrity.findings.results import Status
from integrity.workflows.check.dataset.answers import comparable_answer
from integrity.workflows.check.dataset.checks.repeats import copies_in_a_split, finding_about_copies
from integrity.workflows.check.dataset.contents import Repository, Row
from integrity.workflows.check.dataset.leaks import find_leaks


class Reason(StrEnum):
    """Why a row can be dropped."""

    DUPLICATE = "duplicate"
    LEAK = "leak"


class Removal(NamedTuple):
    """A row that can be dropped."""

    row: Row
    reason: Reason
    original: Row
    """The copy that is kept, or the test item that the row gives away."""
    detail: str


def removable_rows(repository: Repository) -> list[Removal]:
    """Return each record that can be dropped, once, in the order of the files. What a waiver covers stays."""
    by_item: dict[tuple[str, int, int], Removal] = {}
    item_numbers = _item_numbers(repository)
    for removal in (*_leaking_rows(repository), *_later_copies(repository)):
        by_item.setdefault((*removal.row.position, item_numbers[id(removal.row)]), removal)
    # A record that holds several items can go only if all of them can.
    rows = (row for dataset in repository.datasets for row in dataset.rows)
    needed = {row.position for row in rows if (*row.position, item_numbers[id(row)]) not in by_item}
    removals = {key[:2]: removal for key, removal in by_item.items() if key[:2] not in needed}
    return [removals[position] for position in sorted(removals)]


def _item_numbers(repository: Repository) -> dict[int, int]:
    """Give each row, by its id(), the number of its item within its record."""
    numbers = {}
    for dataset in repository.datasets:
        items_so_far: Counter[tuple[str, str, int]] = Counter()
        for row in dataset.rows:
            numbers[id(row)] = items_so_far[row.split, *row.position]
            items_so_far[row.split, *row.position] += 1
    return numbers


def _leaking_rows(repository: Repository) -> Iterator[Removal]:
    """List the rows that leak, except where that is a whole split: it may be a fold or a selection, and meant so."""
    removals = [
        Removal(row, Reason.LEAK, leak.test_rows[0], f"it gives away the test item in {leak.test_rows[0].place}")
        for leak in find_leaks(repository)
        if leak.status == Status.FAIL and not repository.config.waiver_of("split-leakage", leak.finding.key)
        for row in leak.other_rows
        if row.file not in repository.test_files
    ]
    leaking = {removal.row.position for removal in removals}
    splits_that_remain = {(row.subset, row.split) for row in repository.rows_trained_on if row.position not in leaking}
    return (removal for removal in removals if (removal.row.subset, removal.row.split) in splits_that_remain)


def _later_copies(repository: Repository) -> Iterator[Removal]:
    """List the copies that add nothing to an earlier one: no other answer, solution or long text."""
    for dataset in repository.datasets:
        for copies in copies_in_a_split(dataset):
            if repository.config.waiver_of("duplicates", finding_about_copies(copies).key):
                continue
            first_rows: dict[object, Row] = {}
            # Configurations that share files may list them in other orders, and must still keep the same copy.
            for row in sorted(copies, key=lambda row: row.position):
                item = row.item
                content = (comparable_answer(row), item.other_answers, item.solution, item.unused)
                first = first_rows.setdefault(content, row)
                if first is not row:
                    yield Removal(row, Reason.DUPLICATE, first, f"it repeats {first.place}")
