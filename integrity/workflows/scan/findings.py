"""What was found in one piece of a corpus, in the form in which workers send it and the journal keeps it.

Rows and characters count from the start of the piece. The merge adds those of the shard's earlier pieces.
"""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from corpora_adapters.account import ReadAccount
from integrity.match.judge.doubts import Doubt
from integrity.match.matcher import MATCH
from integrity.workflows.scan.documents import KEY_DIGITS, Document
from integrity.workflows.scan.excerpts import Rank, rank_of
from integrity.workflows.scan.parts import BestParts, PartFind, part_find, parts_shown
from integrity.workflows.scan.reworded.interface import Passage

MEASURED_FIELDS = [name for name in MATCH.names or () if name != "document"]
NO_DOCUMENT = -1

PLACED_MATCH = np.dtype(
    [
        ("member", "<i8"),
        ("row", "<i8"),
        ("rows_before", "<i4"),
        ("rows_after", "<i4"),
        ("document", "<i8"),  # its position among the findings' documents, or NO_DOCUMENT
        ("key", f"S{KEY_DIGITS}"),  # of the matched text, or empty if that is not at hand
        *((name, MATCH[name].newbyteorder("<")) for name in MEASURED_FIELDS),
    ]
)
"""The matcher's `MATCH`, with its document given as a row of a member. It is little-endian on every machine.

A match across consecutive records has one element for each of them, which says how many rows away its ends are.
"""


class Excerpt(msgspec.Struct, array_like=True):
    """The text of a match, and some on either side of it."""

    match: int  # its position among the piece's matches
    before: str = ""
    text: str = ""
    after: str = ""


class RecordText(msgspec.Struct, array_like=True):
    """The text of a record, or of one end of a long record."""

    row: int
    text: str
    offset: int = 0  # of the text in the record's, in characters
    document: Document = Document()


class Findings(msgspec.Struct, kw_only=True):
    """The result of one task. Matches and canaries name a member by its position in `members`."""

    read_account: ReadAccount = msgspec.field(name="coverage")
    members: list[str] = []  # of an archive; "" stands for the shard itself
    packed: bytes = b""  # an array of PLACED_MATCH
    documents: list[Document] = []  # those that hold a match
    excerpts: list[Excerpt] = []
    parts: list[PartFind] = []
    rules: bytes = b""  # the overlaps that the published rules need
    canaries: list[tuple[int, int, int]] = []  # the member, the row, and which canary
    shortlist: list[Passage] = []  # the passages that may be rewordings
    # Where a shard has several pieces, the records at this one's two ends. An item may go on in the next piece.
    head: list[RecordText] = []
    tail: list[RecordText] = []

    @property
    def matches(self) -> Any:
        """The matches, as a read-only array of `PLACED_MATCH`."""
        return np.frombuffer(self.packed, PLACED_MATCH)


def decode_findings(data: bytes) -> Findings:
    return msgspec.json.decode(data, type=Findings)


def in_order_of_rows(findings: Findings) -> Findings:
    """Sort the matches by their documents, as the tally needs them.

    Within a document, those across records come last, whenever they were found. The others keep their order.
    """
    matches = findings.matches
    is_across_records = matches["rows_before"] + matches["rows_after"] > 0
    order = np.lexsort((is_across_records, matches["row"], matches["member"]))
    positions = np.argsort(order)
    excerpts = [msgspec.structs.replace(excerpt, match=int(positions[excerpt.match])) for excerpt in findings.excerpts]
    return msgspec.structs.replace(findings, packed=matches[order].tobytes(), excerpts=excerpts)


def findings_from_index(read_account: ReadAccount, matches: Sequence[tuple[str, int, Any]]) -> Findings:
    """Make the findings of a piece whose text is not at hand, from what a saved index says of it.

    `matches` has a member, a row and a `MATCH` each. Only an item's best match in a document is kept, and its
    excerpt is empty.
    """
    members = sorted({member for member, _, _ in matches})
    member_numbers = {member: number for number, member in enumerate(members)}
    best: dict[tuple[int, int, int], Any] = {}
    for member, row, match in matches:
        if match["doubt"] == Doubt.PASSAGE_ONLY:
            continue
        key = (member_numbers[member], row, int(match["item"]))
        if key not in best or rank_of_record(match) >= rank_of_record(best[key]):
            best[key] = match
    placed = [
        (member, row, 0, 0, NO_DOCUMENT, b"", *best[member, row, item][MEASURED_FIELDS].tolist())
        for member, row, item in sorted(best)
    ]
    return Findings(
        read_account=read_account,
        members=members,
        packed=np.array(placed, PLACED_MATCH).tobytes(),
        excerpts=[Excerpt(position) for position in range(len(placed))],
        parts=list(_parts_from_index(matches)),
    )


def _parts_from_index(matches: Sequence[tuple[str, int, Any]]) -> BestParts:
    best = BestParts()
    for part, is_shown in parts_shown(np.array([match for _, _, match in matches], MATCH)):
        for position in np.flatnonzero(is_shown).tolist():
            member, row, match = matches[position]
            best.offer(part_find(part, match, member, row))
    return best


def rank_of_record(match: Any) -> Rank:
    """Rank one element of an array of `MATCH` or `PLACED_MATCH` as evidence."""
    return rank_of(match["doubt"], match["score"], match["answer_found"], match["solution_found"])
