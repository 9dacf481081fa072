"""Finds out what each of the user's score files is, and reads the systems in it."""

import difflib
import fnmatch
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from corpora_adapters import compression
from integrity.benchmark.selection.names import stem_of
from integrity.errors import InputError
from integrity.scores.columns import ID_COLUMNS, column_named
from integrity.scores.harnesses import HARNESSES, helm
from integrity.scores.harnesses.trees import names_without_results
from integrity.scores.headline import FigureMismatchError, check_stated_figures
from integrity.scores.outputs import read_output_lines
from integrity.scores.overrides import apply_overrides
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, System
from integrity.scores.tables.plainness import records_inside
from integrity.scores.tables.read import read_table
from integrity.scores.tasks import assign_tasks, by_task
from integrity.scores.values import is_score

_SCORE_FILE_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".parquet", ".eval")
_MAX_NAMES_SUGGESTED = 8
_MAX_FOLDERS_IN_NAME = 2


def load_systems(sources: Sequence[Any], options: ReadOptions, warnings: list[str]) -> list[System]:
    """Read the systems in all the sources, and give each a name of its own.

    A source is a path, a table, a list of records, or a mapping from systems' names to any of those. The files in a
    folder that cannot be read are left out, and named in `warnings`.
    """
    given_paths = [Path(source).expanduser() for source in sources if _is_path(source)]
    already_read: set[Path] = set()
    systems: list[System] = []
    for number, source in enumerate(sources, 1):
        if _is_path(source):
            path = Path(source).expanduser()
            if path.is_dir() and not helm.is_run_folder(path):
                systems += _read_folder(path, already_read, options, warnings)
            else:
                systems += _read_file(ScoreFile(path, given_paths, already_read), options)
        elif isinstance(source, Mapping) and not _has_id_column(source):
            for name, named_source in source.items():
                systems += _read_named(str(name), named_source, options, warnings)
        else:
            systems += _read_memory(source, f"system {number}", options)
    assign_tasks(systems)
    for of_one_task in by_task(systems).values():
        _name_apart(of_one_task)
    return systems


def select_systems(systems: list[System], patterns: Sequence[str], flag: str) -> list[System]:
    """Return the systems that the patterns name, exactly or with wildcards. `flag` is the option that gave them."""
    selected: dict[str, System] = {}
    for pattern in patterns:
        matching = [system for system in systems if system.name == pattern]
        if not matching:
            matching = [system for system in systems if fnmatch.fnmatchcase(system.name.lower(), pattern.lower())]
        if not matching:
            names = [system.name for system in systems]
            closest = difflib.get_close_matches(pattern, names, n=_MAX_NAMES_SUGGESTED, cutoff=0)
            kind = "file or system" if flag == "--reference" else "system"
            raise InputError(f"{flag} {pattern}: no such {kind}. The scores have {', '.join(closest)}.")
        selected |= {system.name: system for system in matching}
    return list(selected.values())


def score_files(folder: Path, *, outputs: bool = False) -> Iterator[Path]:
    """Yield the score files and HELM runs at any depth of a folder. Files of `outputs` may have any suffix."""
    passed_over = names_without_results(folder)
    for path in sorted(folder.iterdir()):
        # HELM links `latest` to one of the suites beside it.
        is_second_name = path.is_symlink() and path.is_dir() and path.resolve().parent == folder.resolve()
        if path.name.startswith(".") or path.name in passed_over or is_second_name:
            continue
        if helm.is_run_folder(path):
            yield path
        elif path.is_dir():
            yield from score_files(path, outputs=outputs)
        elif outputs or compression.without_suffix(path.name).lower().endswith(_SCORE_FILE_SUFFIXES):
            yield path


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _has_id_column(mapping: Mapping[Any, Any]) -> bool:
    """Say whether a mapping's keys are those of a table or a record, and not the names of systems or items."""
    return column_named([str(key) for key in mapping], ID_COLUMNS) is not None


def _read_folder(folder: Path, already_read: set[Path], options: ReadOptions, warnings: list[str]) -> list[System]:
    paths = list(score_files(folder, outputs=bool(options.gold) or options.unscored))
    systems: list[System] = []
    failures = []
    for path in paths:
        try:
            systems += _read_file(ScoreFile(path, paths, already_read), options)
        except FigureMismatchError:
            raise
        except InputError as error:
            failures.append(str(error))
    if not systems and failures:
        raise InputError(failures[0])
    if not systems:
        raise InputError(f"{folder}: holds no score files. Give a table, or a harness's log or output folder.")
    warnings += [f"left out {failure}" for failure in failures]
    return systems


def _read_file(file: ScoreFile, options: ReadOptions) -> list[System]:
    return _checked(_read_as_written(file, options), options)


def _checked(systems: list[System], options: ReadOptions) -> list[System]:
    """Hold each system against its log's own figures, and only then score it as the caller asked."""
    for system in systems:
        check_stated_figures(system, options)
        apply_overrides(system, options)
    return systems


def _read_as_written(file: ScoreFile, options: ReadOptions) -> list[System]:
    """Read a file as lines of output, as a harness's log, or else as a table."""
    if file.path.absolute() in file.already_read:
        return []
    try:
        if _holds_output_lines(file, options):
            name = file.path.name.removesuffix(".txt")
            return [read_output_lines(file.path, name=name, source=str(file.path), options=options)]
        for harness in HARNESSES:
            if harness.recognises(file):
                return harness.read(file, options)
        return _read_table_file(file, options)
    except InputError:
        raise
    except (KeyError, TypeError, AttributeError, IndexError, ValueError) as error:
        # The readers take a log's layout for granted, and leave it to this one place to report any other.
        raise InputError(
            f"{file.path}: is not laid out as its tool writes it ({type(error).__name__}: {error}). "
            "Export `id` and `score` as a table."
        ) from None


def _holds_output_lines(file: ScoreFile, options: ReadOptions) -> bool:
    if options.gold:
        return not helm.recognises(file) and file.path.suffix != ".eval"  # These two cannot be lines of text.
    return options.unscored and file.path.suffix == ".txt"


def _read_table_file(file: ScoreFile, options: ReadOptions) -> list[System]:
    records, rows = file.content.records, file.content.rows
    if file.document:
        records = records_inside(file.document, str(file.path))
        rows = list(range(1, len(records) + 1))
    if not records:
        raise InputError(f"{file.path}: holds no scores. Give a table with a header and one row for each item.")
    if not all(isinstance(record, dict) for record in records):
        raise InputError(
            f"{file.path}: holds lines, not a table of scores. For system outputs, add --gold with the reference text."
        )
    return read_table(records, rows, name=stem_of(file.path), source=str(file.path), options=options)


def _records_of_scores(score_by_id: Mapping[Any, Any]) -> list[dict[str, Any]]:
    return [{"id": item_id, "score": score} for item_id, score in score_by_id.items()]


def _read_named(name: str, source: Any, options: ReadOptions, warnings: list[str]) -> list[System]:
    """Read a source that the caller has named. If it holds several systems, they keep their own names."""
    systems = load_systems([source], options, warnings) if _is_path(source) else _read_memory(source, name, options)
    if all(len(of_one_task) == 1 for of_one_task in by_task(systems).values()):
        for system in systems:
            system.name = name
    return systems


def _read_memory(data: Any, name: str, options: ReadOptions) -> list[System]:
    """Read a table, a mapping from ids to scores, or a list of records, of bare scores or of outputs."""
    from corpora_adapters.memory import as_records

    if isinstance(data, Mapping) and all(map(is_score, data.values())):
        data = _records_of_scores(data)
    values = list(as_records(data, "scores"))
    if (options.gold or options.unscored) and all(isinstance(value, str) for value in values):
        return _checked([read_output_lines(values, name=name, source=name, options=options)], options)
    if not values:
        raise InputError(f"{name}: holds no scores.")
    records = [value if isinstance(value, dict) else {"score": value} for value in values]
    return _checked(read_table(records, range(1, len(records) + 1), name=name, source=name, options=options), options)


def _name_apart(systems: list[System]) -> None:
    """Rename systems that share a name. They take more and more of their paths, and at last their numbers."""
    first_names = [system.name for system in systems]
    for folders in range(_MAX_FOLDERS_IN_NAME + 1):
        for position in _positions_of_namesakes(systems):
            systems[position].name = _name_with_path(first_names[position], systems[position].source, folders)
    for position in _positions_of_namesakes(systems):
        systems[position].name = f"{first_names[position]} ({position + 1})"


def _positions_of_namesakes(systems: list[System]) -> list[int]:
    uses = Counter(system.name for system in systems)
    return [position for position, system in enumerate(systems) if uses[system.name] > 1]


def _name_with_path(name: str, source: str, folders: int) -> str:
    """Add the source's stem to a name, with so many of the folders above it."""
    path = Path(source).absolute()
    nearest_folders = path.parent.parts[-folders:] if folders else ()
    short_path = "/".join([*nearest_folders, stem_of(path)])
    return short_path if name == stem_of(path) else f"{name} ({short_path})"
