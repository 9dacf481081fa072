"""The way into the matcher: `prepare` the benchmarks once, and give each worker a `Matcher` of the result."""

import functools
from collections.abc import Sequence

import numpy as np

from integrity.match.canaries import CanaryFinder
from integrity.match.judge.matches import MATCH, without_overlaps
from integrity.match.pipeline import Pipeline
from integrity.match.prepare.search import PreparedSearch, prepare
from integrity.match.prepare.seeds import CANARY
from integrity.match.self_test import measure_nothing, run_self_test
from integrity.match.windows import WINDOW_LENGTH, WINDOW_STEP, placed_in_documents, record_windows, window_batches
from integrity.native import first_run
from integrity.native.jit import Array
from integrity.native.self_test import check_calling_convention
from integrity.spellings import other_readings
from integrity.text import characters
from integrity.text.json_lines import sound_lines
from integrity.text.texts import as_array, encode, marked

__all__ = ["MATCH", "Matcher", "PreparedSearch", "prepare", "warm_up"]

_PACKAGES_WITH_KERNELS = ("integrity.text", "integrity.match")


def warm_up() -> None:
    """Load or compile a scan's kernels now, so that its workers need not each do it.

    Call it before `prepare`, which would compile its share of them on one core.
    """
    # The assistant's share is about half. It measures last, since that needs the kernels that prepare.
    errands = (characters.table, _split_a_line, _look_for_marks, measure_nothing)
    with first_run.assisted(_PACKAGES_WITH_KERNELS, errands):
        check_calling_convention()  # any kernel would do this, but only after the character table is built
        run_self_test()
        _look_for_marks()
        _split_a_line()


def _split_a_line() -> None:
    sound_lines(b"{}")


def _look_for_marks() -> None:
    marked([""])


class Matcher:
    """Searches texts for the prepared items and canaries. It is not safe to share between threads."""

    def __init__(self, search: PreparedSearch) -> None:
        with first_run.assisted(_PACKAGES_WITH_KERNELS, (measure_nothing,)):
            run_self_test()
        self._search = search
        self._pipeline = Pipeline(search, WINDOW_LENGTH)

    def screen(self, data: bytes | bytearray | memoryview, starts: Array, ends: Array) -> list[int]:
        """Say which of the records data[starts[k]:ends[k]] may hold an item or a canary. They may be raw JSON."""
        return self.screen_and_trace(data, starts, ends)[0]

    def screen_and_trace(
        self, data: bytes | bytearray | memoryview, starts: Array, ends: Array
    ) -> tuple[list[int], Array]:
        """Do as `screen` does, and also return each TRACE of an item, with its record as its `segment`."""
        records = np.arange(len(starts))
        if len(data) > WINDOW_STEP and len(starts) and (ends - starts).max() > WINDOW_STEP:
            records, starts, ends = record_windows(starts, ends)
        candidates = self._pipeline.propose(as_array(data), starts, ends, screening=True)
        traces = self._pipeline.traces()
        traces["segment"] = records[traces["segment"]]
        return sorted(set(records[candidates["segment"]].tolist())), traces

    def match(self, texts: Sequence[str]) -> tuple[Array, list[tuple[int, int]]]:
        """Return every MATCH, ordered by document, item and place, and every pair of a document and a canary in it.

        A text in another spelling is matched in its other readings too. Places are always those in the text as given.
        """
        others = [(document, reading) for document in marked(texts) for reading in other_readings(texts[document])]
        matches, canaries = self._match_as_spelt([*texts, *(reading.text for _, reading in others)])
        documents = [*range(len(texts)), *(document for document, _ in others)]
        for row in np.flatnonzero(matches["document"] >= len(texts)).tolist():
            match = matches[row]
            match["document"], reading = others[match["document"] - len(texts)]
            match["start"], match["end"] = reading.original_span(int(match["start"]), int(match["end"]))
        return without_overlaps(matches), sorted({(documents[text], canary) for text, canary in canaries})

    def _match_as_spelt(self, texts: Sequence[str]) -> tuple[Array, set[tuple[int, int]]]:
        matches = [np.empty(0, MATCH)]
        canaries: set[tuple[int, int]] = set()
        for batch in window_batches(texts):
            source, bounds = encode(batch.texts)
            self._pipeline.make_room(int(np.diff(bounds).max()))
            candidates = self._pipeline.propose(source, bounds[:-1], bounds[1:], screening=False)
            is_canary = candidates["item"] == CANARY
            for window in set(candidates["segment"][is_canary].tolist()):
                document = int(batch.documents[window])
                canaries.update((document, canary) for canary in self._canary_finder.find(batch.texts[window]))
            measurements = self._pipeline.measure(candidates[~is_canary], source, bounds)
            matches.append(placed_in_documents(self._pipeline.judge(measurements), batch))
        return np.concatenate(matches), canaries

    @functools.cached_property
    def _canary_finder(self) -> CanaryFinder:
        return CanaryFinder(self._search.canary_phrases)
