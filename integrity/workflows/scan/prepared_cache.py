"""Keeps prepared benchmarks between scans, since a suite takes seconds to prepare and seldom changes."""

import functools
from collections.abc import Sequence

import numpy as np

from integrity.benchmark.item import Item
from integrity.match.matcher import PreparedSearch, prepare
from integrity.match.prepare.chinese import in_other_scripts
from integrity.native.sources import source_digest
from integrity.run.journal import key_of
from integrity.run.pool import Pool, can_fork
from integrity.run.tasks import Crash
from integrity.workflows.scan import cache_entries
from integrity.workflows.scan.memory import give_back_memory

LEAST_ITEMS = 2000  # fewer are prepared in about the time that an entry takes to write
ITEMS_PER_TASK = 250  # of a conversion of Chinese, which takes about as long for these as a worker takes to start


def prepared_search(
    benchmarks: Sequence[Sequence[Item]], digests: Sequence[str], canaries: Sequence[str], workers: int
) -> PreparedSearch:
    """Do as `prepare` does, or take its result from the cache. `digests` stand for the items of each benchmark."""
    if sum(map(len, benchmarks)) < LEAST_ITEMS:
        return prepare(benchmarks, canaries)
    code = (source_digest(), np.__version__, cache_entries.installed_version("OpenCC", "opencc"))
    key = key_of("prepared", code, digests, canaries)
    cached: PreparedSearch | None = cache_entries.load(key)
    if cached:
        return cached
    convert = functools.partial(_convert_on_workers, workers)
    prepared = prepare(benchmarks, canaries, convert=convert)
    if not cache_entries.save(key, prepared):
        return prepared
    del prepared  # The mapped arrays take the place of these, which would stay in memory while the audit is written.
    give_back_memory()
    cached = cache_entries.load(key)
    return cached or prepare(benchmarks, canaries, convert=convert)


def _convert_on_workers(workers: int, chinese_items: Sequence[Item]) -> list[Item | None]:
    """Do as `in_other_scripts` does. In a suite with Chinese benchmarks, that is half of the work of preparing."""
    tasks = [slice(first, first + ITEMS_PER_TASK) for first in range(0, len(chinese_items), ITEMS_PER_TASK)]
    if len(tasks) < 2 or workers < 2 or not can_fork():
        return in_other_scripts(chinese_items)
    pool = Pool(lambda task, _: in_other_scripts(chinese_items[task]), tasks, [1] * len(tasks), workers, lambda _: None)
    results = dict(pool)
    converted = []
    for number, task in enumerate(tasks):
        result = results[number]
        converted += in_other_scripts(chinese_items[task]) if isinstance(result, Crash) else result
    return converted
