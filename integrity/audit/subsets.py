"""Writes the clean items of each benchmark, ready to evaluate on."""

import contextlib
import glob
import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from integrity.audit.manifest import AuditManifest, item_rows
from integrity.audit.verdicts import Verdict
from integrity.files import write_bytes

FOLDERS = {True: "clean", False: "clean-so-far"}
"""The folder's name, by whether the scan was complete. No script should take what is clean so far for the clean set."""

_IDS_SUFFIX = ".ids.json"
_MAX_STEM_CHARACTERS = 60  # at four bytes each, they still fit the usual limit of 255 bytes for a file's name


def remove(folder: Path, manifest: AuditManifest) -> None:
    """Remove the files that `write` made for a manifest, and their folder unless the user has put others in it."""
    for name in FOLDERS.values():
        for stem in file_stems(manifest):
            for path in _paths(folder / name, stem):
                with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                    path.unlink()
        with contextlib.suppress(OSError):
            (folder / name).rmdir()


def file_patterns(folder: Path, manifest: AuditManifest | None) -> list[str]:
    """Return a relative glob for each file that `write` makes. If the manifest is lost, the files of ids name them."""
    patterns = []
    for name in FOLDERS.values():
        if manifest:
            stems = file_stems(manifest)
        else:
            stems = [path.name.removesuffix(_IDS_SUFFIX) for path in (folder / name).glob(f"*{_IDS_SUFFIX}")]
        patterns += [glob.escape(str(path)) for stem in stems for path in _paths(Path(name), stem)]
    return patterns


def _paths(target: Path, stem: str) -> tuple[Path, Path]:
    """Return the files for one benchmark's records and for its ids."""
    return target / f"{stem}.jsonl", target / f"{stem}{_IDS_SUFFIX}"


def file_stems(manifest: AuditManifest) -> list[str]:
    """Return a safe file name for each benchmark. They differ even on a file system that ignores case."""
    stems: list[str] = []
    for benchmark in manifest.benchmarks:
        stem = re.sub(r"[^\w.-]", "_", benchmark.name)[:_MAX_STEM_CHARACTERS].lstrip(".") or "benchmark"
        if stem.lower() in map(str.lower, stems):
            stem = f"{stem}-{len(stems)}"
        stems.append(stem)
    return stems


def write(
    folder: Path, manifest: AuditManifest, ids: Sequence[str], records: Iterable[bytes], verdicts: Sequence[Verdict]
) -> None:
    """Write each benchmark's clean records and their ids. All three are in the order of items.parquet."""
    target = folder / FOLDERS[manifest.complete]
    remaining_records = iter(records)
    clean = Verdict.CLEAN
    for stem, rows in zip(file_stems(manifest), item_rows(manifest), strict=True):
        is_clean = [verdict == clean for verdict in verdicts[rows.start : rows.stop]]
        clean_records = itertools.compress(itertools.islice(remaining_records, len(rows)), is_clean)
        clean_ids = itertools.compress(ids[rows.start : rows.stop], is_clean)
        records_path, ids_path = _paths(target, stem)
        write_bytes(records_path, b"\n".join([*clean_records, b""]))
        write_bytes(ids_path, msgspec.json.encode(list(clean_ids)) + b"\n")
