"""Loads a benchmark from a file, a folder of subjects, or records in memory."""

import contextlib
import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from integrity.benchmark.assemble import assemble
from integrity.benchmark.fields import Fields
from integrity.benchmark.item import Benchmark, BenchmarkFile
from integrity.benchmark.reading import file_in_memory, read_file
from integrity.benchmark.selection import Wanted
from integrity.benchmark.selection.by_path import files_of_test_split, name_by_path
from integrity.benchmark.selection.names import distinct_stems, name_of, telling_stems
from integrity.benchmark.selection.select import Selection, select_from_memory, select_from_path
from integrity.errors import InputError
from integrity.records.stated_format import NOTHING_STATED, StatedFormat

_NONE_ASKED = Fields()
_NAME_IN_MEMORY = "benchmark"


class SelectedBenchmark(NamedTuple):
    """A benchmark with the account of how it was selected, and what it and its items are called by path alone."""

    benchmark: Benchmark
    selection: Selection
    former_name: str
    former_id_prefixes: list[tuple[str | None, int]]
    """For each file, what stood before the row number in its items' ids, and how many items it has.

    It is empty if the ids are the same as those of `load`.
    """


def load(source: Any, asked: Fields = _NONE_ASKED, name: str | None = None) -> Benchmark:
    """Load all of a file, or a folder's files as their paths suggest. Roles that `asked` does not name are guessed."""
    if not isinstance(source, str | os.PathLike):
        from corpora_adapters.memory import as_records

        file = file_in_memory(list(as_records(source, "benchmark")), getattr(source, "features", None))
        return assemble(name or _NAME_IN_MEMORY, None, [file], asked)
    path = Path(source).expanduser()
    paths, warnings = files_of_test_split(path) if path.is_dir() else ([path], [])
    return load_files(paths, path, asked, name or name_by_path(path), warnings)


def load_selected(source: Any, asked: Fields, wanted: Wanted) -> SelectedBenchmark:
    """Load the split and subset that are wanted, or else those that people score."""
    if not isinstance(source, str | os.PathLike):
        selection = select_from_memory(source, wanted, asked)
        benchmark = assemble(_NAME_IN_MEMORY, None, selection.files, asked, selection.warnings)
        return SelectedBenchmark(benchmark, selection, _NAME_IN_MEMORY, [])
    path = Path(source).expanduser()
    selection = select_from_path(path, wanted, asked)
    former_stems = _stems_by_path(path)
    files = _with_stems(selection.files, path, former_stems)
    benchmark = assemble(name_of(path), str(path), files, asked, selection.warnings)
    if {file.path for file in benchmark.files} == set(former_stems):
        # Ids that start again in each split of a column are of use only once the other splits are left out.
        are_ids_new = selection.is_by_column and "id" in benchmark.fields and not _has_published_ids(path, asked)
    else:
        are_ids_new = len(former_stems) > 1 or "id" not in benchmark.fields
    prefixes = _former_id_prefixes(benchmark, former_stems) if are_ids_new else []
    return SelectedBenchmark(benchmark, selection, name_by_path(path), prefixes)


def load_files(
    paths: list[Path],
    root: Path,
    asked: Fields,
    name: str,
    warnings: Sequence[str] = (),
    *,
    strict_ids: bool = True,
    stated: StatedFormat = NOTHING_STATED,
) -> Benchmark:
    """Load these files, which lie below `root`, as one benchmark.

    Without `strict_ids`, repeated ids are no error even in a field that was named.
    """
    stems = distinct_stems(paths, root)
    files = [read_file(path, stem, asked, stated) for path, stem in zip(paths, stems, strict=True)]
    return assemble(name, str(root), files, asked, warnings, strict_ids=strict_ids)


def _stems_by_path(path: Path) -> dict[str | None, str]:
    """Return the stem that `load` gives each file that it reads."""
    paths = [path]
    if path.is_dir():
        with contextlib.suppress(InputError):  # A card may name files that would not be found without it.
            paths, _ = files_of_test_split(path)
    return dict(zip(map(str, paths), distinct_stems(paths, path), strict=True))


def _with_stems(files: Sequence[BenchmarkFile], root: Path, former: dict[str | None, str]) -> list[BenchmarkFile]:
    """Give the files distinct stems: where it can be done, those that `load` gives them, so that the ids agree."""
    if all(file.path in former for file in files):
        stems = [former[file.path] for file in files]
    else:
        stems = telling_stems([Path(file.path or "") for file in files], root)
    return [dataclasses.replace(file, stem=stem) for file, stem in zip(files, stems, strict=True)]


def _has_published_ids(path: Path, asked: Fields) -> bool:
    try:
        return "id" in load(path, asked).fields
    except InputError:  # It had no ids of any kind, then.
        return True


def _former_id_prefixes(benchmark: Benchmark, former: dict[str | None, str]) -> list[tuple[str | None, int]]:
    prefixes = {path: f"{stem}/" if len(former) > 1 else "" for path, stem in former.items()}
    return [(prefixes.get(file.path), len(file.records)) for file in benchmark.files]
