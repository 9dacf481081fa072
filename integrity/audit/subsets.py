"""The clean items of each benchmark, ready to evaluate on."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec

from integrity.audit.manifest import Manifest
from integrity.audit.verdicts import CLEAN
from integrity.files import write_bytes

# After an incomplete scan the folder has another name, so that no script takes it for the clean set.
FOLDERS = {True: "clean", False: "clean-so-far"}


def remove(folder: Path) -> None:
    for name in FOLDERS.values():
        shutil.rmtree(folder / name, ignore_errors=True)


def file_stems(manifest: Manifest) -> list[str]:
    stems: list[str] = []
    for entry in manifest.benchmarks:
        stem = re.sub(r"[^\w.-]", "_", entry.name)[:60].lstrip(".") or "benchmark"
        stems.append(f"{stem}-{len(stems)}" if stem.lower() in map(str.lower, stems) else stem)
    return stems


def write(
    folder: Path, manifest: Manifest, ids: Sequence[str], records: Sequence[bytes], verdicts: Sequence[str]
) -> None:
    first = 0
    for entry, stem in zip(manifest.benchmarks, file_stems(manifest), strict=True):
        clean = [at for at in range(first, first + entry.items) if verdicts[at] == CLEAN]
        target = folder / FOLDERS[manifest.complete]
        write_bytes(target / f"{stem}.jsonl", b"".join(records[at] + b"\n" for at in clean))
        write_bytes(target / f"{stem}.ids.json", msgspec.json.encode([ids[at] for at in clean]) + b"\n")
        first += entry.items
