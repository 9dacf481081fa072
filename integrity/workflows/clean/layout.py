"""Plans a cleaned copy: which files it holds, where they go, and every reason to refuse before any is written."""

import os
import posixpath
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NoReturn

from corpora_adapters.account import MEMBER_SEPARATOR
from corpora_adapters.formats import Format
from corpora_adapters.rewrite import REWRITABLE_FORMATS, TAGGABLE_FORMATS
from corpora_adapters.shards import Shard, as_on_disk
from integrity.audit.folder import Audit, manifest_of
from integrity.audit.manifest import ReadBack
from integrity.errors import InputError


@dataclass(frozen=True)
class Placement:
    """A shard, and its place in the copy."""

    shard: Shard
    target: str  # A path below the output folder.
    format: str | None
    documents: int
    reason: str | None  # Why it has no documents, if it has none.


def plan_copy(audit: Audit, leaking_names: Collection[str], output: Path | None, *, tag: bool) -> list[Placement]:
    """Place each shard of the audit. `leaking_names` are the shards, or members of archives, that lose something.

    The copy starts at the deepest folder that lies above all the corpus arguments.
    """
    _check_audit(audit)
    rows = [row for row in audit.shards.to_pylist() if row["location"]]  # A file that was left out has none.
    shards = [_shard_of(row) for row in rows]
    writable_formats = TAGGABLE_FORMATS if tag else REWRITABLE_FORMATS
    for shard, row in zip(shards, rows, strict=True):
        _check_unchanged(shard)
        if row["format"] not in writable_formats and _leaks(shard, leaking_names):
            _refuse_format(shard, row["format"], tag=tag)
    common_root = posixpath.commonpath([root_of(shard) for shard in shards])
    placements = [
        Placement(
            shard, posixpath.relpath(_path_of(shard), common_root), row["format"], row["documents"] or 0, row["reason"]
        )
        for shard, row in zip(shards, rows, strict=True)
    ]
    names_by_target: dict[str, str] = {}
    for placement in placements:
        name = placement.shard.name
        earlier_name = names_by_target.setdefault(placement.target, name)
        if placement.shard.is_remote and earlier_name != name:  # A bucket may hold both `a//b` and `a/b`.
            raise InputError(f"{earlier_name} and {name} would have the same path in the copy. Scan each by itself.")
        if ".." in PurePosixPath(placement.target).parts:
            raise InputError(
                f"{placement.shard.name}: its name leads out of the corpus's folder. Rename it, and scan again."
            )
    if output:
        _check_output(audit, shards, output)
    return placements


def _shard_of(row: dict[str, Any]) -> Shard:
    """Make a shard from its row in shards.parquet, which spells out any bytes of its path that are not UTF-8."""
    location, relative = row["location"], row["relative"]
    if "://" not in location and not os.path.lexists(location):
        location, relative = as_on_disk(location), as_on_disk(relative)
    return Shard(
        name=row["shard"],
        location=location,
        size=row["size"],
        identity=row["identity"],
        corpus=row["corpus"],
        relative=relative,
        ranged=False,  # The audit does not record whether a server honours ranges.
    )


def _path_of(shard: Shard) -> str:
    """Return a shard's absolute path. For a URL, the host or bucket is the first folder."""
    if shard.is_remote:
        return "/" + shard.location.partition("://")[2]
    return Path(shard.location).as_posix()


def root_of(shard: Shard) -> str:
    """Return the folder of the corpus argument that led to a shard."""
    path = _path_of(shard)
    relative = Path(shard.relative).as_posix()
    return path.removesuffix(relative) if path.endswith(relative) else posixpath.dirname(path)


def _check_audit(audit: Audit) -> None:
    audit_manifest = manifest_of(audit)
    if audit_manifest.hosted:
        raise InputError(
            f"{audit.path}: {audit_manifest.hosted[0].name} is a hosted index, of which no copy can be written. "
            "Scan only the corpus's files, and clean that audit."
        )
    if not audit.complete:
        fault = audit_manifest.unread[0]
        raise InputError(
            f"{audit.path}: the scan is incomplete ({fault.shard}: {fault.reason}), "
            "so a copy could not be called clean. Mend that, and scan again."
        )
    for index in audit_manifest.indexes:
        if index.read_back != ReadBack.ALL:
            raise InputError(
                f"{audit.path}: the text behind the index {index.name} was not at hand. Scan the corpus itself."
            )


def _check_unchanged(shard: Shard) -> None:
    if not shard.identity:
        raise InputError(
            f"{shard.name}: cannot be read again and known to be the same. Save it as a file, and scan that."
        )
    if not shard.has_changed():
        return
    if os.path.exists(shard.location):
        raise InputError(f"{shard.name}: has changed since the scan. Run the scan again; it reads only what changed.")
    raise InputError(
        f"{shard.name}: was moved or removed since the scan, which read it at {shard.location}. "
        "Put it back, or scan the corpus where it is; the review's decisions will hold."
    )


def _leaks(shard: Shard, leaking_names: Collection[str]) -> bool:
    return any(name == shard.name or name.startswith(shard.name + MEMBER_SEPARATOR) for name in leaking_names)


def _refuse_format(shard: Shard, shard_format: str | None, *, tag: bool) -> NoReturn:
    if shard_format == Format.TOKEN_IDS:
        raise InputError(
            f"{shard.name}: holds contaminated documents, and a flat file of token ids cannot be rewritten. "
            "Clean the text that it was made from, and tokenise that again."
        )
    if tag and shard_format in REWRITABLE_FORMATS:
        raise InputError(
            f"{shard.name}: holds a contaminated document, and the {shard_format} format has no fields for a tag. "
            "Leave out --tag to remove it, or convert the file to JSON Lines and scan that."
        )
    raise InputError(
        f"{shard.name}: holds contaminated documents, and the {shard_format} format cannot be rewritten. "
        "Unpack it, or convert it to JSON Lines, and scan that."
    )


def _check_output(audit: Audit, shards: list[Shard], output: Path) -> None:
    corpora = manifest_of(audit).corpora
    corpus_folders = {root_of(shard) for shard in shards if not shard.is_remote and not corpora[shard.corpus].is_file}
    for folder in (*sorted(corpus_folders), str(audit.path)):
        if output.resolve().is_relative_to(Path(folder).resolve()):
            raise InputError(f"{output}: lies inside the input {folder}. Choose a folder outside it with -o.")
    if os.path.lexists(output) and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output}: exists and is not an empty folder. Remove it, or choose another with -o.")
