"""Checks that the other splits give away neither the test items nor the documents and authors that they come from."""

from collections import defaultdict
from collections.abc import Iterator

from integrity.benchmark.fields import value_at
from integrity.benchmark.selection.column import divide_by_column
from integrity.benchmark.values import as_text
from integrity.findings.results import Check, Finding, Place, Status, finding, outcome, skipped
from integrity.formatting import count
from integrity.records.names import name_key
from integrity.workflows.check.dataset.contents import EXCERPT_CHARACTERS, Dataset, Repository, Row
from integrity.workflows.check.dataset.evidence import finding_at
from integrity.workflows.check.dataset.leaks import find_leaks
from integrity.workflows.check.dataset.subsets import listed, of_subset, without_repeats

_GROUP_COLUMNS = (
    "group", "groupid", "documentid", "docid", "document", "doc", "author", "authorid", "passageid", "articleid",
    "speaker", "speakerid", "userid", "patientid",
)  # fmt: skip


def split_leakage(repository: Repository) -> Check:
    """Check that no test item is in another split of its configuration, or in the train split of another."""
    uncompared = list(_splits_in_a_column(repository))
    if not repository.rows_trained_on and not uncompared:
        return skipped(_why_nothing_is_compared(repository))
    leaks = find_leaks(repository)
    findings = without_repeats(of_subset(leak.finding, leak.test_rows[0].subset, repository) for leak in leaks)
    findings += uncompared
    if unread := repository.unread:
        detail = "files that may belong to a split were not read"
        places = [Place(file, row=None, id=None) for file in unread]
        findings.append(finding(Status.WARN, detail, rows=unread, about=unread, places=places))
    if leaks:
        remedy = "Remove the copies from the other splits, or the items from the test split."
    elif uncompared:
        remedy = "Save each split as a file of its own, such as train.csv and test.csv."
    else:
        remedy = "Name the files in the card's `configs`, in a format that can be read."
    return outcome(findings, "no test item is in another split", remedy)


def _splits_in_a_column(repository: Repository) -> Iterator[Finding]:
    """Warn of records that a column divides into splits. They are read as one, as `datasets` reads them."""
    for dataset in repository.datasets:
        if len(dataset.splits) == 1:
            (split,) = dataset.splits.values()
            if names := divide_by_column(split.files, None):
                detail = f"a column names the splits {listed(sorted(filter(None, names)))}, which were not compared"
                yield of_subset(finding(Status.WARN, detail), dataset.subset, repository)


def _why_nothing_is_compared(repository: Repository) -> str:
    if any(len(dataset.splits) > 1 for dataset in repository.datasets):
        return "the splits are all for testing, or all for training"
    return "only one split was read" if repository.unread else "there is only one split"


def media_leakage(repository: Repository) -> Check:
    """Check that no image or recording of a test item is in another split, under its own path or any other."""
    media = {medium for row in repository.test_rows for medium in row.media}
    if not media:
        return skipped("the test items have no images or audio")
    if not repository.rows_trained_on:
        return skipped(_why_nothing_is_compared(repository))
    other_rows = defaultdict(list)
    for row in repository.rows_trained_on:
        for key in set(row.media_keys):
            other_rows[key].append(row)
    findings = [
        of_subset(shared, dataset.subset, repository)
        for dataset in repository.datasets
        for shared in _shared_media(dataset, other_rows, repository)
    ]
    sound = "no test image or recording is in another split"
    if unread := sum(not medium.was_read for medium in media):
        sound += f"; the folder lacks {count(unread, 'file')}, compared by name alone"
    return outcome(without_repeats(findings), sound, "Keep all items on one image or recording in one split.")


def _shared_media(dataset: Dataset, other_rows: dict[str, list[Row]], repository: Repository) -> Iterator[Finding]:
    test_rows = defaultdict(list)
    for row in dataset.test_rows:
        for key in dict.fromkeys(row.media_keys):
            test_rows[key].append(row)
    for key, rows in test_rows.items():
        others = [other for other in other_rows.get(key, ()) if repository.is_exposed_by(rows[0], other)]
        if others:
            names = (medium.name for row in (rows[0], others[0]) for medium in row.media if medium.key == key)
            where = others[0].split + ("" if others[0].subset == dataset.subset else f" of {others[0].subset}")
            yield finding_at(
                Status.FAIL,
                f"an image or recording of {rows[0].split} is also in {where}",
                [rows[0], *others, *rows[1:]],
                texts=[name[:EXCERPT_CHARACTERS] for name in dict.fromkeys(names)],
                about=key,
            )


def group_leakage(dataset: Dataset) -> Check:
    """Check that no group, such as a document or an author, has records both in the test split and in another."""
    if not dataset.other_rows or not dataset.test_rows:
        return skipped("there is only one split")
    columns = _group_columns(dataset)
    if all(value_at(row.record, column) in (None, "") for column in columns for row in dataset.test_rows):
        lacking = dataset.config.group or "names a document or an author"
        return skipped(f"no column {lacking}; name it with --group")
    return outcome(
        [shared for column in columns for shared in _shared_groups(dataset, column)],
        f"no {' or '.join(columns)} is on both sides",
        "Split by group, so that all of one group's records are on one side.",
    )


def _group_columns(dataset: Dataset) -> list[str]:
    """Return the column that the user named, or else all that are named like a group, or else that of the passage."""
    first_row = dataset.test_rows[0]
    column_by_key = {name_key(str(column)): str(column) for column in first_row.record if column != first_row.fields.id}
    if dataset.config.group:
        return [column_by_key.get(name_key(dataset.config.group), dataset.config.group)]
    named_like_groups = [column_by_key[key] for key in _GROUP_COLUMNS if key in column_by_key]
    return named_like_groups or [first_row.fields.context or ""]


def _shared_groups(dataset: Dataset, column: str) -> Iterator[Finding]:
    def group_of(row: Row) -> str:
        return as_text(value_at(row.record, column)).strip()

    first_other_row = {group_of(row): row for row in reversed(dataset.other_rows)}
    test_rows_by_group = defaultdict(list)
    for row in dataset.test_rows:
        group = group_of(row)
        if group and group in first_other_row:
            test_rows_by_group[group].append(row)
    for group, (first_test_row, *further_test_rows) in test_rows_by_group.items():
        other_row = first_other_row[group]
        yield finding_at(
            Status.FAIL,
            f"one {column} is in both {first_test_row.split} and {other_row.split}",
            rows=[first_test_row, other_row, *further_test_rows],
            texts=[group[:EXCERPT_CHARACTERS]],
            about=(column, group),
        )
