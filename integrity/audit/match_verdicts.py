"""Gives a single match its verdict, after whatever a review has decided."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from integrity.audit import tables
from integrity.audit.manifest import AuditManifest
from integrity.audit.verdicts import Verdict, verdict_of_match

COLUMNS = ["item", "shard", "row", "start", "end", "score", "doubt"]
"""The columns of matches.parquet that a match's verdict needs."""


class MatchVerdicts:
    """The verdicts of one audit's matches. A match that is given to it is a row with at least `COLUMNS`."""

    def __init__(self, manifest: AuditManifest) -> None:
        self._threshold = manifest.settings.threshold
        self._by_item = {overrule.item: Verdict(overrule.verdict) for overrule in manifest.overrules}
        self._by_place = {
            (match.item, match.shard, match.row, match.start, match.end): Verdict(match.verdict)
            for match in manifest.decided_matches
        }

    def of(self, match: Mapping[str, Any]) -> Verdict:
        """Return what the match counts as."""
        return self.decided(match) or verdict_of_match(match["score"], match["doubt"], self._threshold)

    def batches(self, folder: Path, columns: Sequence[str]) -> Iterator[dict[str, list[Any]]]:
        """Read at least these columns of matches.parquet, a portion at a time, with the `verdict` of each match."""
        is_reviewed = bool(self._by_item or self._by_place)
        wanted = list(dict.fromkeys([*columns, *(COLUMNS if is_reviewed else ["score", "doubt"])]))
        for batch in tables.batches(folder, "matches", wanted):
            matches: dict[str, list[Any]] = batch.to_pydict()
            if is_reviewed:
                verdicts = map(self.of, tables.rows_of(matches))
            else:
                verdicts = map(verdict_of_match, matches["score"], matches["doubt"], itertools.repeat(self._threshold))
            yield matches | {"verdict": list(verdicts)}

    def decided(self, match: Mapping[str, Any]) -> Verdict | None:
        """Return the verdict that a reviewer gave the match, if any. To overrule an item is to judge its matches."""
        place = match["item"], match["shard"], match["row"], match["start"], match["end"]
        return self._by_place.get(place) or self._by_item.get(match["item"])
