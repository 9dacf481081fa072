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
    """Writes to its own journal, and reads all others but those of the parts that run beside it."""

    def __init__(self, folder: Path, part: Part | None, is_final: Callable[[bytes], bool]) -> None:
        self._folder, self._part, self._is_final = folder, part, is_final
        self._own = Journal(folder / (f"part-{part.number}-of-{part.total}.jsonl" if part else _WHOLE))
        self._others = {own: other for own, other in _journals(folder) if not part or other.total != part.total}
        self._holders: dict[str, list[Saved]] = {}
        for saved in map(Saved, [folder / _WHOLE] * bool(part) + list(self._others)):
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
            raise no_parts(self._folder.parent)
        total = self._others[max(self._others, key=lambda path: path.stat().st_mtime)].total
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


def _journals(folder: Path) -> list[tuple[Path, Part]]:
    named = ((path, _PART.fullmatch(path.name)) for path in sorted(folder.iterdir()))
    return [(path, Part(int(found[1]), int(found[2]))) for path, found in named if found]


def _lock_of(journal: Path) -> Path:
    return journal.with_name(f".{journal.stem}.lock")


@contextlib.contextmanager
def open_ledger(
    output: Path, part: Part | None, is_final: Callable[[bytes], bool], *, beside_parts: bool = False
) -> Iterator[Ledger]:
    """Parts run side by side, so each locks only its own journal. A whole run is refused while one is running."""
    folder = output / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    for journal, _ in () if part or beside_parts else _journals(folder):
        with locked(folder, _lock_of(journal).name):
            pass
    lock = (
        locked(folder, _lock_of(folder / f"part-{part.number}-of-{part.total}.jsonl").name) if part else locked(output)
    )
    with lock, contextlib.closing(Ledger(folder, part, is_final)) as ledger:
        yield ledger


def no_parts(output: Path) -> InputError:
    return InputError(f"{output}: no part has run into it. Run each --part I/N with this -o first.")


def unfinished(missing: Collection[Part]) -> str:
    numbers, total = {part.number for part in missing}, next(iter(missing)).total
    which = (
        f"parts {parts.listed(numbers)} of {total} are" if len(numbers) > 1 else f"part {min(numbers)} of {total} is"
    )
    return f"{which} missing (not finished, or run on other files or settings)"
