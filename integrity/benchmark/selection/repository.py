"""Resolves a folder into configurations, their splits and the splits' files, without reading any record."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from integrity.benchmark.selection.configuration import Configuration
from integrity.benchmark.selection.declared import declared_configurations, read_declaration
from integrity.benchmark.selection.files import data_files
from integrity.benchmark.selection.inferred import inferred_configurations, pooled_splits, pushed_splits
from integrity.benchmark.selection.names import name_of
from integrity.errors import InputError
from integrity.formatting import count
from integrity.records.read import find_json, read_text


@dataclass
class Repository:
    """What a folder holds. It may be one data set, or have several below it."""

    configurations: list[Configuration] = field(default_factory=list)
    inner_datasets: list[str] = field(default_factory=list)
    """The names of the folders below that describe a data set of their own."""
    warnings: list[str] = field(default_factory=list)


def resolve(folder: Path) -> Repository:
    """Follow the folder's data card or the notes of `save_to_disk`, and go by the paths of the files otherwise."""
    repository = Repository()
    if described := _described_configurations(folder, repository.warnings):
        repository.configurations = described
        return repository

    files, warnings = data_files(folder)
    remaining = [file for file in _without_working_files(files) if not is_set_aside(file.relative_to(folder))]
    for inner in sorted({parent for file in remaining for parent in file.parents if folder in parent.parents}):
        is_unclaimed = any(inner in file.parents for file in remaining)
        if is_unclaimed and (described := _described_configurations(inner, repository.warnings)):
            name = (inner.parent.relative_to(folder) / name_of(inner)).as_posix()
            repository.inner_datasets.append(name)
            repository.configurations += [_within(name, configuration) for configuration in described]
            remaining = [file for file in remaining if inner not in file.parents]
            warnings = [warning for warning in warnings if not warning.startswith(f"{inner}/")]
    repository.configurations += inferred_configurations(folder, remaining)
    repository.warnings += warnings
    if not repository.configurations:
        raise InputError(f"{folder}: has files of records only in hidden folders, such as {files[0]}. Give that one.")
    return repository


def _described_configurations(folder: Path, warnings: list[str]) -> list[Configuration]:
    """Return the configurations of a folder that says itself which files it has, and none for any other folder."""
    if folder.name.startswith("datasets--") and (folder / "snapshots").is_dir():
        snapshot = resolve(_current_snapshot(folder))
        warnings += snapshot.warnings
        return snapshot.configurations
    if declaration := read_declaration(folder, warnings):
        configurations = declared_configurations(declaration, lambda inner: pooled_splits(inner, _files_in(inner)))
        reason = "its card does not name"
    elif saved := find_json(folder, "dataset_dict.json", lambda notes: isinstance(notes, dict) and "splits" in notes):
        configurations = [_saved_configuration(folder, [str(split) for split in saved["splits"]])]
        reason = "its dataset_dict.json does not name"
    elif pushed := pushed_splits(folder, _files_in(folder / "data")):
        configurations = [Configuration("", pushed)]
        reason = "are not shards in data/"
    else:
        return []
    named = {file for configuration in configurations for file in configuration.files}
    if others := [file for file in _files_in(folder) if file not in named]:
        example = others[0].relative_to(folder)
        warnings.append(f"{folder}: left out {count(len(others), 'file')} that {reason}, such as {example}.")
    return configurations


def _current_snapshot(cached: Path) -> Path:
    """Return the revision that `datasets` would load from a repository in the Hub's cache."""
    snapshots = sorted(path for path in (cached / "snapshots").iterdir() if path.is_dir())
    reference = cached / "refs" / "main"
    if reference.is_file():
        revision = read_text(reference).strip()
        snapshots = [path for path in snapshots if path.name == revision] or snapshots
    if len(snapshots) != 1:
        raise InputError(f"{cached}: has {count(len(snapshots), 'snapshot')}. Give the folder of one, in snapshots/.")
    return snapshots[0]


def _saved_configuration(folder: Path, split_names: Sequence[str]) -> Configuration:
    files = _files_in(folder)
    splits = {split: [file for file in files if file.parent == folder / split] for split in split_names}
    missing = {
        split: f"{folder}: lacks the files of its split {split!r}. Save the data set again."
        for split in split_names
        if not splits[split]
    }
    return Configuration("", splits, missing=missing)


def _files_in(folder: Path) -> list[Path]:
    with contextlib.suppress(InputError):  # It has none.
        files, _ = data_files(folder)
        return [file for file in _without_working_files(files) if not is_set_aside(file.relative_to(folder))]
    return []


def is_set_aside(path: Path) -> bool:
    """Say whether `datasets` passes a file over, as it does the copies in .ipynb_checkpoints."""
    return path.name == "config.json" or any(name.startswith((".", "__")) for name in path.parent.parts)


def _without_working_files(files: Sequence[Path]) -> list[Path]:
    """Drop the files, such as cached results of `map`, that lie in a folder of `save_to_disk` and are not its data."""
    files_by_folder = defaultdict(list)
    for file in files:
        files_by_folder[file.parent].append(file)
    kept = []
    for folder, siblings in files_by_folder.items():
        state = find_json(folder, "state.json", lambda notes: isinstance(notes, dict) and "_data_files" in notes)
        saved_names = [entry.get("filename") for entry in state.get("_data_files", ())]
        kept += [file for file in siblings if not saved_names or file.name in saved_names]
    return sorted(kept)


def _within(dataset: str, configuration: Configuration) -> Configuration:
    """Name a configuration after the inner data set that has it, and let either name choose it."""
    files = set(configuration.files)
    subsets = configuration.subsets | {name: files for name in (dataset, configuration.name) if name}
    name = f"{dataset}/{configuration.name}".rstrip("/")
    return dataclasses.replace(configuration, name=name, subsets=subsets, is_default=False)
