"""Writes one shard of a cleaned copy, or only works out what that would change."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

from corpora_adapters.errors import UnreadableError
from corpora_adapters.rewrite import Edits, Replacements, rewrite
from integrity.errors import InputError
from integrity.workflows.clean.changes import Action, Change, change_in
from integrity.workflows.clean.layout import Placement
from integrity.workflows.clean.leaks import LeaksByRow
from integrity.workflows.clean.tagging import Tagger

if TYPE_CHECKING:
    from integrity.workflows.clean.cutter import Cutter


@dataclass(frozen=True)
class ShardWriter:
    """Leaks are marked if it has a tagger, cut out if it has a cutter, and otherwise removed."""

    text_fields: tuple[str, ...]
    cutter: "Cutter | None"
    tagger: Tagger | None

    def write(self, placement: Placement, leaks: LeaksByRow, folder: Path) -> list[Change]:
        """Write a shard into `folder`, and return what was changed."""
        path = folder / placement.target
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as target:
            changes, is_anything_left = self._write_checked(placement, leaks, target)
        if not is_anything_left:
            path.unlink()
        return changes

    def foresee(self, placement: Placement, leaks: LeaksByRow) -> list[Change]:
        """Return what `write` would change. The shard is read only if that depends on what its documents hold."""
        if not leaks or not (self.cutter or self.tagger):
            return [change_in(placement, row, Action.REMOVED, leaks[row]) for row in sorted(leaks)]
        with open(os.devnull, "wb") as nowhere:
            changes, _ = self._write_checked(placement, leaks, nowhere)
        return changes

    def _write_checked(self, placement: Placement, leaks: LeaksByRow, target: IO[bytes]) -> tuple[list[Change], bool]:
        """Return the changes, and whether the file is to be kept."""
        shard = placement.shard
        try:
            if self.tagger:
                changes, is_anything_left = self.tagger.write(placement, leaks, target), True
            else:
                changes, is_anything_left = self._write_without_leaks(placement, leaks, target)
        except UnreadableError as error:
            raise InputError(f"{shard.name}: {error}.") from None
        if len(changes) != len(leaks) or shard.has_changed():
            raise InputError(
                f"{shard.name}: has changed since the scan. Run the scan again; it reads only what changed."
            )
        return changes, is_anything_left

    def _write_without_leaks(
        self, placement: Placement, leaks: LeaksByRow, target: IO[bytes]
    ) -> tuple[list[Change], bool]:
        changes: list[Change] = []

        def decide(row: int, strings: list[str]) -> Replacements | None:
            spans = [(match["start"], match["end"]) for match in leaks[row]]
            replacements = self.cutter.cut(strings, spans) if self.cutter else None
            changes.append(change_in(placement, row, Action.CUT if replacements else Action.REMOVED, leaks[row]))
            return replacements

        if not leaks:
            with placement.shard.open() as file:
                shutil.copyfileobj(file, target)
            return changes, True
        is_anything_left = rewrite(placement.shard, Edits(leaks, self.text_fields, decide), target)
        return changes, is_anything_left
