"""The task body: one piece of the corpus in, its findings out. The same wherever it runs."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from corpora_adapters.batch import Batch, Coverage
from corpora_adapters.reader import PieceReader
from corpora_adapters.shards import Piece
from integrity.files import printable
from integrity.match.lines import sound_lines
from integrity.match.matcher import MATCH, Matcher, Needles
from integrity.match.rules.counter import Counter, Targets
from integrity.workflows.scan.reworded import Passage, keep_best

FINDING = np.dtype(
    [("member", "<i8"), ("row", "<i8"), *((name, MATCH[name].newbyteorder("<")) for name in (MATCH.names or ())[1:])]
)
EXCERPTS = 3  # for each item
_MEASURED = 1 << 20  # characters
_AROUND, _LONGEST_EXCERPT = 160, 6000  # characters


class Excerpt(msgspec.Struct, array_like=True):
    finding: int  # its place among the piece's findings
    before: str
    text: str
    after: str


class Findings(msgspec.Struct):
    coverage: Coverage
    members: list[str] = []  # of an archive; "" stands for the shard itself
    packed: bytes = b""  # an array of FINDING
    excerpts: list[Excerpt] = []
    rules: bytes = b""  # what the published rules need
    canaries: list[tuple[int, int, int]] = []  # member, row, canary
    shortlist: list[Passage] = []  # for rewordings

    @property
    def matches(self) -> Any:
        return np.frombuffer(self.packed, FINDING)


def encode(findings: Findings) -> bytes:
    try:
        return msgspec.json.encode(findings)
    except UnicodeEncodeError:
        return msgspec.json.encode(printable(msgspec.to_builtins(findings)))


def decode(data: bytes) -> Findings:
    return msgspec.json.decode(data, type=Findings)


def rank(match: Any) -> tuple[bool, float, bool]:
    """The better evidence ranks higher."""
    return not match["doubt"], float(match["score"]), bool(match["answer_found"])


class Job:
    def __init__(
        self, needles: Needles, fields: tuple[str, ...], targets: Targets | None, shortlister: Any = None
    ) -> None:
        self._shortlister = shortlister
        self._needles, self.fields, self._targets = needles, fields, targets

    def __getstate__(self) -> dict[str, Any]:
        return {
            "_needles": self._needles,
            "fields": self.fields,
            "_targets": self._targets,
            "_shortlister": self._shortlister,
        }

    @functools.cached_property
    def _counter(self) -> Counter | None:
        return Counter(self._targets) if self._targets else None

    @functools.cached_property
    def _matcher(self) -> Matcher:
        # Once glibc has freed a block this large it stops mapping and unmapping smaller ones, which otherwise
        # costs a page fault for every 4 kB that is read.
        bytes(30 << 20)
        return Matcher(self._needles)

    def __call__(self, piece: Piece, report: Callable[[int], None]) -> bytes:
        reader = PieceReader(piece, self.fields, report, sound_lines)
        return self.search(reader, reader.coverage)

    def search(self, batches: Iterable[Batch], coverage: Coverage) -> bytes:
        collector = _Collector(self._matcher, coverage)
        shortlist: dict[int, list[Passage]] = {}
        for batch in batches:
            for k in self._matcher.screen(batch.data, batch.starts, batch.ends):
                collector.add(batch, k)
            texts = [batch.text(k) for k in range(len(batch.rows))] if self._counter or self._shortlister else []
            if self._counter:
                self._counter.add(texts)
            for item, score, k, start, end in self._shortlister(texts) if self._shortlister else ():
                if batch.own[0] <= start < batch.own[1]:
                    keep_best(
                        shortlist,
                        [
                            Passage(
                                item, score, batch.member, int(batch.rows[k]), batch.base + start, texts[k][start:end]
                            )
                        ],
                    )
        found = collector.findings(self._counter.take() if self._counter else b"")
        found.shortlist = [passage for own in shortlist.values() for passage in own]
        return encode(found)


class _Collector:
    """Measures the documents that passed the screen, many at a time, and keeps what was found."""

    def __init__(self, matcher: Matcher, coverage: Coverage) -> None:
        self._matcher, self._coverage = matcher, coverage
        self._texts: list[str] = []
        self._places: list[tuple[int, ...]] = []  # each text's member, row, base, and own characters
        self._size = 0
        self._members: dict[str, int] = {}
        self._packed = bytearray()
        self._best: dict[int, list[tuple[tuple[bool, float, bool], Excerpt]]] = {}
        self._canaries: dict[tuple[int, int, int], None] = {}

    def add(self, batch: Batch, k: int) -> None:
        self._texts.append(batch.text(k))
        self._places.append(
            (self._members.setdefault(batch.member, len(self._members)), int(batch.rows[k]), batch.base, *batch.own)
        )
        self._size += len(self._texts[-1])
        if self._size > _MEASURED:
            self._measure()

    def _measure(self) -> None:
        texts, places = self._texts, np.array(self._places, np.int64).reshape(-1, 5)
        self._texts, self._places, self._size = [], [], 0
        matches, canaries = self._matcher.match(texts)
        self._canaries.update(
            dict.fromkeys((int(places[document, 0]), int(places[document, 1]), canary) for document, canary in canaries)
        )
        member, row, base, low, high = places[matches["document"]].T
        own = (matches["start"] >= low) & (matches["start"] < high)
        self._keep_excerpts(matches[own], texts)
        found = np.empty(len(matches), FINDING)
        for name in (MATCH.names or ())[1:]:
            found[name] = matches[name]
        found["member"], found["row"] = member, row
        found["start"] += base
        found["end"] += base
        self._packed += found[own].tobytes()

    def _keep_excerpts(self, matches: Any, texts: Sequence[str]) -> None:
        count = len(self._packed) // FINDING.itemsize
        for number, (document, item, start, end, score, answer, doubt) in enumerate(matches.tolist(), count):
            best = self._best.setdefault(item, [])
            if len(best) < EXCERPTS or (not doubt, score, answer) > best[-1][0]:
                text, stop = texts[document], min(end, start + _LONGEST_EXCERPT)
                excerpt = Excerpt(
                    number, text[max(0, start - _AROUND) : start], text[start:stop], text[stop : stop + _AROUND]
                )
                best.append(((not doubt, score, answer), excerpt))
                best.sort(key=lambda entry: entry[0], reverse=True)
                del best[EXCERPTS:]

    def findings(self, rules: bytes) -> Findings:
        if self._texts:
            self._measure()
        excerpts = [excerpt for best in self._best.values() for _, excerpt in best]
        return Findings(self._coverage, list(self._members), bytes(self._packed), excerpts, rules, list(self._canaries))
