"""Turns matches into one verdict for each item, and verdicts into totals."""

import itertools
import operator
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from integrity.audit.manifest import AuditManifest, BenchmarkEntry, Totals, item_rows, looked_for_parts
from integrity.audit.verdicts import Verdict, verdict_of_match

_PARTLY_READ = "not found in the part of the corpus that could be read"


class ItemResult(NamedTuple):
    """What a scan found of one item. The fields are columns of items.parquet."""

    verdict: Verdict
    reason: str | None
    score: float = 0.0
    answer_found: bool = False
    documents: int = 0
    solution_found: bool | None = None  # None if it was not looked for, or could not be seen
    passage_found: bool | None = None


@dataclass(slots=True)
class _Matches:
    """The sum of those matches of one item that have one verdict."""

    best_score: float = 0.0
    doubt_of_best: str | None = None
    answer_found: bool = False
    documents: int = 0
    last_document: tuple[str, int] | None = None

    def result(self, verdict: Verdict, reason: str | None) -> ItemResult:
        return ItemResult(
            verdict, reason, score=self.best_score, answer_found=self.answer_found, documents=self.documents
        )


class Tally:
    """Sums up matches a portion at a time, in memory that grows with the items and not with the matches."""

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._sums: defaultdict[tuple[int, Verdict], _Matches] = defaultdict(_Matches)

    def add(self, matches: Mapping[str, Sequence[Any]], verdicts: Sequence[Verdict] | None = None) -> None:
        """Take some rows of matches.parquet, as columns. All matches in one document must come in a row.

        `verdicts` has what each match counts as, if a review has decided that.
        """
        if verdicts is None:
            measured = zip(matches["score"], matches["doubt"], strict=True)
            verdicts = [verdict_of_match(score, doubt, self._threshold) for score, doubt in measured]
        columns = (matches[name] for name in ("item", "shard", "row", "score", "answer_found", "doubt"))
        for item, shard, row, score, answer_found, doubt, verdict in zip(*columns, verdicts, strict=True):
            summed = self._sums[item, verdict]
            if summed.last_document != (shard, row):
                summed.last_document = (shard, row)
                summed.documents += 1
            if score > summed.best_score:
                summed.best_score = score
                summed.doubt_of_best = doubt
            if answer_found:
                summed.answer_found = True

    def results(self, why_unchecked: Sequence[str | None], *, complete: bool) -> list[ItemResult]:
        """Give each item its verdict.

        `why_unchecked` has, for each item, the reason why it could not be looked for, or None. `complete` says
        whether the whole corpus was read.
        """
        # Most items have no match, and share one result.
        results = [ItemResult(Verdict.CLEAN, None if complete else _PARTLY_READ)] * len(why_unchecked)
        unchecked = itertools.compress(range(len(results)), why_unchecked)
        for item in {*unchecked, *(item for item, _ in self._sums)}:
            results[item] = self._result(item, why_unchecked[item]) or results[item]
        return results

    def _result(self, item: int, why_unchecked: str | None) -> ItemResult | None:
        """Return an item's result, or None if it is clean."""
        if contaminating := self._sums.get((item, Verdict.CONTAMINATED)):
            return contaminating.result(Verdict.CONTAMINATED, None)
        if suspicious := self._sums.get((item, Verdict.SUSPECT)):
            reason = suspicious.doubt_of_best or f"{int(suspicious.best_score * 100)}% of its question is there"
            return suspicious.result(Verdict.SUSPECT, reason)
        return ItemResult(Verdict.UNCHECKED, why_unchecked) if why_unchecked else None


def with_parts(
    results: Sequence[ItemResult], solution_found: Sequence[bool | None], passage_found: Sequence[bool | None]
) -> list[ItemResult]:
    """Add whether each item's solution and passage were found, which depends on no threshold and on no verdict."""
    cases = list(zip(results, solution_found, passage_found, strict=True))
    # There are few distinct cases, since most items are clean.
    completed = {case: case[0]._replace(solution_found=case[1], passage_found=case[2]) for case in set(cases)}
    return [completed[case] for case in cases]


def result_columns(results: Sequence[ItemResult]) -> dict[str, list[Any]]:
    """Return the items' results as columns of items.parquet."""
    return {name: list(map(operator.attrgetter(name), results)) for name in ItemResult._fields}


def totals_of(manifest: AuditManifest, results: Sequence[ItemResult]) -> Totals:
    """Count the results of some of the manifest's items."""
    distinct = Counter(results)
    counts: Counter[Verdict] = Counter()
    for result, items in distinct.items():
        counts[result.verdict] += items
    answers = sum(
        items for each, items in distinct.items() if each.answer_found and each.verdict == Verdict.CONTAMINATED
    )
    has_parts = looked_for_parts(manifest)
    return Totals(
        items=len(results),
        contaminated=counts[Verdict.CONTAMINATED],
        suspect=counts[Verdict.SUSPECT],
        clean=counts[Verdict.CLEAN],
        unchecked=counts[Verdict.UNCHECKED],
        answer_found=answers,
        solution_found=sum(items for each, items in distinct.items() if each.solution_found) if has_parts else None,
        passage_found=sum(items for each, items in distinct.items() if each.passage_found) if has_parts else None,
    )


def benchmarks_with_totals(manifest: AuditManifest, results: Sequence[ItemResult]) -> list[BenchmarkEntry]:
    """Return the manifest's benchmarks, each with the totals of its items' results."""
    benchmarks = []
    for benchmark, rows in zip(manifest.benchmarks, item_rows(manifest), strict=True):
        totals = totals_of(manifest, results[rows.start : rows.stop])
        benchmarks.append(msgspec.structs.replace(benchmark, **msgspec.structs.asdict(totals)))
    return benchmarks
