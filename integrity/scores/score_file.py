"""A file that is about to be read for its scores, and what its reader needs to know of the other files."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from integrity.records.read import RecordFile, read_records


@dataclass
class ScoreFile:
    """A score file, or the folder of a HELM run. It is parsed once, when its content is first asked for."""

    path: Path
    given_with: list[Path]
    """All the files that were named together with this one, or found in the same search of a folder."""
    already_read: set[Path]
    """The paths that have been read, shared by all files. A run of several files is reached through each of them."""

    @functools.cached_property
    def content(self) -> RecordFile:
        return read_records(self.path)

    @property
    def document(self) -> dict[str, Any]:
        """The file's content if that is one JSON object, and otherwise an empty one."""
        return self.content.document if isinstance(self.content.document, dict) else {}

    @property
    def first_record(self) -> dict[str, Any]:
        """The file's first record if that has named fields, and otherwise an empty one."""
        records = self.content.records
        return records[0] if records and isinstance(records[0], dict) else {}

    def claim(self, path: Path) -> bool:
        """Mark a path as read, and say whether it was still unread."""
        was_unread = path.absolute() not in self.already_read
        self.already_read.add(path.absolute())
        return was_unread
