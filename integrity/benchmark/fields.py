"""Says which fields of a record hold which part of its item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Fields:
    """Dotted paths into a record. The user may name the first five, and the catalogue `further_prompts` too."""

    question: str | None = None
    answer: str | None = None
    choices: tuple[str, ...] = ()
    """Several paths are one choice each, and a single one holds them all."""
    context: str | None = None
    id: str | None = None
    subject: str | None = None
    literal: bool = False
    """Whether answers are known to be the choices' text, and not keys."""
    before_question: tuple[str, ...] = ()
    """The fields that make the prompt only together with `question`, and are written before it."""
    further_prompts: tuple[str, ...] = ()
    other_answers: tuple[str, ...] = ()
    solution: str | None = None
    """This is the same as `answer` where the answers are whole solutions."""
    unused: tuple[str, ...] = ()
    also_alone: tuple[str, ...] = ()
    """The fields whose role is a guess that could hide a leak. They are searched as unused fields too."""
    has_turns: bool = False
    """Whether `question` holds chat messages or a list of turns."""
    is_pair: bool = False
    is_reversible: bool = False
    class_names: tuple[str, ...] = ()
    """What the answers 0, 1 and so on mean, where they are classes."""
    label_sense: str = ""
    """What a label of 1 or true affirms, where its field is named like `is_sarcastic`."""
    doubts: tuple[str, ...] = ()
    """A warning for each guess that is unsure."""

    def described(self) -> dict[str, str]:
        """Word the fields of each role that has any."""
        roles = {
            "question": " + ".join(filter(None, [*self.before_question, self.question])),
            "choices": ", ".join(self.choices),
            "answer": self.answer,
            "context": self.context,
            "id": self.id,
            "further_prompts": ", ".join(self.further_prompts),
            "other_answers": ", ".join(self.other_answers),
            "solution": None if self.solution == self.answer else self.solution,
        }
        return {role: path for role, path in roles.items() if path}


def value_at(record: Any, path: str) -> Any:
    """Return the value at a dotted path, or None. A list on the way gives a list."""
    if isinstance(record, dict):
        if path in record or "." not in path:
            return record.get(path)
        key, rest = path.split(".", 1)
        return value_at(record.get(key), rest)
    if isinstance(record, list):
        key, _, rest = path.partition(".")
        if not key.isdecimal():
            return [value_at(element, path) for element in record]
        element = record[int(key)] if int(key) < len(record) else None
        return value_at(element, rest) if rest else element
    return None


def values_at(records: Sequence[dict[str, Any]], path: str | None) -> list[Any]:
    """Return each record's value at a dotted path. Without a path, all are None."""
    if not path:
        return [None] * len(records)
    if "." not in path:
        return [record.get(path) for record in records]
    return [value_at(record, path) for record in records]
