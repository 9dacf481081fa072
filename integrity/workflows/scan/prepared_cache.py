"""Keeps prepared benchmarks between scans, since a suite takes seconds to prepare and seldom changes."""

from collections.abc import Sequence

import numpy as np

from integrity.benchmark.item import Item
from integrity.match.matcher import PreparedSearch, prepare
from integrity.native.sources import source_digest
from integrity.run.journal import key_of
from integrity.workflows.scan import cache_entries

LEAST_ITEMS = 2000  # fewer are prepared in about the time that an entry takes to write


def prepared_search(
    benchmarks: Sequence[Sequence[Item]], digests: Sequence[str], canaries: Sequence[str]
) -> PreparedSearch:
    """Do as `prepare` does, or take its result from the cache. `digests` stand for the items of each benchmark."""
    if sum(map(len, benchmarks)) < LEAST_ITEMS:
        return prepare(benchmarks, canaries)
    code = (source_digest(), np.__version__, cache_entries.installed_version("OpenCC", "opencc"))
    key = key_of("prepared", code, digests, canaries)
    prepared: PreparedSearch | None = cache_entries.load(key)
    if prepared is None:
        prepared = prepare(benchmarks, canaries)
        cache_entries.save(key, prepared)
        # The mapped arrays take the place of these, which would stay in memory while the audit is written.
        prepared = cache_entries.load(key) or prepared
    return prepared
