"""Checks that the splits are what the card says, and that each record is whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from integrity.benchmark.reading import CANARY_FIELDS
from integrity.benchmark.selection.card import as_list
from integrity.benchmark.selection.split_names import SplitKind, kind_of
from integrity.findings.results import Check, Finding, Status, finding, outcome, skipped
from integrity.workflows.check.dataset.contents import Dataset, Row
from integrity.workflows.check.dataset.evidence import finding_at
from integrity.workflows.check.dataset.layout import DEFAULT_SUBSET

_SPLIT_OF_KIND = {
    SplitKind.TRAIN: "train", SplitKind.VALIDATION: "validation", SplitKind.DEV: "validation", SplitKind.TEST: "test",
}  # fmt: skip
_TYPE_NAMES = {
    bool: "boolean", int: "number", float: "number", str: "text", list: "list", tuple: "list", dict: "object",
}  # fmt: skip


def split_counts(dataset: Dataset) -> Check:
    """Check that each split has as many records as the card states."""
    stated = _stated_counts(dataset)
    if not stated:
        return skipped("the card states no counts under `dataset_info`")
    actual = Counter(
        {name: sum(len(set(file.positions)) for file in split.files) for name, split in dataset.splits.items()}
    )
    findings = [
        finding(Status.FAIL, f"{name} has {actual[name]:,} records, and the card says {stated[name]:,}")
        for name in dict.fromkeys([*stated, *actual])
        if stated[name] != actual[name]
    ]
    return outcome(
        findings, "every split has the count that the card states", "Correct the card's `dataset_info`, or the files."
    )


def _stated_counts(dataset: Dataset) -> Counter[str]:
    """Return the card's counts for a configuration. What it calls `dev` may have been read as `validation`."""
    counts: Counter[str] = Counter()
    infos = [info for info in as_list(dataset.card.metadata.get("dataset_info")) if isinstance(info, dict)]
    own_infos = [info for info in infos if str(info.get("config_name", DEFAULT_SUBSET)) == dataset.subset]
    if not own_infos and dataset.is_default:
        # Without `configs`, the files of all the configurations that are counted have been read as one.
        own_infos = [info for info in infos if not dataset.is_declared or "config_name" not in info]
    for configuration in own_infos:
        for split in as_list(configuration.get("splits")):
            if isinstance(split, dict) and isinstance(split.get("num_examples"), int):
                name = str(split.get("name"))
                if name not in dataset.splits:
                    name = _SPLIT_OF_KIND.get(kind_of(name), name)
                counts[name] += split["num_examples"]
    return counts


def schema(dataset: Dataset) -> Check:
    """Check that every split has every column, and that each column holds values of one type."""
    return outcome(
        _schema_findings(dataset),
        "every split has the same columns and types",
        "Give every record the same columns, each of one type.",
    )


def _schema_findings(dataset: Dataset) -> Iterator[Finding]:
    # By column and then by split, this holds the first row with a value of each type.
    examples: dict[str, dict[str, dict[str, Row]]] = defaultdict(lambda: defaultdict(dict))
    for row in dataset.rows:
        for column, value in row.record.items():
            row_by_type = examples[column][row.split]
            if value is not None:
                row_by_type.setdefault(_TYPE_NAMES.get(type(value), type(value).__name__), row)

    answer_columns = {row.fields.answer for row in dataset.rows}
    for column, by_split in examples.items():
        lacking = [split for split in dataset.splits if split not in by_split]
        if lacking and column not in CANARY_FIELDS:
            is_withheld = column in answer_columns and all(kind_of(split) == SplitKind.TEST for split in lacking)
            status = Status.WARN if is_withheld else Status.FAIL
            yield finding(status, f"the column {column!r} is missing from {', '.join(lacking)}")
        row_by_type = {type_name: row for rows in by_split.values() for type_name, row in rows.items()}
        if len(row_by_type) > 1:
            detail = f"the column {column!r} holds {' and '.join(sorted(row_by_type))}"
            yield finding_at(Status.FAIL, detail, list(row_by_type.values()))


def unique_ids(dataset: Dataset) -> Check:
    """Check that no id is empty, or is used twice in a split."""
    first_row: dict[tuple[str, str], Row] = {}
    faulty_rows: dict[tuple[str, str], list[Row]] = {}
    for row in dataset.rows:
        item_id = row.id
        if item_id is None:
            continue
        key = (_scope_of_id(item_id, row, dataset), item_id)
        if key in first_row:
            if row.place == first_row[key].place:  # The items of a nested record share its id.
                continue
            faulty_rows.setdefault(key, [first_row[key]]).append(row)
        else:
            first_row[key] = row
            if not item_id:
                faulty_rows[key] = [row]
    if not first_row:
        return skipped("the records have no id; name it with --id")
    findings = [
        finding_at(
            Status.FAIL,
            f"the id {item_id!r} is used {len(rows)} times" if item_id else "the id is empty",
            rows=rows,
            about=(scope, item_id, len(rows)),
        )
        for (scope, item_id), rows in faulty_rows.items()
    ]
    return outcome(findings, "every id is used once in its split", "Give each record an id of its own.")


def _scope_of_id(item_id: str, row: Row, dataset: Dataset) -> str:
    """Return the split or the file within which an id must be unique.

    Running numbers start again in each file of a folder of subjects, but not in files such as `test-00001-of-00004`.
    """
    is_one_of_several_files = len(dataset.splits[row.split].files) > 1 and "-of-" not in row.file
    return row.file if item_id.isdecimal() and is_one_of_several_files else row.split


def empty_fields(dataset: Dataset) -> Check:
    """Check that no part of an item is blank. A split without any answers withholds them, which is no fault."""
    splits_with_answers = {row.split for row in dataset.rows if row.has_answer}
    findings = []
    for row in dataset.rows:
        if fault := _fault_of(row, needs_answer=row.split in splits_with_answers):
            about = (fault, row.identity, row.item.answer)
            findings.append(finding_at(Status.FAIL, fault, [row], texts=[row.excerpt], about=about))
    return outcome(
        findings,
        "no question or answer is blank, and every key is among its choices",
        "Fill in or remove these records.",
    )


def _fault_of(row: Row, *, needs_answer: bool) -> str | None:
    item = row.item
    if not row.asks_something:
        return "the question is blank"
    if any(not choice.strip() for choice in item.choices):
        return "a choice is blank"
    if needs_answer and not item.answer.strip():
        return "the answer is blank"
    if needs_answer and item.choices and not item.label:
        return "the answer is none of the choices"
    return None
