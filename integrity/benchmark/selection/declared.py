"""Finds the configurations that a data card declares, and their files, as Hugging Face's `datasets` does."""

import glob
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from integrity.benchmark.selection.card import Card, as_list, parse_yaml, read_card
from integrity.benchmark.selection.configuration import Configuration
from integrity.benchmark.selection.files import with_records
from integrity.errors import InputError
from integrity.records.read import read_text
from integrity.records.stated_format import StatedFormat

_STANDALONE_METADATA = ".huggingface.yaml"
_DEFAULT_SPLIT = "train"
# A wildcard matches none of these (FILES_TO_IGNORE in `datasets`).
_IGNORED_FILES = ("README.md", "config.json", "dataset_info.json", "dataset_infos.json", "dataset_dict.json")
_MENTION_OF_FILES = re.compile(r"config_name|data_files|data_dir")
_WAY_AROUND = "or give the file with the items in place of the folder"

SplitFinder = Callable[[Path], dict[str, list[Path]]]
"""Finds the splits in a folder by the names of its files."""


class Declaration(NamedTuple):
    """The entries of a card's `configs`, and the file that has them."""

    path: Path
    entries: list[dict[str, Any]]


def read_declaration(folder: Path, warnings: list[str], name_if_lacking: str = "") -> Declaration | None:
    """Return what the folder's card says of its files, or None if it has no card or the card does not say.

    With `name_if_lacking`, a lone configuration may do without a name.
    """
    standalone = folder / _STANDALONE_METADATA
    metadata = _read_standalone(standalone) if standalone.is_file() else {}
    path = standalone
    if "configs" not in metadata:
        card = _readable_card(folder, warnings)
        path, metadata = card.path or path, card.metadata
    # Older cards list only the names of their configurations.
    entries = [entry for entry in as_list(metadata.get("configs")) if not isinstance(entry, str | int)]
    if name_if_lacking and len(entries) == 1 and isinstance(entries[0], dict) and "config_name" not in entries[0]:
        warnings.append(f"{path}: `datasets` refuses an entry of `configs` that has no `config_name`. Add one.")
        entries = [{"config_name": name_if_lacking, **entries[0]}]
    if not all(isinstance(entry, dict) and "config_name" in entry for entry in entries):
        raise InputError(f"{path}: each entry of `configs` needs a `config_name`. Mend the card, {_WAY_AROUND}.")
    return Declaration(path, entries) if entries else None


def declared_configurations(declaration: Declaration, find_splits: SplitFinder) -> list[Configuration]:
    """Return the card's configurations, also those whose files are missing, as after a download of only some."""
    configurations = [_configuration(entry, declaration.path, find_splits) for entry in declaration.entries]
    if not any(configuration.files for configuration in configurations):
        raise InputError(next(iter(configurations[0].missing.values())))
    return configurations


def splits_in(data_files: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each split and its patterns, from `data_files` in any of its forms.

    It maps splits to patterns, or lists objects with `split` and `path`, or has only patterns, which are for training.
    """
    if isinstance(data_files, dict):
        yield from data_files.items()
        return
    for split_or_pattern in as_list(data_files):
        if isinstance(split_or_pattern, dict):
            yield split_or_pattern.get("split", _DEFAULT_SPLIT), split_or_pattern.get("path")
        else:
            yield _DEFAULT_SPLIT, split_or_pattern


def stays_inside(pattern: str) -> bool:
    """Say whether a pattern can only match files in the data set's folder. A card may come from anyone."""
    return not Path(pattern).is_absolute() and ".." not in Path(pattern).parts


def _read_standalone(path: Path) -> dict[str, Any]:
    try:
        metadata = parse_yaml(read_text(path))
    except ValueError as error:
        raise InputError(f"{path}: is not YAML ({' '.join(str(error).split())}). Mend it.") from None
    return metadata if isinstance(metadata, dict) else {}


def _readable_card(folder: Path, warnings: list[str]) -> Card:
    """Read the card. One that cannot be parsed is refused if it speaks of files, and else passed over."""
    try:
        card = read_card(folder)
    except InputError as error:
        readme = folder / "README.md"
        if readme.is_file() and _MENTION_OF_FILES.search(readme.read_text(errors="replace")):
            raise
        warnings.append(f"{error} The files were chosen by their names.")
        return Card()
    head = card.text.lstrip().split("\n#")[0]
    if "configs" not in card.metadata and head.startswith(("---", "configs")) and "config_name" in head:
        raise InputError(
            f"{card.path}: its configurations must stand under `configs:`, between two lines of `---` at the top. "
            f"Mend the card, {_WAY_AROUND}."
        )
    return card


def _configuration(entry: dict[str, Any], card: Path, find_splits: SplitFinder) -> Configuration:
    name = str(entry["config_name"])
    data_dir = str(entry.get("data_dir") or "")
    data_files = entry.get("data_files")
    if isinstance(data_files, dict) and "path" in data_files:  # The dash before a single split was left out.
        data_files = [data_files]
    patterns_by_split: dict[str, list[Any]] = {}
    for split, patterns in splits_in(data_files):
        patterns_by_split.setdefault(str(split), []).extend(as_list(patterns) or [None])
    for pattern in (data_dir, *(pattern for patterns in patterns_by_split.values() for pattern in patterns)):
        if not isinstance(pattern, str):
            raise InputError(f"{card}: a split of {name!r} has no `path`. Mend its `data_files`, {_WAY_AROUND}.")
        if not stays_inside(pattern) or "://" in pattern:
            raise InputError(f"{card}: {pattern} lies outside the folder, and is not read. Mend it, {_WAY_AROUND}.")

    def no_file(pattern: PurePath | str, split: str) -> str:
        return (
            f"{card}: no benchmark file matches {pattern}, the split {split!r} of {name!r}. "
            f"Fetch the files, mend the card, {_WAY_AROUND}."
        )

    folder = card.parent / data_dir
    splits = {}
    missing = {}
    for split, patterns in patterns_by_split.items():
        matches = {pattern: _matching_files(pattern, folder) for pattern in patterns}
        splits[split] = list(dict.fromkeys(file for files in matches.values() for file in files))
        # As in `datasets`, a wildcard may match nothing if another pattern of the split matches.
        unmatched = [pattern for pattern, files in matches.items() if not files and not glob.has_magic(pattern)]
        if unmatched or not splits[split]:
            missing[split] = no_file(PurePath(data_dir, (unmatched or patterns)[0]), split)
    if not patterns_by_split:
        splits = find_splits(folder)
        if not splits:
            splits = {_DEFAULT_SPLIT: []}
            missing = {_DEFAULT_SPLIT: no_file(PurePath(data_dir, "**"), _DEFAULT_SPLIT)}
    is_default = name == "default" or bool(entry.get("default"))
    stated = _stated_format(entry)
    return Configuration(name, splits, is_declared=True, is_default=is_default, missing=missing, stated=stated)


def _stated_format(entry: dict[str, Any]) -> StatedFormat:
    """Read `sep` and `field`. A longer separator is a regular expression to pandas, of which only a tab is known."""
    separator = str(entry.get("delimiter") or entry.get("sep") or "").replace("\\t", "\t")
    is_usable = len(separator) == 1 and separator not in '"\r\n'
    key = entry.get("field")
    return StatedFormat(separator if is_usable else None, None if key is None else str(key))


def _matching_files(pattern: str, folder: Path) -> list[Path]:
    """List a pattern's files. A wildcard passes over hidden files, and folders such as __MACOSX."""
    if not glob.has_magic(pattern):
        return [folder / pattern] if (folder / pattern).is_file() else []
    written = PurePath(pattern)
    matches = (
        folder / match
        for match in map(PurePath, glob.glob(pattern, root_dir=folder, recursive=True))
        if match.name not in _IGNORED_FILES and _special_folders(match) == _special_folders(written)
    )
    return with_records(sorted(path for path in matches if path.is_file()))


def _special_folders(path: PurePath) -> int:
    return sum(name.startswith("__") for name in path.parent.parts)
