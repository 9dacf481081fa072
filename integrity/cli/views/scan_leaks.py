"""The evidence in a scan's summary: the clearest leaks of a benchmark, each in the corpus's own words."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from integrity.audit.folder import Audit, manifest_of
from integrity.audit.manifest import item_rows
from integrity.audit.verdicts import Verdict
from integrity.formatting import one_line, place
from integrity.reporting.evidence import HIGHLIGHT_STYLE, in_context
from integrity.reporting.wording import found
from integrity.reporting.wording.documents import describe_document

_CONTEXT_CHARACTERS = 40  # on either side of a leak
# A longer leak is cut down to its beginning and its end.
_LONGEST_LEAK_CHARACTERS = 320
_LEAK_HEAD_CHARACTERS = 240
_ELLIPSIS = " … "
_LEAK_TAIL_CHARACTERS = _LONGEST_LEAK_CHARACTERS - _LEAK_HEAD_CHARACTERS - len(_ELLIPSIS)

_ITEM_COLUMNS = ["verdict", "score", "answer_found", "documents", "reason", "new"]


class Leaks:
    """The flagged items of an audit, with the best excerpt of each."""

    def __init__(self, audit: Audit) -> None:
        manifest = manifest_of(audit)
        self._items = audit.items.select(_ITEM_COLUMNS).to_pydict()
        self._excerpts = audit.excerpts
        self._best_excerpt_row = _best_excerpt_rows(self._excerpts, self._items["verdict"], self._items["reason"])
        self._item_rows = {
            benchmark.name: rows for benchmark, rows in zip(manifest.benchmarks, item_rows(manifest), strict=True)
        }

    def clearest(self, benchmark: str, at_most: int) -> Iterator[RenderableType]:
        """Show some of a benchmark's flagged items, each after an empty line."""
        flagged = [
            item
            for item in self._item_rows[benchmark]
            if item in self._best_excerpt_row
            and self._items["verdict"][item] in (Verdict.CONTAMINATED, Verdict.SUSPECT)
        ]
        for item in sorted(flagged, key=self._precedence, reverse=True)[:at_most]:
            (excerpt,) = self._excerpts.slice(self._best_excerpt_row[item], 1).to_pylist()
            is_suspect = self._items["verdict"][item] == Verdict.SUSPECT
            suspicion = self._items["reason"][item] if is_suspect else None
            yield Text()
            yield from _leak(excerpt, suspicion, is_new=bool(self._items["new"][item]))

    def _precedence(self, item: int) -> tuple[bool, bool, float, bool, int]:
        """Rank contaminated items above suspect ones and new above known, and then by how clear the leak is."""
        return (
            self._items["verdict"][item] == Verdict.CONTAMINATED,
            bool(self._items["new"][item]),
            self._items["score"][item],
            self._items["answer_found"][item],
            self._items["documents"][item],
        )


def _best_excerpt_rows(excerpts: pa.Table, verdicts: Sequence[str], reasons: Sequence[str | None]) -> dict[int, int]:
    """Pick the excerpt that best shows why each item has its verdict, which one that a review has cleared does not."""
    columns = excerpts.select(["item", "verdict", "decision", "doubt"]).to_pylist()
    best: dict[int, tuple[tuple[bool, bool], int]] = {}
    for row, excerpt in enumerate(columns):  # An item's excerpts are listed with the best first.
        item = excerpt["item"]
        fit = (excerpt["decision"] or excerpt["verdict"]) == verdicts[item], excerpt["doubt"] == reasons[item]
        if item not in best or fit > best[item][0]:
            best[item] = fit, row
    return {item: row for item, (_, row) in best.items()}


def _leak(excerpt: dict[str, Any], suspicion: str | None, *, is_new: bool) -> Iterator[RenderableType]:
    yield Text.assemble(
        (f"  item {one_line(excerpt['id'])}", "bold"),
        (", new" if is_new else "", "bold red"),
        f", {one_line(found.match(excerpt, suspicion))}: ",
        (one_line(place(excerpt["shard"], excerpt["row"], excerpt["last_row"])), "cyan"),
        one_line(f" ({document})") if (document := describe_document(excerpt)) else "",
    )
    if excerpt["text"]:  # A match has none if only an index's fingerprints found it, or only its place was kept.
        yield Padding.indent(_shortened_excerpt(excerpt), 4)


def _shortened_excerpt(excerpt: dict[str, Any]) -> Text:
    """Cut an excerpt down to a few lines. Its surroundings are cut between words."""
    before, text, after = (one_line(excerpt[name]) for name in ("before", "text", "after"))
    if len(text) > _LONGEST_LEAK_CHARACTERS:
        text = text[:_LEAK_HEAD_CHARACTERS] + _ELLIPSIS + text[-_LEAK_TAIL_CHARACTERS:]
    if len(before) > _CONTEXT_CHARACTERS:
        before = "…" + before[-_CONTEXT_CHARACTERS:].split(" ", 1)[-1]
    if len(after) > _CONTEXT_CHARACTERS:
        after = after[:_CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + "…"
    return in_context(before, Text(text, HIGHLIGHT_STYLE), after)
