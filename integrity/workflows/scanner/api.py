"""`integrity.Scanner`."""

import functools
import logging
import os
from collections.abc import Iterator, Sequence
from typing import Any

from corpora_adapters.limits import LINE_BATCH_BYTES
from integrity.audit.verdicts import Verdict
from integrity.benchmark.fields import Fields
from integrity.benchmark.selection import Wanted
from integrity.errors import InputError
from integrity.workflows.arguments import as_tuple
from integrity.workflows.scanner.benchmarks import load_for_scanner
from integrity.workflows.scanner.documents import documents_of, searched_text
from integrity.workflows.scanner.engine import Engine, Match, Targets, engine_for

logger = logging.getLogger(__name__)


class Scanner:
    """Finds benchmark items in the texts of a pipeline, and gives the verdicts that `scan` would.

    `benchmarks` is a path, a name from the catalogue, records, a list of those, or a suite file. The keywords are those
    of `scan`. A scanner can be shared between threads, and its pickle needs none of the benchmarks' files.

    Raises InputError for a benchmark, or later a document, that cannot be read.
    """

    def __init__(
        self,
        benchmarks: Any = None,
        *,
        suite: "str | os.PathLike[str] | None" = None,
        split: str | Sequence[str] | None = None,
        subset: str | Sequence[str] | None = None,
        question: str | None = None,
        answer: str | None = None,
        choices: str | Sequence[str] = (),
        context: str | None = None,
        id: str | None = None,
        text_field: str | Sequence[str] = (),
    ) -> None:
        fields = Fields(question=question, answer=answer, choices=as_tuple(choices, split=True), context=context, id=id)
        loaded, suites_text_fields = load_for_scanner(benchmarks, suite, fields, Wanted.from_flags(split, subset))
        self._text_fields: tuple[str, ...] = as_tuple(text_field) or suites_text_fields
        self._names = tuple(benchmark.name for benchmark in loaded)
        self._packed_targets = Targets([(benchmark.name, benchmark.items) for benchmark in loaded]).packed()

        for benchmark in loaded:
            for warning in benchmark.warnings:
                logger.warning(warning)
        unchecked = self.unchecked
        if len(unchecked) == len(self._engine.items):
            raise InputError(
                f"No item of {', '.join(self._names)} can be checked, so no text would ever be flagged. "
                f"Of the first: {unchecked[0]['reason']}. Check the benchmark's path, and the field `question`."
            )
        if unchecked:
            logger.warning(
                f"{len(unchecked):,} of {len(self._engine.items):,} items cannot be checked, so a text that holds one "
                "may not be flagged. The scanner's `unchecked` lists them."
            )

    @property
    def unchecked(self) -> list[dict[str, str]]:
        """The items that cannot be looked for, each with its `benchmark`, `id` and `reason`."""
        items = self._engine.items
        return [
            {"benchmark": items[number][0], "id": items[number][1].id, "reason": str(reason)}
            for number, reason in self._engine.prepared.unchecked.items()
        ]

    def match(self, text: Any) -> list[Match]:
        """Return the matches in one document, the suspect ones too, in the order of their places.

        For a string, `text[match.start : match.end]` is the match. A record or a list of messages is searched as its
        strings joined by line breaks, with its `text` field first.
        """
        found = self._engine.matches([searched_text(text, self._text_fields)])
        return _in_order_of_places([match for _, match in found])

    def match_batch(self, texts: Any) -> list[list[Match]]:
        """Return what `match` would for each document of a batch, which is several times faster."""
        matches: list[list[Match]] = []
        for portion in self._portions(texts):
            by_text: list[list[Match]] = [[] for _ in portion]
            for position, match in self._engine.matches(portion):
                by_text[position].append(match)
            matches += map(_in_order_of_places, by_text)
        return matches

    def flags(self, texts: Any) -> list[bool]:
        """Say of each document whether it holds a contaminated match, and so would be removed by `clean`.

        `texts` is any iterable of documents, a table, or a mapping of columns such as a batch of `datasets`.
        """
        return [any(match.verdict is Verdict.CONTAMINATED for match in matches) for matches in self.match_batch(texts)]

    def __repr__(self) -> str:
        return f"Scanner({list(self._names)})"

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the engine, so that the pickle, which `datasets` hashes, is the same before and after any use."""
        return {name: value for name, value in vars(self).items() if name != "_engine"}

    @functools.cached_property
    def _engine(self) -> Engine:
        return engine_for(self._packed_targets)

    def _portions(self, batch: Any) -> Iterator[list[str]]:
        """Yield the texts of a batch a few megabytes at a time, so that a whole data set is never copied at once."""
        portion: list[str] = []
        characters = 0
        for position, document in enumerate(documents_of(batch)):
            portion.append(searched_text(document, self._text_fields, position))
            characters += len(portion[-1])
            if characters >= LINE_BATCH_BYTES:
                yield portion
                portion, characters = [], 0
        if portion:
            yield portion


def _in_order_of_places(matches: list[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (match.start, match.end))
