"""Drops the traces of items that their record holds whole and beyond doubt, since no neighbour can add to that.

Without this, nearly every record of a corpus that is dense in short questions would be joined to the next.
"""

from typing import Any

import numpy as np

from corpora_adapters.batch import Batch
from integrity.match import policy
from integrity.match.judge.doubts import Doubt
from integrity.match.matcher import Matcher


def without_settled(traces: Any, batch: Batch, matcher: Matcher) -> Any:
    """Match the records that have a whole question, each by itself, and return the traces that are still open."""
    records = np.unique(traces["segment"][traces["is_whole_question"]])
    if not len(records):
        return traces
    matches, _ = matcher.match([batch.text(record) for record in records.tolist()])
    is_sure = (matches["doubt"] == Doubt.NONE) & (matches["score"] + policy.GAINED_ACROSS_RECORDS_SCORE > 1)
    sure = matches[is_sure]
    # A trace names a form, and the main prompt of an item is the form with that item's number.
    settled = set(zip(records[sure["document"]].tolist(), sure["item"].tolist(), strict=True))
    return traces[[place not in settled for place in traces[["segment", "item"]].tolist()]]
