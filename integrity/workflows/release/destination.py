"""Says where a release goes, and refuses a place in which it would harm something."""

from pathlib import Path
from typing import NamedTuple

from integrity.errors import InputError
from integrity.records.write import refuse_overwriting

_PRIVATE_SUFFIX = "-private"


class Destination(NamedTuple):
    """The released folder, and the one beside it for what is held back."""

    public: Path
    private: Path | None


def choose_destination(output: Path, source: Path, *, holds_back: bool) -> Destination:
    named = output.resolve() if output.name in ("", "..") else output
    private = named.with_name(named.name + _PRIVATE_SUFFIX) if holds_back else None
    for folder in filter(None, (output, private)):
        refuse_overwriting(folder, source)
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: is a file, and a release is a folder. Choose another name with -o.")
        if folder.is_dir() and any(folder.iterdir()):
            raise InputError(f"{folder}: is not empty, and is never overwritten. Remove it, or choose another with -o.")
    if private and private.resolve().is_relative_to(output.resolve()):
        raise InputError(f"{private}: leads into {output}, which would publish it. Remove the link.")
    return Destination(output, private)
