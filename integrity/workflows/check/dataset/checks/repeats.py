"""Checks for items that stand twice in a split, or that have two different answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from integrity.findings.results import Check, Finding, Status, finding, outcome, skipped
from integrity.workflows.check.dataset.contents import Dataset, Row
from integrity.workflows.check.dataset.differences import telling_excerpts

_MAX_SHORT_ANSWER_CHARACTERS = 100  # Longer answers, such as worked solutions, can differ and both be right.


def finding_about_rows(status: Status, detail: str, rows: Sequence[Row]) -> Finding:
    """Make a finding about rows that repeat each other. It lists them all, and shows where the first two differ."""
    return finding(
        status,
        detail,
        rows=[row.place for row in rows],
        texts=telling_excerpts(rows[0], rows[1]),
        about=sorted((row.split, row.identity) for row in rows),
    )


def duplicates(dataset: Dataset) -> Check:
    """Check that no item stands twice in a split, and warn of items in a split that are alike."""
    return outcome(
        [*_exact_duplicates(dataset), *_near_duplicates(dataset)],
        "no item stands twice in a split, and none are alike",
        "Keep one of each repeated item, and read those that are alike.",
    )


def _exact_duplicates(dataset: Dataset) -> Iterator[Finding]:
    for rows in dataset.repeated_items:
        rows_by_split = defaultdict(list)
        for row in rows:
            rows_by_split[row.split].append(row)
        for copies in rows_by_split.values():
            if len(copies) > 1:
                yield finding_about_rows(Status.FAIL, f"the same item stands {len(copies)} times", copies)


def _near_duplicates(dataset: Dataset) -> Iterator[Finding]:
    for cluster in dataset.alike_clusters:
        members: dict[int, Row] = {}
        similarities = []
        for pair in cluster:
            first, second = dataset.rows[pair.first], dataset.rows[pair.second]
            if first.split == second.split and first.identity != second.identity:
                members |= {pair.first: first, pair.second: second}
                similarities.append(pair.jaccard)
        if members:
            detail = f"{len(members)} items are alike (Jaccard {min(similarities):.2f} or more)"
            yield finding_about_rows(Status.WARN, detail, list(members.values()))


def conflicting_answers(dataset: Dataset) -> Check:
    """Check that the copies of an item, in whichever splits, have the same answer."""
    if not any(row.item.answer for row in dataset.rows):
        return skipped("the records have no answers; name them with --answer")
    findings = []
    for rows in dataset.repeated_items:
        answers = {_comparable_answer(row) for row in rows} - {""}
        if len(answers) > 1:
            only_one_can_be_right = rows[0].item.choices or max(map(len, answers)) <= _MAX_SHORT_ANSWER_CHARACTERS
            status = Status.FAIL if only_one_can_be_right else Status.WARN
            findings.append(finding_about_rows(status, f"the same item has {len(answers)} different answers", rows))
    return outcome(findings, "no item has two different answers", "Decide which answer is right, and keep that record.")


def _comparable_answer(row: Row) -> str:
    """Even out an answer's spacing and case. A choice keeps its case, since two choices may differ in nothing else."""
    answer = row.item.answer if row.item.choices else row.item.answer.casefold()
    return " ".join(answer.split())
