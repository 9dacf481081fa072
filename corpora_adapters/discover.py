"""From the user's files, folders, globs and URLs to a list of shards, with everything left out accounted for."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import NamedTuple

import msgspec

from corpora_adapters.errors import InputError
from corpora_adapters.shards import STDIN, Shard, identity_of
from corpora_adapters.stream import describe

CLEAN_MANIFEST = "clean-manifest.json"
_TOOL_FOLDERS = frozenset((".git", ".hg", ".svn", "__pycache__", "__MACOSX"))
_TOOL_FILES = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|\.gitattributes|\.gitignore|_SUCCESS|\..*\.crc")
_DATASET_NOTES = frozenset(("state.json", "dataset_info.json", "dataset_infos.json", "dataset_dict.json"))
_NUMBERED = re.compile(r"(.*?)(\d{3,})-of-(\d{3,})(.*)")


class Skipped(NamedTuple):
    name: str
    corpus: int
    status: str  # "unread" makes the scan incomplete; "no_text" and "excluded" do not
    reason: str
    shard: Shard | None = None  # of a file that belongs in a copy of the corpus


@dataclass
class Listing:
    shards: list[Shard] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def is_housekeeping(path: PurePath) -> bool:
    """A file that a tool keeps beside the data."""
    in_tool_folder = not _TOOL_FOLDERS.isdisjoint(path.parts) or ".cache/huggingface" in path.as_posix()
    return in_tool_folder or path.name == CLEAN_MANIFEST or _TOOL_FILES.fullmatch(path.name) is not None


def discover(arguments: Sequence[str], exclude: Callable[[Path], str] = lambda path: "") -> Listing:
    """`exclude` gives the reason, if there is one, for which a local file or folder is no part of the corpus."""
    listing = Listing()
    walker = _Walker(listing, exclude)
    for corpus, argument in enumerate(arguments):
        before = len(listing.shards)
        if argument == STDIN:
            listing.shards.append(Shard("<stdin>", STDIN, None, "", corpus, "stdin"))
        elif "://" in argument:
            from corpora_adapters import remote

            known = {shard.location for shard in listing.shards}
            listing.shards += [shard for shard in remote.list_shards(argument, corpus) if shard.location not in known]
        else:
            walker.add(argument, corpus)
        if os.path.isdir(argument):
            listing.warnings += _gaps(listing.shards[before:])
    return listing


class _Walker:
    def __init__(self, listing: Listing, exclude: Callable[[Path], str]) -> None:
        self._listing, self._exclude = listing, exclude
        self._seen: set[tuple[int, int]] = set()  # links and overlapping arguments lead to one file twice

    def add(self, argument: str, corpus: int) -> None:
        if not argument:
            raise InputError("a corpus argument is empty. Give a file, a folder, a glob or a URL.")
        argument = os.path.expanduser(argument)
        path = Path(argument)
        if os.path.lexists(path):
            if path.is_dir() and not any(path.iterdir()):
                raise InputError(f"{argument}: the folder is empty. Give the folder that holds the corpus.")
            self._visit(path, path if path.is_dir() else path.parent, corpus, named=True)
        elif not glob.has_magic(argument):
            raise InputError(f"{argument}: no such file or folder. Check the corpus's path.")
        elif matches := sorted(glob.glob(argument, recursive=True)):
            fixed = next(at for at, part in enumerate(path.parts) if glob.has_magic(part))
            for match in matches:
                self._visit(Path(match), Path(*path.parts[:fixed]), corpus, named=False)
        else:
            raise InputError(f"{argument}: no file matches this pattern. Check it, and the folder that you are in.")

    def _visit(self, path: Path, root: Path, corpus: int, *, named: bool) -> None:
        def skip(status: str, reason: str, name: Path = path) -> None:
            self._listing.skipped.append(Skipped(str(name), corpus, status, reason))

        try:
            status = path.stat()
            if status.st_ino and (status.st_dev, status.st_ino) in self._seen:
                return
            self._seen.add((status.st_dev, status.st_ino))
            relative = path.relative_to(root)
            identity = identity_of(status)
            shard = Shard(
                str(path), os.path.abspath(path), status.st_size if identity else None, identity, corpus, str(relative)
            )
            if reason := self._exclude(path):
                skip("excluded", reason)
            elif not named and (is_housekeeping(relative) or _describes_dataset(path)):
                copied = shard if _describes_dataset(path) else None
                self._listing.skipped.append(
                    Skipped(str(path), corpus, "no_text", "it is a tool's own record, not data", copied)
                )
            elif path.is_dir():
                for missing in _missing_data_files(path):
                    skip("unread", "is listed in state.json, but is not there; fetch it again", missing)
                for child in sorted(path.iterdir()):
                    self._visit(child, root, corpus, named=False)
            elif identity or named:
                self._listing.shards.append(shard)
            else:
                skip("unread", "is not a regular file; name it on the command line to read it")
        except OSError as error:
            skip("unread", "is a link to a file that is not there; fetch it" if path.is_symlink() else describe(error))


def _describes_dataset(path: Path) -> bool:
    """The notes that Hugging Face's `save_to_disk` writes beside its Arrow files."""
    return path.name in _DATASET_NOTES and (path.name != "state.json" or (path.parent / "dataset_info.json").exists())


def _missing_data_files(folder: Path) -> Iterator[Path]:
    try:
        listed = [
            folder / entry["filename"]
            for entry in msgspec.json.decode((folder / "state.json").read_bytes())["_data_files"]
        ]
    except (OSError, ValueError, KeyError, TypeError):
        return iter(())
    return (path for path in listed if not os.path.lexists(path))


def _gaps(shards: list[Shard]) -> Iterator[str]:
    """Users scan a sample of shards on purpose, so a gap in the numbering is only a warning."""
    series: dict[tuple[str, int, str], int] = defaultdict(int)
    for shard in shards:
        if found := _NUMBERED.fullmatch(shard.name):
            series[found[1], int(found[3]), found[4]] += 1
    for (head, total, tail), count in series.items():
        if count < total:
            yield f"{head}*{tail}: only {count} of the {total} shards that the names promise are here."
