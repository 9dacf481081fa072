"""Writes files safely: a file is either the old one or the whole new one, and nothing of the user's is overwritten."""

import contextlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import msgspec

from integrity.errors import InputError

PARTIAL_SUFFIX = ".partial"
"""Ends the name of a hidden file or folder that is still being written."""

# File systems allow names of 255 bytes, and the temporary name adds a tag and the suffix to the real one.
_KEPT_NAME_BYTES = 200
_TAG_BYTES = 6
_PARTIAL_FILE = re.compile(rf"\..+\.[0-9a-f]{{{2 * _TAG_BYTES}}}{re.escape(PARTIAL_SUFFIX)}", re.DOTALL)


def as_path(value: object, keyword: str) -> Path:
    """Return an argument as a path with `~` expanded, and refuse by its keyword one that is no path."""
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{keyword}={value!r:.60} is not a path. Give a string or a Path.")
    return Path(value).expanduser()


def _partial_path(path: Path, tag: str) -> Path:
    name = os.fsencode(path.name)[:_KEPT_NAME_BYTES].decode(errors="ignore")
    return path.with_name(f".{name}.{tag}{PARTIAL_SUFFIX}")


def is_partial_file(path: Path) -> bool:
    """Tell whether a file has a name that `replacing` gives to one that is still being written."""
    return _PARTIAL_FILE.fullmatch(path.name) is not None and path.is_file()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a temporary file, which takes the place of `path` if the context ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The tag is random because machines that share the folder may have the same process ids.
    partial = _partial_path(path, os.urandom(_TAG_BYTES).hex())
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)  # The message should name the file that the user knows.
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """Make a temporary folder, which takes the place of `path` once it is whole. `path` must be absent or empty."""
    path = path.resolve()
    _remove_abandoned_folders(path)
    partial = _partial_path(path, str(os.getpid()))
    partial.mkdir(parents=True)
    # A run on another machine cannot see that this one is alive. If it tidies the folder away, this file goes too.
    witness = _partial_path(partial / "witness", os.urandom(_TAG_BYTES).hex())
    try:
        witness.touch()
        yield partial
        if not witness.exists():
            raise InputError(f"{path}: another process is writing to it. Choose another folder with -o.")
        witness.unlink()
        if path.exists():
            path.rmdir()
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _remove_abandoned_folders(path: Path) -> None:
    """Remove the temporary folders for `path` that killed runs have left behind."""
    prefix = _partial_path(path, "").name.removesuffix(PARTIAL_SUFFIX)
    name_pattern = re.compile(rf"{re.escape(prefix)}(?P<process_id>[0-9]{{1,9}}){re.escape(PARTIAL_SUFFIX)}")
    for folder in path.parent.glob(f".*{PARTIAL_SUFFIX}"):
        named = name_pattern.fullmatch(folder.name)
        if named and not _is_other_live_process(int(named["process_id"])):
            for witness in filter(is_partial_file, folder.glob(".*")):
                witness.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)


def _is_other_live_process(process_id: int) -> bool:
    """Tell whether another of this user's processes has an id. In a container, each run may get the same one."""
    if process_id == os.getpid() or sys.platform == "win32":  # There, `os.kill` would end the process.
        return False
    try:
        os.kill(process_id, 0)
    except OSError:
        return False
    return True


def check_claimable(folder: Path, kind: str, *, is_own: bool) -> None:
    """Refuse an output folder that holds something of the user's.

    `kind` names what the command writes, such as "an audit", and `is_own` says that the folder already is one.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, and {kind} is a folder. Choose another name with -o.")
    if folder.is_dir() and not is_own and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(f"{folder}: holds other files and is not {kind}. Choose a new or empty folder with -o.")


def refuse_newer(path: Path | str, format_version: int, newest_known: int) -> None:
    """Refuse a file that a later release wrote, since this one could misread or damage it."""
    if format_version > newest_known:
        raise InputError(
            f"{path}: its format_version is {format_version}, and this release reads up to {newest_known}. "
            "Upgrade eval-integrity."
        )


def write_bytes(path: Path, data: bytes | memoryview) -> None:
    """Write a whole file atomically."""
    with replacing(path) as file:
        file.write(data)


def write_json(path: Path, value: Any) -> None:
    """Write a value as indented JSON, atomically."""
    write_bytes(path, to_json(value))


def to_json(value: Any) -> bytes:
    """Encode a value as indented JSON that ends with a line break."""
    return msgspec.json.format(compact_json(value), indent=2) + b"\n"


def compact_json(value: Any) -> bytes:
    """Encode a value as one line of JSON. Paths become strings, and NaN and the infinities become null."""
    try:
        return msgspec.json.encode(value, enc_hook=os.fspath)
    except UnicodeEncodeError:
        return msgspec.json.encode(printable(msgspec.to_builtins(value, enc_hook=os.fspath)))


def printable(value: Any) -> Any:
    """Replace each lone surrogate, which no file format can hold, by one replacement character, at any depth."""
    if isinstance(value, str):
        if value.isascii():
            return value
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {printable(key): printable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [printable(inner) for inner in value]
    return value
