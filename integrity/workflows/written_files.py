"""Tells the files that this tool wrote into an audit or an index from those that the user has put beside them."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from integrity.audit import layout
from integrity.files import is_partial_file
from integrity.run.journal import KEY_PATTERN
from integrity.run.ledger import CHECKPOINTS
from integrity.saved_index.manifest import MANIFEST_FILE, SEGMENTS_FOLDER, is_index
from integrity.saved_index.runs import RUNS_FOLDER
from integrity.saved_index.segments import SegmentFile

_MAX_DEPTH = 2  # Of a file in an audit or an index, as in clean/items.jsonl.
_RUN_PATTERNS = (".lock", *(f"{CHECKPOINTS}/{pattern}" for pattern in layout.CHECKPOINT_PATTERNS))
_INDEX_PATTERNS = (
    *_RUN_PATTERNS,
    MANIFEST_FILE,
    f"{RUNS_FOLDER}/{KEY_PATTERN}-*[0-9].npy",
    *(f"{SEGMENTS_FOLDER}/{KEY_PATTERN}.{end}" for end in SegmentFile),
)


class _Contents(NamedTuple):
    """What this tool writes into one folder, and the reasons for leaving out the whole of it or one file."""

    patterns: Sequence[str]
    reason_for_folder: str
    reason_for_file: str


class WrittenFiles:
    """Recognises the files of audits and indexes. `output` is the folder of the run, which may be neither as yet."""

    def __init__(self, output: Path) -> None:
        self._output = output.resolve()
        self._contents_by_folder: dict[Path, _Contents | None] = {}

    def why_excluded(self, path: Path) -> str:
        """Say why a path is this tool's output, or return "" if it is the user's or holds anything of the user's."""
        path = Path(os.path.abspath(path))
        if path.is_dir():
            contents = self._contents(path)
            return contents.reason_for_folder if contents and _is_written(path, path, contents.patterns) else ""
        for folder in path.parents[:_MAX_DEPTH]:
            contents = self._contents(folder)
            if contents and _is_written(path, folder, contents.patterns):
                return contents.reason_for_file
        return ""

    def is_of_this_run(self, path: Path) -> bool:
        """Tell whether a path is the run's own folder, or a file that this tool wrote there."""
        return path.resolve().is_relative_to(self._output) and bool(self.why_excluded(path))

    def _contents(self, folder: Path) -> _Contents | None:
        if folder not in self._contents_by_folder:
            self._contents_by_folder[folder] = self._recognise(folder)
        return self._contents_by_folder[folder]

    def _recognise(self, folder: Path) -> _Contents | None:
        if is_index(folder):
            return _Contents(
                patterns=_INDEX_PATTERNS,
                reason_for_folder="it is an index; name it by itself to scan from it",
                reason_for_file="it is part of an index",
            )
        if layout.is_audit(folder) or folder.resolve() == self._output:
            return _Contents(
                patterns=(*_RUN_PATTERNS, *layout.file_patterns(folder)),
                reason_for_folder="it is an audit, which holds the benchmark",
                reason_for_file="it is part of an audit, which holds the benchmark",
            )
        return None


def written_into_index(index: Path, inner_folder: str) -> list[Path]:
    """List the files that this tool wrote into one of the folders inside an index."""
    paths = (index / inner_folder).glob("*")
    return [path for path in paths if _is_written(path, index, _INDEX_PATTERNS)]


def _is_written(path: Path, folder: Path, patterns: Sequence[str]) -> bool:
    """Tell whether a file in `folder` fits one of the patterns, or a folder there holds nothing else."""
    relative = path.relative_to(folder)
    depth = len(relative.parts)
    if path.is_dir():
        return depth < _MAX_DEPTH and all(_is_written(child, folder, patterns) for child in path.iterdir())
    patterns_at_depth = (pattern for pattern in patterns if len(PurePath(pattern).parts) == depth)
    return any(map(relative.match, patterns_at_depth)) or is_partial_file(path)
