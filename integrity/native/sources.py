"""Digests of the source files that matches depend on, for what is kept between runs."""

import functools
import hashlib
import unicodedata
from pathlib import Path

PACKAGE_FOLDER = Path(__file__).parent.parent

# Every package that has kernels, and every other file whose constants they may compile in, from the bottom up. Code
# depends only on its own layer and those before it, so a change in one layer leaves what is built beneath it cached.
# `spellings` decides matches too, but no kernel depends on it, so it comes last.
LAYERS = ("native", "text", "benchmark/options.py", "match", "overlap_rules", "similar", "saved_index", "spellings")


def layers_under(module: str) -> tuple[str, ...]:
    """The layers that a module can depend on. A module outside them, such as a test, may use them all."""
    for count, layer in enumerate(LAYERS, start=1):
        if f"{module}.".startswith(f"integrity.{layer}."):
            return LAYERS[:count]
    return LAYERS


def source_digest(layers: tuple[str, ...] = LAYERS) -> str:
    """A digest of the layers and of Python's Unicode tables. By default it covers all that decides a match."""
    digest = hashlib.sha256(unicodedata.unidata_version.encode())
    for layer in layers:
        digest.update(_layer_digest(layer))
    return digest.hexdigest()[:16]


def files_of(layer: str) -> list[Path]:
    """The source and data files of a layer."""
    path = PACKAGE_FOLDER / layer
    if not path.is_dir():
        return [path]
    files = [file for file in path.iterdir() if file.name != "__pycache__" and not file.name.startswith(".")]
    return [inner for file in sorted(files) for inner in files_of(f"{layer}/{file.name}")]


@functools.cache
def _layer_digest(layer: str) -> bytes:
    digest = hashlib.sha256()
    for path in files_of(layer):
        digest.update(path.name.encode() + b"\0" + path.read_bytes() + b"\0")
    return digest.digest()
