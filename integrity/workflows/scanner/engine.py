"""What a scanner searches for, and the prepared search that all its copies in one process share."""

import functools
import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from corpora_adapters.batch import from_texts
from integrity.audit.manifest import Settings
from integrity.audit.verdicts import Verdict, verdict_of_match
from integrity.benchmark.item import Item
from integrity.match.judge.doubts import Doubt, describe_doubt
from integrity.match.matcher import Matcher, prepare, warm_up
from integrity.match.method import METHOD
from integrity.version import VERSION

_ENGINES_KEPT = 4  # A pool's worker unpickles its scanners anew for every task, and should prepare each only once.
_MATCHED_FIELDS = ["document", "item", "start", "end", "score", "answer_found", "doubt", "field"]


class Match(msgspec.Struct, frozen=True, kw_only=True):
    """A place in a text where an item stands. Its fields can be read as attributes, or by name as a dict's are."""

    benchmark: str
    id: str
    verdict: Verdict
    """`contaminated`, or `suspect` if a person should look."""
    score: float
    start: int
    end: int
    text: str
    """The searched text from `start` to `end`."""
    answer_found: bool
    doubt: str | None
    """Why the match is only suspect, whatever its score."""

    def keys(self) -> tuple[str, ...]:
        """Return the fields' names, so that `dict(match)` works."""
        return self.__struct_fields__

    def __getitem__(self, name: str) -> object:
        return msgspec.structs.asdict(self)[name]


class Targets(NamedTuple):
    """All that decides a scanner's verdicts. It names no file, so it is the same wherever the benchmarks lie."""

    benchmarks: list[tuple[str, list[Item]]]  # Each has its name.
    # An upgrade may change verdicts, so these two make it change the fingerprint in a pipeline's cache.
    method: str = METHOD
    version: str = VERSION

    def packed(self) -> bytes:
        """Return bytes that depend on the content alone. Those of pickle also depend on which strings are shared."""
        return json.dumps(self).encode()


class Engine:
    """The prepared items. Any number of threads can search for them at once."""

    def __init__(self, targets: Targets) -> None:
        warm_up()
        self.items = [(name, item) for name, items in targets.benchmarks for item in items]
        self.prepared = prepare([items for _, items in targets.benchmarks])
        self._threshold = Settings().threshold
        self._idle_matchers = [Matcher(self.prepared)]

    def matches(self, texts: Sequence[str]) -> Iterator[tuple[int, Match]]:
        """Yield every match, with the position of its text."""
        # A matcher serves one call at a time. Taking it from a list needs no lock, which a fork could leave held.
        try:
            matcher = self._idle_matchers.pop()
        except IndexError:
            matcher = Matcher(self.prepared)
        batch = from_texts(texts, range(len(texts)))
        passed = matcher.screen(batch.data, batch.starts, batch.ends)
        rows = matcher.match([texts[position] for position in passed])[0][_MATCHED_FIELDS].tolist() if passed else []
        self._idle_matchers.append(matcher)

        for document, number, start, end, score, answer_found, doubt, field in rows:
            if doubt == Doubt.PASSAGE_ONLY:  # A passage alone is no match of its item.
                continue
            benchmark, item = self.items[number]
            position = passed[document]
            worded_doubt = describe_doubt(doubt, item, field)
            match = Match(
                benchmark=benchmark,
                id=item.id,
                verdict=verdict_of_match(score, worded_doubt, self._threshold),
                score=score,
                start=start,
                end=end,
                text=texts[position][start:end],
                answer_found=answer_found,
                doubt=worded_doubt,
            )
            yield position, match


@functools.lru_cache(maxsize=_ENGINES_KEPT)
def engine_for(packed_targets: bytes) -> Engine:
    """Return the engine for `Targets.packed()`. A forked worker inherits it, and any other process prepares it once."""
    return Engine(msgspec.convert(json.loads(packed_targets), Targets))
