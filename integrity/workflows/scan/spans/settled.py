"""Drops the traces that a match within their own record explains, since no neighbour can add to that.

Without this, nearly every record of a corpus that is dense in short questions or in templates would be joined to the
next.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from corpora_adapters.batch import Batch
from integrity.match import policy
from integrity.match.judge.doubts import Doubt
from integrity.match.matcher import Matcher

_FILLING_SHARE = 0.9  # A record of which one item takes up this much is that item, and no piece of another.


def without_settled(traces: Any, batch: Batch, screened: Sequence[int], matcher: Matcher) -> Any:
    """Match the traced records among those that passed the screen, and return the traces that are still open."""
    records = np.intersect1d(traces["segment"], screened).astype(np.int64).tolist()
    if not records:
        return traces
    texts = [batch.text(record) for record in records]
    matches, _ = matcher.match(texts)
    is_sure = (matches["doubt"] == Doubt.NONE) & (matches["score"] + policy.GAINED_ACROSS_RECORDS_SCORE > 1)
    sure_items, filled_records = set(), set()
    for document, item, start, end in matches[is_sure][["document", "item", "start", "end"]].tolist():
        sure_items.add((records[document], item))
        if end - start >= _FILLING_SHARE * len(texts[document]):
            filled_records.add(records[document])
    # A trace names a form, and the main prompt of an item is the form with that item's number.
    places = traces[["segment", "item"]].tolist()
    return traces[[record not in filled_records and (record, form) not in sure_items for record, form in places]]
