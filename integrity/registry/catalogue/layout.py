"""Says which files of a Hub repository hold which configuration and split, before any of those is fetched."""

import dataclasses
import re
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

from integrity.benchmark.selection.configuration import Configuration
from integrity.benchmark.selection.declared import read_declaration
from integrity.benchmark.selection.inferred import pooled_splits
from integrity.benchmark.selection.repository import resolve
from integrity.errors import InputError
from integrity.registry.catalogue.hub import Snapshot, download

_DESCRIPTIONS = ("README.md", ".huggingface.yaml")
# corpora_adapters/remote/hub_layouts.py describes the layout of the Hub's conversion to Parquet.
_CONVERTED_FILE = re.compile(r"(?P<subset>[^/]+)/(?P<partial>partial-)?(?P<split>[^/]+?)(-part\d+)?/\d{4,}\.parquet")


def configurations_of(snapshot: Snapshot, *, has_subsets: bool) -> list[Configuration]:
    """Return the configurations, with the paths that their files will have. There are none if a script makes them."""
    data_files = [file for file in snapshot.files if not file.startswith(".") and file not in _DESCRIPTIONS]
    if data_files and all(map(_CONVERTED_FILE.fullmatch, data_files)):
        return _converted_configurations(snapshot)
    has_script = f"{snapshot.repository.rpartition('/')[2]}.py" in snapshot.files
    descriptions = [name for name in _DESCRIPTIONS if name in snapshot.files]
    download(snapshot, descriptions)
    is_declared = bool(descriptions) and read_declaration(snapshot.folder, []) is not None
    if has_script and not is_declared:
        return []  # Only the script knows which of the files beside it are which split, and it is never run.
    configurations = _resolved_configurations(snapshot, descriptions)
    if is_declared or has_subsets:
        return configurations
    files = [file for configuration in configurations for file in configuration.files]
    return [Configuration("", pooled_splits(snapshot.folder, files), is_default=True)]


def _resolved_configurations(snapshot: Snapshot, descriptions: list[str]) -> list[Configuration]:
    """Resolve the repository as any folder is, in a stand-in that has the real card and empty files."""
    with tempfile.TemporaryDirectory() as temporary:
        stand_in = Path(temporary)
        for file in snapshot.files:
            (stand_in / file).parent.mkdir(parents=True, exist_ok=True)
            (stand_in / file).touch()
        for name in descriptions:
            shutil.copyfile(snapshot.folder / name, stand_in / name)
        try:
            return [_moved(each, stand_in, snapshot.folder) for each in resolve(stand_in).configurations]
        except InputError as error:
            raise InputError(str(error).replace(temporary, snapshot.repository)) from None


def _moved(configuration: Configuration, old: Path, new: Path) -> Configuration:
    moved = {file: new / file.relative_to(old) for file in configuration.files}
    return dataclasses.replace(
        configuration,
        splits={split: [moved[file] for file in files] for split, files in configuration.splits.items()},
        subsets={name: {moved[file] for file in files} for name, files in configuration.subsets.items()},
        missing={split: reason.replace(str(old), str(new)) for split, reason in configuration.missing.items()},
    )


def _converted_configurations(snapshot: Snapshot) -> list[Configuration]:
    splits: dict[str, dict[str, list[Path]]] = defaultdict(dict)
    missing: dict[str, dict[str, str]] = defaultdict(dict)
    for file in filter(None, map(_CONVERTED_FILE.fullmatch, sorted(snapshot.files))):
        subset, split = file["subset"], file["split"]
        splits[subset].setdefault(split, []).append(snapshot.folder / file[0])
        if file["partial"]:
            missing[subset][split] = (
                f"the Hub converted only the start of the split {split!r} of {snapshot.repository}. "
                "Give the path of a whole copy in place of the name."
            )
    return [
        Configuration(name, splits[name], is_declared=True, is_default=name == "default", missing=missing[name])
        for name in splits
    ]
