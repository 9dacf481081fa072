"""Saves every answer of a language model as it arrives, so that an interrupted or repeated run asks only for the rest.

The answers are in one SQLite file, each under a hash of the model's identity and the request.
"""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from integrity import progress
from integrity.errors import InputError
from integrity.files import printable
from integrity.models.language.interface import LanguageModel, TokenScores
from integrity.native import cache
from integrity.run.journal import key_of

_Request = TypeVar("_Request")

_LOCK_WAIT_SECONDS = 60  # for another run that is writing


def default_path() -> Path:
    return cache.root() / "model-calls.sqlite"


class SavedModel:
    """A model whose answers are saved. Each method gives them in the order of the requests, and shows its progress.

    `action` names the step in the display of progress.
    """

    def __init__(self, model: LanguageModel, path: Path | None = None) -> None:
        self.name = model.name
        self.identity = model.identity
        self.weights = model.weights
        self.place = model.place
        self.warnings = model.warnings
        self.can_score = model.can_score
        self.calls_made = 0
        self.calls_reused = 0
        self._model = model
        self._path = path or default_path()

    def score(self, groups: Sequence[Sequence[str]], action: str = "Scoring") -> list[list[float]]:
        requests = [tuple(printable(group)) for group in groups]
        return self._answers("score", requests, self._model.score, list[float], action)

    def describe(self, texts: Sequence[str], action: str = "Scoring") -> list[TokenScores]:
        return self._answers("describe", printable(texts), self._model.describe, TokenScores, action)

    def generate(self, prompts: Sequence[str], most_tokens: int, action: str = "Generating") -> list[str | None]:
        def ask(unanswered: Sequence[str]) -> Iterator[tuple[int, str | None]]:
            return self._model.generate(unanswered, most_tokens)

        return self._answers(f"generate {most_tokens}", printable(prompts), ask, str | None, action)

    def _answers(
        self,
        kind: str,
        requests: Sequence[_Request],
        ask: Callable[[Sequence[_Request]], Iterator[tuple[int, Any]]],
        answer_type: Any,
        action: str,
    ) -> list[Any]:
        keys = [key_of(self.identity, kind, request) for request in requests]
        request_by_key = dict(zip(keys, requests, strict=True))
        answers = {}
        with self._database() as database:
            for key in request_by_key:
                if row := database.execute("SELECT answer FROM calls WHERE key = ?", (key,)).fetchone():
                    answers[key] = msgspec.msgpack.decode(row[0], type=answer_type)
            self.calls_reused += len(answers)
            if unanswered := [key for key in request_by_key if key not in answers]:
                with progress.tracked(action, len(unanswered), "call") as advance:
                    for position, answer in ask([request_by_key[key] for key in unanswered]):
                        key = unanswered[position]
                        answers[key] = answer
                        encoded = msgspec.msgpack.encode(answer)
                        database.execute("INSERT OR REPLACE INTO calls VALUES (?, ?)", (key, encoded))
                        self.calls_made += 1
                        advance(1)
        return [answers[key] for key in keys]

    @contextlib.contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Open the file, so that each statement is committed at once."""
        try:
            connection = sqlite3.connect(self._path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
            with contextlib.closing(connection) as database:
                database.execute("PRAGMA synchronous = OFF")  # Waiting for the disk would take longer than a call.
                database.execute("CREATE TABLE IF NOT EXISTS calls (key TEXT PRIMARY KEY, answer BLOB NOT NULL)")
                yield database
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise InputError(
                f"{self._path}: the saved model calls cannot be used ({error}). "
                "Make room on the disk, or delete the file."
            ) from None
