"""Writes one folder of a release, and reads each file of records back."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from integrity import progress
from integrity.errors import InputError
from integrity.files import write_bytes, write_json
from integrity.records.write import write_compressed
from integrity.workflows.check.gate import CONFIG_FILE_NAME
from integrity.workflows.release.card import card_of
from integrity.workflows.release.croissant import croissant_of
from integrity.workflows.release.other_files import CARD, CHECKSUMS, CROISSANT
from integrity.workflows.release.part import Part
from integrity.workflows.release.stored import TableFile
from integrity.workflows.release.stored.columnar import TEXT_FEATURE

_SAVED_DESCRIPTION = "dataset_info.json"  # `save_to_disk` writes it beside a split's Arrow files.


def write_part(part: Part, folder: Path, *, links_suffice: bool) -> None:
    """Fill an empty folder. With `links_suffice`, as in a dry run, unchanged files are linked and not copied."""
    source = part.plan.repository.folder
    with progress.tracked("Writing", len(part.selection) + len(part.copied), "file") as advance:
        for name in part.selection:
            _write_records(part, name, folder / name)
            advance(1)
        for name in part.copied:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if links_suffice:
                (folder / name).symlink_to((source / name).absolute())
            else:
                shutil.copyfile(source / name, folder / name)
            advance(1)
    _describe_saved_canaries(part, folder)
    # The card and the settings have no hash, since the authors go on to edit them.
    hashes = _hashes_of(folder, [*part.selection, *(name for name in part.copied if name != CONFIG_FILE_NAME)])
    listing = "".join(f"{digest}  {name}\n" for name, digest in hashes.items())
    write_bytes(folder / CHECKSUMS, listing.encode(errors="surrogateescape"))
    write_bytes(folder / CARD, card_of(part, folder).encode(errors="replace"))
    if not part.is_private:
        write_json(folder / CROISSANT, croissant_of(part, hashes, folder))


def _write_records(part: Part, name: str, path: Path) -> None:
    file = part.plan.files[name]
    if not file.is_rewritable:
        write_bytes(path, file.stored.path.read_bytes())
        return
    write_compressed(path, file.stored.encoded(part.entries[name]))
    is_table = isinstance(file.stored, TableFile)
    expected = [_comparable(record, is_table=is_table) for record in part.records_of(name)]
    found = [_comparable(record, is_table=is_table) for record in file.stored.read_back(path)]
    if found != expected:
        index = next((index for index, record in enumerate(expected) if found[index : index + 1] != [record]), 0)
        raise InputError(
            f"{file.stored.path}, row {part.entries[name][index].row}: its copy does not read back the same, so "
            "nothing was released. Save the file as JSON Lines or Parquet."
        )


def _comparable(record: Any, *, is_table: bool) -> str:
    """Spell a record out, so that NaN equals itself and the order of an object's keys counts."""
    if is_table:  # A table without a header does not name the canary's column, and one may lose an empty column.
        return repr([cell for cell in record.values() if cell.strip()])
    return repr(record)


def _describe_saved_canaries(part: Part, folder: Path) -> None:
    """Add the canary to the columns that `load_from_disk` expects, and remove the sizes that are outdated."""
    for parent in {(folder / name).parent for name in part.selection if part.gains_canary(name)}:
        path = parent / _SAVED_DESCRIPTION
        if path.is_file() and (parent / "state.json").is_file():
            described = json.loads(path.read_bytes())
            described.get("features", {})[part.canary.column] = TEXT_FEATURE
            described.pop("splits", None)
            write_json(path, described)


def _hashes_of(folder: Path, names: Iterable[str]) -> dict[str, str]:
    hashes = {}
    for name in sorted(names):
        with (folder / name).open("rb") as file:
            hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashes
