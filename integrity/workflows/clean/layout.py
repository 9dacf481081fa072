"""Which files a cleaned copy holds, where they go, and every reason to refuse before any is written."""

import os
import posixpath
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from corpora_adapters.reader import MEMBER
from corpora_adapters.rewrite import FORMATS
from corpora_adapters.shards import Shard
from integrity.audit.folder import Audit, manifest_of
from integrity.errors import InputError


@dataclass(frozen=True)
class Placed:
    shard: Shard
    target: str  # below the output folder


def place(audit: Audit, touched: Collection[str], output: Path) -> list[Placed]:
    """`touched` names the shards that lose something."""
    if not audit.complete:
        first = manifest_of(audit).unread[0]
        raise InputError(
            f"{audit.path}: the scan is incomplete ({first.shard}: "
            f"{first.reason}), so a copy could not be called clean. Mend that, and scan again."
        )
    if index := next((own for own in manifest_of(audit).indexes if own.read_back != "all"), None):
        raise InputError(
            f"{audit.path}: the text behind the index {index.name} was not at hand. Scan the corpus itself."
        )
    rows = [row for row in audit.shards.to_pylist() if row["location"]]
    shards = [
        Shard(row["shard"], row["location"], row["size"], row["identity"], row["corpus"], row["relative"], ranged=False)
        for row in rows
    ]
    for row, shard in zip(rows, shards, strict=True):
        _check(row, shard, touched)
    # Each shard's root is the argument that led to it; the copy starts at the deepest folder above them all.
    paths = [
        Path(shard.location).as_posix() if not shard.is_remote else "/" + shard.location.split("://", 1)[1]
        for shard in shards
    ]
    roots = [
        path[: -len(shard.relative)] if path.endswith(Path(shard.relative).as_posix()) else posixpath.dirname(path)
        for path, shard in zip(paths, shards, strict=True)
    ]
    common = posixpath.commonpath(roots)
    placed = [Placed(shard, posixpath.relpath(path, common)) for shard, path in zip(shards, paths, strict=True)]
    if stray := next((entry for entry in placed if ".." in PurePosixPath(entry.target).parts), None):
        raise InputError(f"{stray.shard.name}: its name leads out of the corpus's folder. Rename it, and scan again.")
    _check_output(audit, shards, roots, output)
    return placed


def _check(row: dict[str, Any], shard: Shard, touched: Collection[str]) -> None:
    if not shard.identity:
        raise InputError(
            f"{shard.name}: cannot be read again and known to be the same. Save it as a file, and scan that."
        )
    if shard.has_changed():
        raise InputError(
            f"{shard.name}: has changed or moved since the scan. Run the scan again; it reads only what changed."
        )
    if row["format"] not in FORMATS and any(
        name == shard.name or name.startswith(shard.name + MEMBER) for name in touched
    ):
        raise InputError(
            f"{shard.name}: holds contaminated documents, and the {row['format']} format cannot be rewritten. "
            "Unpack it, or convert it to JSON Lines, and scan that."
        )


def _check_output(audit: Audit, shards: list[Shard], roots: list[str], output: Path) -> None:
    folders = {
        root
        for root, shard in zip(roots, shards, strict=True)
        if not shard.is_remote and not manifest_of(audit).corpora[shard.corpus].is_file
    }
    target = output.resolve()
    for folder in (*sorted(folders), str(audit.path)):
        if target.is_relative_to(Path(folder).resolve()):
            raise InputError(f"{output}: lies inside the input {folder}. Choose a folder outside it with -o.")
    if os.path.lexists(output) and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output}: exists and is not an empty folder. Remove it, or choose another with -o.")
