"""A folder of checkpoints: one journal for a whole run, and one for each part of an array."""

import contextlib
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from integrity.errors import InputError
from integrity.run import parts
from integrity.run.journal import Journal, Saved
from integrity.run.lock import locked
from integrity.run.parts import Part

FOLDER = "checkpoints"
_WHOLE = "journal.jsonl"
_PART = re.compile(r"part-(\d+)-of-(\d+)\.jsonl")


class Ledger:
    """Writes to its own journal. A part also reads the whole run's, and a whole run every part's."""

    def __init__(self, folder: Path, part: Part | None, is_final: Callable[[bytes], bool]) -> None:
        self._folder, self._part, self._is_final = folder, part, is_final
        self._own = Journal(folder / (f"part-{part.number}-of-{part.total}.jsonl" if part else _WHOLE))
        self._others = [] if part else sorted(own for own in folder.iterdir() if _PART.fullmatch(own.name))
        self._holders: dict[str, list[Saved]] = {}
        for saved in map(Saved, [folder / _WHOLE] if part else self._others):
            for key in saved:
                self._holders.setdefault(key, []).append(saved)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self._own, *self._holders]))

    def __contains__(self, key: str) -> bool:
        return key in self._own or key in self._holders

    def __getitem__(self, key: str) -> bytes:
        """A task that failed in one journal may have been done again in another."""
        results = [own[key] for own in (self._own, *self._holders.get(key, ())) if key in own]
        return next(filter(self._is_final, results), results[0]) if results[1:] else results[0]

    def is_done(self, key: str) -> bool:
        return key in self and self._is_final(self[key])

    def add(self, key: str, result: bytes) -> None:
        self._own.add(key, result)

    def share(self, sizes: Sequence[int]) -> list[int]:
        """The tasks that this run answers for."""
        owners = parts.owners(sizes, self._part.total) if self._part else ()
        return [task for task in range(len(sizes)) if not self._part or owners[task] == self._part.number]

    def missing(self, sizes: Sequence[int], absent: Collection[int]) -> dict[int, Part]:
        """For a merge: the part that each absent task belongs to."""
        if not absent:
            return {}
        if not self._others:
            raise InputError(f"{self._folder.parent}: no part has run into it. Run each --part I/N with this -o first.")
        newest = _PART.fullmatch(max(self._others, key=lambda path: path.stat().st_mtime).name)
        total = int(newest[2]) if newest else 1
        owners = parts.owners(sizes, total)
        return {task: Part(owners[task], total) for task in absent}

    def keep_only(self, keys: Collection[str]) -> None:
        """Gather this work in the whole run's journal, and drop all other."""
        for key in keys:
            if key in self._holders:
                self._own.add(key, self[key])
        self._own.keep_only(keys)
        for path in self._others:
            path.unlink(missing_ok=True)
            _lock_of(path).unlink(missing_ok=True)

    def close(self) -> None:
        self._own.close()


def _lock_of(journal: Path) -> Path:
    return journal.with_name(f".{journal.stem}.lock")


@contextlib.contextmanager
def open_ledger(output: Path, part: Part | None, is_final: Callable[[bytes], bool]) -> Iterator[Ledger]:
    """Parts run side by side, so each locks only its own journal."""
    folder = output / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    lock = (
        locked(folder, _lock_of(folder / f"part-{part.number}-of-{part.total}.jsonl").name) if part else locked(output)
    )
    with lock, contextlib.closing(Ledger(folder, part, is_final)) as ledger:
        yield ledger


def unfinished(missing: Collection[Part]) -> str:
    numbers, total = {part.number for part in missing}, next(iter(missing)).total
    which = (
        f"parts {parts.listed(numbers)} of {total} are" if len(numbers) > 1 else f"part {min(numbers)} of {total} is"
    )
    return f"{which} missing: not finished, or run on other files or settings"
