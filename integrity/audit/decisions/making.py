"""Makes decisions about the items of an audit, with the keys that let them outlast it."""

import functools
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from integrity.audit import tables
from integrity.audit.decision_keys import item_keys, seen_documents
from integrity.audit.decisions.decision import WITHDRAWN, Decision


class DecisionMaker:
    """Makes decisions that cover what one audit has found, and nothing that a later one finds."""

    def __init__(self, folder: Path, earlier: Iterable[Decision] = ()) -> None:
        self._folder = folder
        self._names = tables.read(folder, "items", ["benchmark", "id"]).to_pydict()
        self.item_keys = item_keys(folder)
        self._now = datetime.now(UTC).replace(microsecond=0)
        self._latest: dict[str | None, datetime] = {}
        for decision in sorted(earlier, key=lambda decision: decision.time):
            self._latest[decision.item_key] = decision.time

    @functools.cached_property
    def _seen(self) -> dict[int, list[str]]:
        return seen_documents(self._folder)

    def about_item(self, item: int, verdict: str, reason: str) -> Decision:
        """Decide about the item in a row of items.parquet, now."""
        return self.completed(Decision("", "", verdict, reason), item)

    def completed(self, decision: Decision, item: int) -> Decision:
        """Give a decision about the item in a row of items.parquet the names, the keys and the time that it lacks."""
        needs_seen = decision.seen is None and decision.document_key is None and decision.verdict != WITHDRAWN
        return replace(
            decision,
            benchmark=self._names["benchmark"][item],
            id=self._names["id"][item],
            decided=decision.decided or self.time_for(self.item_keys[item]),
            item_key=self.item_keys[item],
            seen=tuple(self._seen.get(item, ())) if needs_seen else decision.seen,
        )

    def time_for(self, item_key: str | None) -> datetime:
        """Return a time after that of every earlier decision about an item, even if another clock was ahead."""
        if item_key not in self._latest:
            return self._now
        return max(self._now, self._latest[item_key] + timedelta(milliseconds=1))
