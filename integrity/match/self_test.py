"""Checks, once in each process, that the compiled matcher finds a known leak.

The kernels are machine code from a cache. If that were wrong, the likeliest result would be a scan that finds nothing
and calls every item clean.
"""

import functools

import numpy as np

from integrity.benchmark.item import Item
from integrity.match.judge.doubts import Doubt
from integrity.match.measure.records import CANDIDATE
from integrity.match.pipeline import Pipeline
from integrity.match.prepare.search import prepare
from integrity.native import cache
from integrity.native.errors import KernelError
from integrity.text.texts import encode

_ITEM = Item("self-test", "How many lanterns does the keeper of the Zürich маяк light in 12 stormy nights?", "84")
_LEAK = "How many LANTERNS does the keeper of the Zurich МАЯК light in 12 stromy nights? Answer: 84."
_BEFORE = "Puzzle of the week: "
_DOCUMENTS = ("The keeper lights no lanterns on calm nights.", _BEFORE + _LEAK)


@functools.cache
def run_self_test() -> None:
    source, bounds = encode(_DOCUMENTS)
    pipeline = Pipeline(prepare([[_ITEM]]), len(source))
    screened = pipeline.propose(source, bounds[:-1], bounds[1:], screening=True)
    candidates = pipeline.propose(source, bounds[:-1], bounds[1:], screening=False)
    matches = pipeline.judge(pipeline.measure(candidates, source, bounds))
    seen = screened["segment"].tolist(), matches[["document", "start", "end", "answer_found", "doubt"]].tolist()
    expected = [1], [(1, len(_BEFORE), len(_BEFORE + _LEAK), True, Doubt.NONE)]
    if seen != expected:
        raise KernelError(
            "the compiled matcher failed its self-test, so no result of it can be trusted. "
            f"Delete {cache.folder()} and run the command again. If that does not help, please report it."
        )


def measure_nothing() -> None:
    """Load or compile the kernel that measures, without the one that proposes, which the self-test needs first."""
    source, bounds = encode(_DOCUMENTS)
    Pipeline(prepare([[_ITEM]]), len(source)).measure(np.empty(0, CANDIDATE), source, bounds)
