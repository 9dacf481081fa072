"""Drops the traces that a match within their own record explains, since no neighbour can add to that.

Without this, nearly every record of a corpus that is dense in short questions or in templates would be joined to the
next.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from integrity.match import policy
from integrity.match.judge.doubts import Doubt

_FILLING_SHARE = 0.9  # A record of which one item takes up this much is that item, and no piece of another.


def without_settled(traces: Any, records: Sequence[int], texts: Sequence[str], matches: Any) -> Any:
    """Return the traces that are still open, given the texts of some of their batch's records and the matches there."""
    sure = matches[(matches["doubt"] == Doubt.NONE) & (matches["score"] + policy.GAINED_ACROSS_RECORDS_SCORE > 1)]
    sure_records = np.array(records)[sure["document"]]
    lengths = np.array([len(text) for text in texts])[sure["document"]]
    is_filled = np.isin(traces["segment"], sure_records[sure["end"] - sure["start"] >= _FILLING_SHARE * lengths])
    # A trace names a form, and the main prompt of an item is the form with that item's number.
    is_matched = np.isin(_pairs(traces["segment"], traces["item"]), _pairs(sure_records, sure["item"]))
    return traces[~(is_filled | is_matched)]


def _pairs(records: Any, items: Any) -> Any:
    """Pack each record and its item into one number."""
    return records.astype(np.int64) << 32 | items
