"""Checks for items that stand twice in a split, or that have two different answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from integrity.findings.results import Check, Finding, Status, outcome, skipped
from integrity.workflows.check.dataset.answers import comparable_answer, final_answer, plain_number
from integrity.workflows.check.dataset.contents import Dataset, Row
from integrity.workflows.check.dataset.evidence import finding_about_rows

_MAX_SHORT_ANSWER_CHARACTERS = 100  # Longer answers, such as worked solutions, can differ and both be right.


def duplicates(dataset: Dataset) -> Check:
    """Check that no item stands twice in a split, and warn of items in a split that are alike."""
    return outcome(
        [*map(finding_about_copies, copies_in_a_split(dataset)), *_near_duplicates(dataset)],
        "no item stands twice in a split, and none are alike",
        "Keep one of each repeated item, and read those that are alike.",
    )


def copies_in_a_split(dataset: Dataset) -> Iterator[list[Row]]:
    """Yield the rows of each item that stands more than once in one split."""
    for rows in dataset.repeated_items:
        rows_by_split = defaultdict(list)
        for row in rows:
            rows_by_split[row.split].append(row)
        for copies in rows_by_split.values():
            if len(copies) > 1:
                yield copies


def finding_about_copies(copies: Sequence[Row]) -> Finding:
    return finding_about_rows(Status.FAIL, f"the same item stands {len(copies)} times", copies)


def _near_duplicates(dataset: Dataset) -> Iterator[Finding]:
    for cluster in dataset.alike_clusters:
        members: dict[int, Row] = {}
        similarities = []
        for pair in cluster:
            first, second = dataset.distinct_rows[pair.first], dataset.distinct_rows[pair.second]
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
        answers = {comparable_answer(row) for row in rows if row.has_answer}
        if len(answers) > 1:
            status = Status.FAIL if rows[0].item.choices or _exclude_each_other(answers) else Status.WARN
            findings.append(finding_about_rows(status, f"the same item has {len(answers)} different answers", rows))
    return outcome(findings, "no item has two different answers", "Decide which answer is right, and keep that record.")


def _exclude_each_other(answers: set[str]) -> bool:
    """Say whether only one of these answers can be right. Worked solutions are judged by their results."""
    results = {final_answer(answer) or plain_number(answer) for answer in answers}
    if len(results - {""}) > 1:
        return True
    return "" in results and max(map(len, answers)) <= _MAX_SHORT_ANSWER_CHARACTERS
