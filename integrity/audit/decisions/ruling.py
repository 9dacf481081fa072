"""Works out what a list of decisions makes of an audit's matches and items."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from integrity.audit import tables
from integrity.audit.decision_keys import DocumentKeys, item_keys
from integrity.audit.decisions.decision import WITHDRAWN, Decision, prevailing, severity
from integrity.audit.manifest import DecidedMatch, Overrule, UnmatchedDecision
from integrity.audit.tally import ItemResult, Tally
from integrity.audit.verdicts import Verdict, verdict_of_match

_MEASURED_COLUMNS = ["item", "shard", "row", "score", "answer_found", "doubt"]
_MATCH_COLUMNS = [*_MEASURED_COLUMNS, "start", "end", "document_key", "match_key"]

NO_KEYS = "it has no keys yet, which `integrity review` gives it"
NO_ITEM = "no item has that text"
NO_MATCH = "what it is about is not among the matches"


class Ruling(NamedTuple):
    """Each item's result, and the lists with which audit.json discloses the decisions."""

    results: list[ItemResult]
    overrules: list[Overrule]
    decided_matches: list[DecidedMatch]
    reopened: list[Overrule]
    unmatched: list[UnmatchedDecision]


class _Case:
    """The decisions about one item and its matches, and what they have met with among the audit's matches."""

    def __init__(self, decisions: Sequence[Decision]) -> None:
        by_match: defaultdict[tuple[str | None, str | None], list[Decision]] = defaultdict(list)
        for decision in decisions:
            by_match[decision.document_key, decision.match_key].append(decision)
        self._by_match = {keys: prevailing(rivals) for keys, rivals in by_match.items()}
        about_item = self._by_match.pop((None, None), None)
        self.about_item = about_item if about_item and about_item.verdict != WITHDRAWN else None
        self._seen = set(self.about_item.seen or ()) if self.about_item else set()
        self._met: set[Decision] = set()
        self._meets_seen_document = False
        self.has_undecided_match = False
        self.decided: list[tuple[Mapping[str, Any], Decision]] = []

    def judge(self, match: Mapping[str, Any], document_keys: set[str]) -> Verdict | None:
        """Return the verdict that the decisions give one of the item's matches, or None if they do not cover it."""
        subjects = {(document, key) for document in document_keys for key in (match["match_key"], None)}
        about_match = [self._by_match[subject] for subject in subjects if subject in self._by_match]
        self._met.update(about_match)
        decision = prevailing(about_match) if about_match else None
        if decision and decision.verdict == WITHDRAWN:
            decision = None
        if self.about_item and self._seen & document_keys:
            self._meets_seen_document = True
            if not decision or _undoes(self.about_item, decision):
                decision = self.about_item
        if not decision:
            self.has_undecided_match = True
            return None
        self.decided.append((match, decision))
        return Verdict(decision.verdict)

    @property
    def has_lapsed(self) -> bool:
        """Whether every document for which the item was judged has left the corpus."""
        return bool(self._seen) and not self._meets_seen_document

    def unmet(self) -> Iterator[Decision]:
        for decision in self._by_match.values():
            if decision not in self._met and decision.verdict != WITHDRAWN:
                yield decision


def _undoes(about_item: Decision, about_match: Decision) -> bool:
    """To clear an item clears a match that was confirmed earlier. To confirm an item revives no cleared match."""
    return about_item.time > about_match.time and severity(about_item.verdict) < severity(about_match.verdict)


def rule(folder: Path, decisions: Sequence[Decision], threshold: float, *, complete: bool) -> Ruling:
    """Derive every item's result afresh from the matches, a threshold and the decisions."""
    items = tables.read(folder, "benchmark", ["benchmark", "id", "unchecked"]).to_pydict()
    names = list(zip(items["benchmark"], items["id"], strict=True))
    cases, unmatched = _cases(decisions, names, item_keys(folder) if decisions else [])
    as_measured, as_decided = _tally(folder, cases, threshold)
    results = as_measured.results(items["unchecked"], complete=complete)
    by_matches = as_decided.results(items["unchecked"], complete=complete)

    ruling = Ruling(results, [], [], [], unmatched)
    for item, case in sorted(cases.items()):
        _settle(ruling, item, names[item], case, by_matches[item])
    return ruling


def _cases(
    decisions: Sequence[Decision], names: Sequence[tuple[str, str]], keys: Sequence[str]
) -> tuple[dict[int, _Case], list[UnmatchedDecision]]:
    """Find each decision's item by its text. Among items with one text, the benchmark's name and then the id choose."""
    rows_by_key: defaultdict[str | None, list[int]] = defaultdict(list)
    for row, key in enumerate(keys):
        rows_by_key[key].append(row)
    by_item: defaultdict[int, list[Decision]] = defaultdict(list)
    unmatched = []
    for decision in decisions:
        rows = rows_by_key[decision.item_key] if decision.has_keys else []
        rows = [row for row in rows if names[row][0] == decision.benchmark] or rows
        rows = [row for row in rows if names[row][1] == decision.id] or rows
        for row in rows:
            by_item[row].append(decision)
        if not decision.has_keys:
            unmatched.append(_unmatched(decision, NO_KEYS))
        elif not rows and decision.verdict != WITHDRAWN:
            unmatched.append(_unmatched(decision, NO_ITEM))
    return {item: _Case(its_decisions) for item, its_decisions in by_item.items()}, unmatched


def _tally(folder: Path, cases: Mapping[int, _Case], threshold: float) -> tuple[Tally, Tally]:
    """Sum up all matches as they were measured, and those of the decided items as they were decided."""
    as_measured, as_decided = Tally(threshold), Tally(threshold)
    keys = DocumentKeys(folder)
    for batch in tables.batches(folder, "matches", _MATCH_COLUMNS):
        columns = batch.to_pydict()
        as_measured.add(columns)
        matches = [
            {name: values[position] for name, values in columns.items()}
            for position, item in enumerate(columns["item"])
            if item in cases
        ]
        verdicts = [
            cases[match["item"]].judge(match, {keys.of(match), keys.of_place(match)})
            or verdict_of_match(match["score"], match["doubt"], threshold)
            for match in matches
        ]
        as_decided.add({name: [match[name] for match in matches] for name in _MEASURED_COLUMNS}, verdicts)
    return as_measured, as_decided


def _settle(ruling: Ruling, item: int, name: tuple[str, str], case: _Case, by_matches: ItemResult) -> None:
    """Give one decided item its result, and add it to the lists in which it belongs."""
    measured = ruling.results[item]
    result = by_matches
    if by_matches.verdict is not measured.verdict:
        shown = by_matches if by_matches.documents else measured  # A cleared item keeps the score of its matches.
        reason = f"overruled from {measured.verdict} by the decisions about its matches"
        result = shown._replace(verdict=by_matches.verdict, reason=reason)

    covering = None  # The decision that the list of overrules discloses, so that its matches need no listing.
    if decision := case.about_item:
        verdict = Verdict(decision.verdict)
        overrule = Overrule(item, *name, verdict=verdict, reason=decision.reason, was=measured.verdict)
        because = f": {decision.reason}" if decision.reason else ""
        if case.has_undecided_match and verdict is not Verdict.CONTAMINATED:
            ruling.reopened.append(overrule)
            result = result._replace(reason=f"has new evidence since it was reviewed as {verdict}{because}")
        elif case.has_lapsed:
            ruling.unmatched.append(_unmatched(decision, NO_MATCH))
        elif _stands(decision, case, by_matches):
            covering = decision
            ruling.overrules.append(overrule)
            is_alone = all(its_decision is decision for _, its_decision in case.decided)
            reason = f"overruled from {measured.verdict}{because}"
            if verdict is measured.verdict:
                reason = f"confirmed by a review{because}"
            result = (measured if is_alone else result)._replace(verdict=verdict, reason=reason)

    ruling.results[item] = result
    ruling.unmatched.extend(_unmatched(unmet, NO_MATCH) for unmet in case.unmet())
    for match, its_decision in case.decided:
        if its_decision is not covering:
            place = match["shard"], match["row"], match["start"], match["end"]
            ruling.decided_matches.append(DecidedMatch(item, *name, *place, its_decision.verdict, its_decision.reason))


def _stands(about_item: Decision, case: _Case, by_matches: ItemResult) -> bool:
    """Tell whether a decision about an item outweighs those about its single matches."""
    covers_a_match = any(decision is about_item for _, decision in case.decided)
    rests_on_no_match = not about_item.seen
    is_outdone = bool(by_matches.documents) and severity(by_matches.verdict) > severity(about_item.verdict)
    return (covers_a_match or rests_on_no_match) and not is_outdone


def _unmatched(decision: Decision, why: str) -> UnmatchedDecision:
    return UnmatchedDecision(decision.benchmark, decision.id, decision.verdict, why)
