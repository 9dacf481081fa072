"""Finds a repository's configurations, their splits and the splits' files, as Hugging Face's `datasets` does."""

import dataclasses
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from corpora_adapters.housekeeping import describes_dataset, is_housekeeping
from integrity.benchmark.selection.configuration import Configuration, refuse_files_read_in_two_ways
from integrity.benchmark.selection.declared import declared_configurations, read_declaration
from integrity.benchmark.selection.files import with_records
from integrity.benchmark.selection.inferred import inferred_configurations
from integrity.benchmark.selection.keywords import in_commonest_format, splits_by_keyword
from integrity.benchmark.selection.names import stem_of
from integrity.benchmark.selection.repository import is_set_aside, resolve
from integrity.benchmark.selection.split_names import plainly_named_split
from integrity.benchmark.selection.subsets import is_for_training, named_subset, subset_names
from integrity.errors import InputError
from integrity.formatting import unknown_name_remedy
from integrity.workflows.check.dataset.media import has_media_suffix

DEFAULT_SUBSET = "default"
_UNNAMED_SPLIT = "train"
_SPLIT_OF_A_LONE_FILE = "data"
_NOTES = re.compile(r"(readme|licen[cs]e|notice|citation|changelog|requirements|metadata)\b.*", re.IGNORECASE)
_NOTES_IN_ANY_FOLDER = re.compile(r"(croissant.*|metadata|.*baseline.*)\.json", re.IGNORECASE)
LISTS_OF_MEDIA = ("metadata.jsonl", "metadata.csv", "metadata.parquet")  # They hold the records of an image folder.
_SUFFIXES_WITHOUT_RECORDS = (".py", ".pyc", ".sh", ".ipynb", ".md", ".sha256", ".md5", ".yaml", ".yml", ".toml")


class Layout(NamedTuple):
    """The files of a repository, before any record is read."""

    configurations: list[Configuration]
    """Those that are to be checked."""
    for_training: set[str]
    """The names of the configurations that only hold training data for the others."""
    has_several: bool
    """Whether the repository has several configurations, even if only one is to be checked."""
    unread: list[Path]
    """The files that may hold records, but are in no split."""
    warnings: list[str]


def read_layout(path: Path, subsets: Sequence[str] = ()) -> Layout:
    """Follow the card's `configs`, or else go by the files' paths. A single file is the only split."""
    warnings: list[str] = []
    unread: list[Path] = []
    if not path.is_dir():
        named = splits_by_keyword(path.parent, [path], str.lower)
        configurations = [_only_configuration({next(reversed(named), _SPLIT_OF_A_LONE_FILE): [path]})]
    elif declaration := read_declaration(path, warnings, name_if_lacking=DEFAULT_SUBSET):
        configurations = declared_configurations(declaration, lambda folder: _splits_in(folder, warnings))
        unread = _left_out(path, configurations, candidates=[])
    elif (path / "dataset_dict.json").is_file():
        configurations = [
            dataclasses.replace(each, name=DEFAULT_SUBSET, is_default=True) for each in resolve(path).configurations
        ]
    else:
        configurations = [_only_configuration(_splits_in(path, warnings))]
        if not configurations[0].files and any(has_media_suffix(file.name) for file in _visible_files(path)):
            raise InputError(
                f"{path}: holds media, but no records. Beside each split's media, write a metadata.csv with the "
                "columns file_name and label."
            )
        if not configurations[0].files:
            raise InputError(f"{path}: holds no data files. Give the folder that holds the splits.")
        unread = _left_out(path, configurations, candidates=_files_of_records(path))

    chosen = _chosen(configurations, subsets, path) if subsets else configurations
    refuse_files_read_in_two_ways(chosen)
    for configuration in chosen:
        if configuration.missing:
            raise InputError(next(iter(configuration.missing.values())))
    for_training = {each.name for each in chosen if is_for_training(each, configurations)}
    return Layout(chosen, for_training, len(configurations) > 1, unread, list(dict.fromkeys(warnings)))


def _only_configuration(splits: dict[str, list[Path]]) -> Configuration:
    return Configuration(DEFAULT_SUBSET, splits, is_default=True)


def _splits_in(folder: Path, warnings: list[str]) -> dict[str, list[Path]]:
    """Find the splits of a folder for which no card lists files."""
    files = _files_of_records(folder)
    if not files:
        return {}
    splits = splits_by_keyword(folder, files)
    if not splits and (splits := splits_by_keyword(folder, files, str.lower)):
        warnings.append(
            f"{folder}: `datasets` knows the names of splits only in lower case, and would load all files as train. "
            "Rename them, or name them in the card's `configs`."
        )
    warnings += _files_loaded_twice(splits)
    splits = {split: in_commonest_format(paths) for split, paths in (splits or {_UNNAMED_SPLIT: files}).items()}
    warnings += _overruled_names(splits)
    return splits


def _files_loaded_twice(splits: dict[str, list[Path]]) -> Iterator[str]:
    for split, files in splits.items():
        ((file, times),) = Counter(files).most_common(1)
        if times > 1:
            yield (
                f"{file}: its path names the split {split} {times} times, and `datasets` loads it as often. "
                "It was checked once. Rename it, or name the splits in the card's `configs`."
            )


def _overruled_names(splits: dict[str, list[Path]]) -> Iterator[str]:
    """Warn of a file such as eval/train.jsonl, whose author hardly meant it for the split that it is in."""
    for split, files in splits.items():
        for file in files:
            if stem_of(file) in ("train", "test") and stem_of(file) != split:
                yield (
                    f"{file} is in the split {split}, since a folder's name outranks a file's for `datasets`. "
                    "If that is not meant, name the splits in the card's `configs`."
                )
                break


def _visible_files(folder: Path) -> list[Path]:
    """List the files below a folder, without the hidden ones and those of tools."""
    files = []
    for root, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(root, name) for name in names if not name.startswith(".")]
    return sorted(
        file
        for file in files
        if not (is_housekeeping(file.relative_to(folder)) or is_set_aside(file.relative_to(folder)))
        and not (describes_dataset(file) or _NOTES_IN_ANY_FOLDER.fullmatch(file.name))
    )


def _files_of_records(folder: Path) -> list[Path]:
    files = _visible_files(folder)
    folders_with_media = {parent for file in files if has_media_suffix(file.name) for parent in file.parents}
    lists_of_media = [file for file in files if file.name in LISTS_OF_MEDIA and file.parent in folders_with_media]
    others = [file for file in files if not (file.parent == folder and _NOTES.fullmatch(file.name))]
    return with_records(sorted({*others, *lists_of_media}))


def _left_out(folder: Path, configurations: Sequence[Configuration], candidates: Sequence[Path]) -> list[Path]:
    """List the candidates that are in no split, and the files of any format that are named like a split but in none."""
    named_like_splits = [
        file
        for file in _visible_files(folder)
        if file.suffix.lower() not in _SUFFIXES_WITHOUT_RECORDS
        and not has_media_suffix(file.name)
        and (splits_by_keyword(file.parent, [file], str.lower) or _is_data_in_a_splits_folder(file, folder))
    ]
    in_a_split = {file for configuration in configurations for file in configuration.files}
    return sorted({*candidates, *named_like_splits} - in_a_split)


def _is_data_in_a_splits_folder(file: Path, folder: Path) -> bool:
    is_in_split = any(map(plainly_named_split, file.relative_to(folder).parent.parts))
    return is_in_split and not _NOTES.fullmatch(file.name)


def _chosen(configurations: list[Configuration], subsets: Sequence[str], path: Path) -> list[Configuration]:
    """Return the configurations of these names. Without a card, a subject's name chooses its files, as in a scan."""
    is_declared = configurations[0].is_declared
    offered = configurations
    if not is_declared and path.is_dir():
        offered = inferred_configurations(path, configurations[0].files)
    chosen: dict[str, Configuration] = {}
    for name in subsets:
        found = named_subset(configurations, name)
        if not found and not is_declared:
            files = {file for each in named_subset(offered, name) for file in each.files}
            splits = {split: sorted(files.intersection(paths)) for split, paths in configurations[0].splits.items()}
            found = [Configuration(name, {split: paths for split, paths in splits.items() if paths})] if files else []
        if not found:
            raise InputError(f"{path}: has no subset {name!r}. {unknown_name_remedy(name, subset_names(offered))}")
        chosen |= {configuration.name: configuration for configuration in found}
    return list(chosen.values())
