"""Atomic writes: a file is either the old one or the whole new one."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import msgspec

from integrity.errors import InputError

PARTIAL = ".partial"


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:200]}.{os.urandom(6).hex()}{PARTIAL}")  # machines may share the folder
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """A folder that takes the place of `path`, which is absent or empty, once it is whole."""
    path = path.resolve()
    partial = path.with_name(f".{path.name[:200]}.{os.getpid()}{PARTIAL}")
    partial.mkdir(parents=True)
    try:
        yield partial
        if path.exists():
            path.rmdir()
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def check_claimable(folder: Path, what: str, *, is_own: bool) -> None:
    """A command writes only into its own kind of folder or an empty one, so nothing of the user's is overwritten."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, and {what} is a folder. Choose another name with -o.")
    if folder.is_dir() and not is_own and any(entry.name[0] != "." for entry in folder.iterdir()):
        raise InputError(f"{folder}: holds other files and is not {what}. Choose a new or empty folder with -o.")


def refuse_newer(path: Path | str, found: int, newest: int) -> None:
    if found > newest:
        raise InputError(
            f"{path}: its format_version is {found}, and this release reads up to {newest}. Upgrade eval-integrity."
        )


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def compact_json(value: Any) -> bytes:
    """With null in place of NaN and the infinities."""
    try:
        return msgspec.json.encode(value, enc_hook=os.fspath)
    except UnicodeEncodeError:
        return msgspec.json.encode(printable(msgspec.to_builtins(value, enc_hook=os.fspath)))


def to_json(value: Any) -> bytes:
    return msgspec.json.format(compact_json(value), indent=2) + b"\n"


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, to_json(value))


def printable(value: Any) -> Any:
    """The value with each lone surrogate, which no file format can hold, as one replacement character."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {printable(key): printable(inner) for key, inner in value.items()}
    return [printable(inner) for inner in value] if isinstance(value, list | tuple) else value
