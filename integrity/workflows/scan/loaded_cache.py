"""Keeps loaded benchmarks between scans, since finding the roles of their fields takes a second for a suite.

An entry is named by the bytes and the names of the benchmark's files, by the flags, and by the code and the libraries
that read them. It holds the warnings and notes with the items. A benchmark that is refused leaves no entry.
"""

import contextlib
import dataclasses
import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from corpora_adapters.digest import source_digest as readers_digest
from integrity.benchmark.fields import Fields
from integrity.benchmark.item import Item
from integrity.benchmark.load import load_selected
from integrity.benchmark.selection import Wanted
from integrity.benchmark.selection.names import name_of
from integrity.benchmark.selection.repository import resolve
from integrity.errors import InputError
from integrity.native.sources import source_digest
from integrity.progress import Advance
from integrity.run.journal import key_of
from integrity.run.pool import Pool, can_fork
from integrity.workflows.benchmark_source import explain_path_like_a_name, load_benchmark
from integrity.workflows.scan import cache_entries
from integrity.workflows.scan.loaded import LoadedBenchmark, for_scan

LEAST_BYTES = 256 << 10  # of the files of all a scan's benchmarks; less is loaded in no time

# A folder with more, such as one that has a training split too, would take longer to hash than its test split to load.
_MOST_FOLDER_BYTES = 64 << 20
_MOST_FOLDER_FILES = 2000

CODE = (
    "benchmark",
    "data/layouts.toml",
    "records",
    "errors.py",
    "files.py",
    "formatting.py",
    "workflows/benchmark_source.py",
    "workflows/scan/loaded.py",
    "workflows/scan/loaded_cache.py",
)
"""What decides how a benchmark is loaded, besides `corpora_adapters`."""
_LIBRARIES = {"charset_normalizer": "charset_normalizer", "msgspec": "msgspec", "pyarrow": "pyarrow", "PyYAML": "yaml"}

_ITEMS_DECODER = msgspec.msgpack.Decoder(list[Item])  # twice as fast as pickle


class Source(NamedTuple):
    """A benchmark as the user gave it, with the flags that apply to it."""

    given: Any
    asked: Fields
    wanted: Wanted


def load_afresh(source: Source) -> LoadedBenchmark:
    return for_scan(load_benchmark(*source))


def loader_for(sources: Sequence[Source], workers: int) -> Callable[[Source], LoadedBenchmark]:
    """Choose how to load the benchmarks of one scan. If the cache lacks several, workers first put them there."""
    sizes = [sum(_files_of(source.given).values()) for source in sources]
    if sum(sizes) < LEAST_BYTES:
        return load_afresh
    digest_of = functools.cache(_digest_of)
    if len(sources) > 1 and workers > 1 and can_fork():
        keys = (_key_of(source, digest_of) for source in sources)
        lacking = [number for number, key in enumerate(keys) if key and not cache_entries.exists(key)]
        if len(lacking) > 1:
            job = functools.partial(_fill_cache, sources)
            list(Pool(job, lacking, [sizes[number] for number in lacking], workers, lambda bytes_done: None))
    return lambda source: _load_through_cache(source, _key_of(source, digest_of))


def _load_through_cache(source: Source, key: str | None) -> LoadedBenchmark:
    entry: tuple[LoadedBenchmark, memoryview] | None = cache_entries.load(key) if key else None
    if entry:
        explain_path_like_a_name(source.given)
        loaded, items = entry
        return loaded._replace(benchmark=dataclasses.replace(loaded.benchmark, items=_ITEMS_DECODER.decode(items)))
    loaded = load_afresh(source)
    if key:
        _save(key, source, loaded)
    return loaded


def _fill_cache(sources: Sequence[Source], number: int, advance: Advance) -> None:
    """Load one benchmark in a worker. Errors and notes are left to the parent, which gives them in their order."""
    source = sources[number]
    with contextlib.suppress(Exception):
        if key := _key_of(source, _digest_of):
            _save(key, source, for_scan(load_selected(*source)))


def _save(key: str, source: Source, loaded: LoadedBenchmark) -> None:
    if _key_of(source, _digest_of) != key:  # A file changed while it was read.
        return
    without_items = loaded._replace(
        benchmark=dataclasses.replace(loaded.benchmark, items=[]),
        record_lines=pickle.PickleBuffer(loaded.record_lines),  # type: ignore[arg-type]
    )
    cache_entries.save(key, (without_items, pickle.PickleBuffer(msgspec.msgpack.encode(loaded.benchmark.items))))


def _key_of(source: Source, digest_of: Callable[[Path], str]) -> str | None:
    """Name the entry of a benchmark. The result is None if it cannot have one."""
    files = _files_of(source.given)
    if not files:
        return None
    path = Path(source.given).expanduser()
    try:
        contents = [(file, digest_of(file)) for file in files]
        # A name can come from a folder further up, and a card can name files outside its folder.
        names = [name_of(path)]
        if path.is_dir():
            repository = resolve(path)
            names += repository.inner_datasets
            if not all(file in files for configuration in repository.configurations for file in configuration.files):
                return None
    except (OSError, InputError):
        return None
    return key_of("loaded", _code(), path, path.absolute(), names, contents, source.asked, source.wanted)


def _files_of(given: Any) -> dict[Path, int]:
    """List a benchmark's files with their sizes. There are none for records, a name, a pipe or a large folder."""
    if not isinstance(given, str | os.PathLike):
        return {}
    try:
        path = Path(given).expanduser()
        if not path.is_dir():
            return {path: path.stat().st_size} if path.is_file() else {}
        sizes: dict[Path, int] = {}
        for root, _, names in os.walk(path, followlinks=True):
            sizes |= {file: file.stat().st_size for file in (Path(root, name) for name in names)}
            if len(sizes) > _MOST_FOLDER_FILES or sum(sizes.values()) > _MOST_FOLDER_BYTES:
                return {}
        return dict(sorted(sizes.items())) if all(map(Path.is_file, sizes)) else {}
    except (OSError, ValueError, RuntimeError):  # Loading it says what is wrong.
        return {}


def _digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def _code() -> tuple[str, ...]:
    versions = [cache_entries.installed_version(*library) for library in _LIBRARIES.items()]
    return source_digest(CODE), readers_digest(), sys.version, *versions
