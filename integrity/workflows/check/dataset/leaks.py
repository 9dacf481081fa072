"""Finds every row that gives a test item away, in the item's own configuration or in the training split of another."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from integrity.benchmark.item import Item
from integrity.findings.results import Finding, Status
from integrity.match.matcher import Matcher, prepare
from integrity.match.policy import CONTAMINATED_SCORE
from integrity.text.texts import encode
from integrity.workflows.check.dataset.contents import Dataset, Identity, Repository, Row
from integrity.workflows.check.dataset.differences import telling_excerpts
from integrity.workflows.check.dataset.evidence import finding_at

# Texts are matched in batches of these sizes, which bounds the memory that it takes.
_TEST_ITEMS_PER_BATCH = 100_000
_OTHER_TEXTS_PER_BATCH = 10_000

# Rows of one split that hold the same item. They are searched for once, however many they are.
_Copies = list[Row]
_CopiesByItem = dict[tuple[str, str, Identity], _Copies]  # The key begins with the configuration and the split.


class _Evidence(NamedTuple):
    """Rows outside the test split that hold a test item, or something like it."""

    status: Status
    certainty: float
    """It orders evidence of one status: a copy, then the matcher's scores, then mere likeness."""
    wording: str
    """A predicate of the test item, in which `{}` stands for the other split."""
    rows: _Copies


class Leak(NamedTuple):
    """A test item, and all the rows that give it away."""

    test_rows: list[Row]
    other_rows: list[Row]
    """The surest comes first. If the leak fails the check, each of them would do so alone."""
    status: Status
    detail: str

    @property
    def finding(self) -> Finding:
        pair = (self.test_rows[0], self.other_rows[0])
        return finding_at(
            self.status,
            self.detail,
            [*pair, *self.other_rows[1:], *self.test_rows[1:]],
            telling_excerpts(*pair),
            about=sorted((row.split, row.identity) for row in pair),
        )


def find_leaks(repository: Repository) -> list[Leak]:
    """Find the test items in other splits: as copies, with other names and numbers, or as near-duplicates."""
    if not repository.rows_trained_on:
        return []
    tests_by_item = [
        _grouped_copies(row for row in dataset.test_rows if row.file in repository.test_files)
        for dataset in repository.datasets
    ]
    others_by_item = _grouped_copies(repository.rows_trained_on)
    tests = [list(by_item.values()) for by_item in tests_by_item]
    evidence_by_row: dict[int, list[_Evidence]] = defaultdict(list)  # The key is the id() of an item's first row.
    for row, evidence in itertools.chain(
        _exact_copies(tests_by_item, others_by_item),
        _matched_copies(tests, others_by_item.values()),
        *(_near_duplicates(dataset) for dataset in repository.datasets),
    ):
        if repository.is_exposed_by(row, evidence.rows[0]):
            evidence_by_row[id(row)].append(evidence)
    return [
        _leak(copies, evidence_by_row[id(copies[0])])
        for copies in itertools.chain.from_iterable(tests)
        if id(copies[0]) in evidence_by_row
    ]


def _grouped_copies(rows: Iterable[Row]) -> _CopiesByItem:
    groups: _CopiesByItem = defaultdict(list)
    for row in rows:
        groups[row.subset, row.split, row.identity].append(row)
    return groups


def _leak(test_rows: _Copies, evidence: list[_Evidence]) -> Leak:
    """Sum up the evidence on one item. What stands in its own configuration is named first."""
    test_row = test_rows[0]
    evidence = [each for each in evidence if each.status == Status.FAIL] or evidence
    evidence.sort(key=lambda each: (each.rows[0].subset != test_row.subset, -each.certainty))
    surest = evidence[0]
    other = surest.rows[0]
    where = other.split if other.subset == test_row.subset else f"{other.split} of {other.subset}"
    rows_by_position = {row.position: row for each in reversed(evidence) for row in each.rows}
    positions = dict.fromkeys(row.position for each in evidence for row in each.rows)
    other_rows = [rows_by_position[position] for position in positions]
    return Leak(test_rows, other_rows, surest.status, f"a {test_row.split} item {surest.wording.format(where)}")


def _exact_copies(tests: Sequence[_CopiesByItem], others: _CopiesByItem) -> Iterator[tuple[Row, _Evidence]]:
    test_rows = defaultdict(list)
    for by_item in tests:
        for (_, _, identity), copies in by_item.items():
            if copies[0].asks_something:
                test_rows[identity].append(copies[0])
    for (_, _, identity), copies in others.items():
        for row in test_rows.get(identity, ()):
            yield row, _Evidence(Status.FAIL, certainty=2, wording="is also in {}", rows=copies)


def _matched_copies(tests: Sequence[list[_Copies]], others: Iterable[_Copies]) -> Iterator[tuple[Row, _Evidence]]:
    """Find the test items with the scan's matcher. The same words about other media are another item."""
    # By text, and then by the key of each medium. Rows without media stand under an empty key.
    others_by_text: dict[str, dict[str, list[_Copies]]] = defaultdict(dict)
    for copies in others:
        copies_by_answer = defaultdict(list)  # A test item may stand in the answer of only one of them.
        for row in copies:
            copies_by_answer[row.item.answer].append(row)
        for rows in copies_by_answer.values():
            for key in rows[0].media_keys or [""]:
                others_by_text[_whole_text(rows[0].item)].setdefault(key, []).append(rows)
    texts = list(others_by_text)

    for batch in _batches([_rows_by_text(items) for items in tests]):
        for test_rows, text, score, is_contamination in _matches(batch, texts):
            status, verb = (Status.FAIL, "is in") if is_contamination else (Status.WARN, "resembles one in")
            by_medium = others_by_text[text]
            for row in test_rows:
                for key in ("", *row.media_keys) if row.media else by_medium:
                    for copies in by_medium.get(key, ()):
                        yield row, _Evidence(status, score, f"{verb} {{}} (score {score:.2f})", copies)


def _rows_by_text(items: list[_Copies]) -> list[list[Row]]:
    """Group a configuration's test items by their text, in which they may agree while their media differ."""
    groups = defaultdict(list)
    for copies in items:
        groups[_whole_text(copies[0].item)].append(copies[0])
    return list(groups.values())


def _batches(benchmarks: list[list[list[Row]]]) -> Iterator[list[list[list[Row]]]]:
    """Put small configurations together, and cut large ones up. Each stays a benchmark of its own for the matcher."""
    batch: list[list[list[Row]]] = []
    for benchmark in benchmarks:
        for start in range(0, len(benchmark), _TEST_ITEMS_PER_BATCH):
            part = benchmark[start : start + _TEST_ITEMS_PER_BATCH]
            if sum(map(len, batch)) + len(part) > _TEST_ITEMS_PER_BATCH:
                yield batch
                batch = []
            batch.append(part)
    if batch:
        yield batch


def _matches(benchmarks: list[list[list[Row]]], texts: list[str]) -> Iterator[tuple[list[Row], str, float, bool]]:
    """Yield the test rows, the text and the score of each match, and whether it is contamination."""
    matcher = Matcher(prepare([[rows[0].item for rows in benchmark] for benchmark in benchmarks], questions_only=True))
    rows_by_item = list(itertools.chain.from_iterable(benchmarks))
    for start in range(0, len(texts), _OTHER_TEXTS_PER_BATCH):
        batch = texts[start : start + _OTHER_TEXTS_PER_BATCH]
        encoded, bounds = encode(batch)
        candidates = [batch[index] for index in matcher.screen(encoded.data, bounds[:-1], bounds[1:])]
        matches, _ = matcher.match(candidates)
        for document, item, score, doubt in matches[["document", "item", "score", "doubt"]].tolist():
            yield rows_by_item[item], candidates[document], score, not doubt and score >= CONTAMINATED_SCORE


def _whole_text(item: Item) -> str:
    return "\n".join([item.context, item.question, *item.further_prompts, *item.choices, item.answer])


def _near_duplicates(dataset: Dataset) -> Iterator[tuple[Row, _Evidence]]:
    if not dataset.test_rows or not dataset.other_rows:
        return
    for pair in itertools.chain.from_iterable(dataset.alike_clusters):
        first, second = dataset.distinct_rows[pair.first], dataset.distinct_rows[pair.second]
        for row, other in ((first, second), (second, first)):
            if row.split in dataset.test_splits and other.split not in dataset.test_splits:
                wording = f"is like one in {{}} (Jaccard {pair.jaccard:.2f})"
                yield row, _Evidence(Status.WARN, certainty=0, wording=wording, rows=[other])
