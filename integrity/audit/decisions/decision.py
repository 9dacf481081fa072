"""One decision, and which of several about the same thing holds."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from integrity.audit.verdicts import Verdict

WITHDRAWN = "none"
"""In place of a verdict, this undoes earlier decisions. It is kept, so that an old file cannot bring them back."""

_MILDEST_FIRST = (Verdict.CLEAN, Verdict.UNCHECKED, WITHDRAWN, Verdict.SUSPECT, Verdict.CONTAMINATED)
_NEVER = datetime.min.replace(tzinfo=UTC)


class Decision(msgspec.Struct, frozen=True, omit_defaults=True):
    """A line of a decisions file. The keys say what it is about, and the benchmark and the id are for its reader."""

    benchmark: str
    id: str
    verdict: str  # a `Verdict`, or `WITHDRAWN`
    reason: str = ""
    by: str = ""
    decided: datetime | None = None
    item_key: str | None = None
    document_key: str | None = None  # if it is about a match
    match_key: str | None = None  # without it, all of the item's matches in that document are meant
    seen: tuple[str, ...] | None = None  # if it is about an item: the documents that held its matches

    @property
    def time(self) -> datetime:
        return self.decided or _NEVER

    @property
    def has_keys(self) -> bool:
        """Whether it says what the reviewer looked at, which a line that was typed by hand does not."""
        names_evidence = self.document_key is not None or self.seen is not None
        return self.item_key is not None and (names_evidence or self.verdict == WITHDRAWN)

    @property
    def subject(self) -> tuple[str, ...]:
        """What two decisions have in common if one replaces the other."""
        return self.benchmark, self.id, self.item_key or "", self.document_key or "", self.match_key or ""


def severity(verdict: str) -> int:
    return _MILDEST_FIRST.index(verdict)


def prevailing(decisions: Sequence[Decision]) -> Decision:
    """Return the latest of some decisions about one thing or, of equally late ones, the most severe.

    An item that was cleared twice is cleared of the documents of both times, which may be of different corpora.
    """
    in_order = sorted(decisions, key=lambda decision: (decision.time, severity(decision.verdict), decision.reason))
    latest = in_order[-1]
    if latest.seen is None:
        return latest
    seen = set(latest.seen)
    for earlier in reversed(in_order):
        if earlier.verdict != Verdict.CLEAN:
            break
        seen.update(earlier.seen or ())
    return replace(latest, seen=tuple(sorted(seen)))


def merged(kept: Iterable[Decision], added: Iterable[Decision]) -> list[Decision]:
    """Return one decision for each subject, in the order of a decisions file.

    An added decision with the time of a kept one is that line after someone has edited it, so it takes its place.
    """
    added = list(added)
    edited = {(decision.subject, decision.time) for decision in added}
    by_subject: dict[tuple[str, ...], list[Decision]] = {}
    for decision in [*(old for old in kept if (old.subject, old.time) not in edited), *added]:
        by_subject.setdefault(decision.subject, []).append(decision)
    return sorted(map(prevailing, by_subject.values()), key=_place_in_file)


def not_in(others: Sequence[Decision], decisions: Iterable[Decision]) -> list[Decision]:
    """Return the decisions that would add something to `others`."""
    decisions = list(decisions)
    known = set(merged([], others))
    changed = {decision.subject for decision in merged(decisions, others) if decision not in known}
    return [decision for decision in decisions if decision.subject in changed]


def _place_in_file(decision: Decision) -> tuple[str, str, tuple[str, ...]]:
    """Sort by benchmark and id, with item 9 before item 10."""
    padded_id = re.sub(r"[0-9]+", lambda number: number[0].zfill(20), decision.id)
    return decision.benchmark, padded_id, decision.subject
