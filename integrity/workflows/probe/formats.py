"""The usual ways of writing an item down, since a model knows a text best in the form in which it saw it."""

import string
from collections.abc import Sequence
from typing import NamedTuple

from integrity.benchmark.item import Item


class Format(NamedTuple):
    """One way of writing an item."""

    is_headed: bool
    """Whether "Question:" stands before the question."""
    is_lettered: bool

    @property
    def name(self) -> str:
        return ('with "Question:"' if self.is_headed else "bare") + (", lettered" if self.is_lettered else "")

    def lead(self, item: Item) -> str:
        """Write what stands before the question."""
        return (f"{item.context}\n" if item.context else "") + ("Question: " if self.is_headed else "")

    def options(self, choices: Sequence[str]) -> str:
        """Write the lines that follow the question."""
        if self.is_lettered and len(choices) <= len(string.ascii_uppercase):
            choices = [f"{letter}. {choice}" for letter, choice in zip(string.ascii_uppercase, choices, strict=False)]
        return "".join(f"\n{choice}" for choice in choices)

    def asked(self, item: Item, choices: Sequence[str]) -> str:
        """Write the item with these choices, and without its answer."""
        return self.lead(item) + question_of(item) + self.options(choices)

    def whole(self, item: Item) -> str:
        """Write the item as it was published, with its answer."""
        is_keyed = self.is_lettered and bool(item.label)
        answer = item.label if is_keyed else item.solution or item.answer
        heading = "Answer: " if self.is_headed or is_keyed else ""
        return self.asked(item, item.choices) + (f"\n{heading}{answer}" if answer else "")


def formats_for(items: Sequence[Item]) -> list[Format]:
    """List the formats that differ for these items. The first is the commonest, and the last is the plainest."""
    letterings = (True, False) if any(item.choices for item in items) else (False,)
    return [Format(is_headed, is_lettered) for is_lettered in letterings for is_headed in (True, False)]


def question_of(item: Item) -> str:
    """Give the question without the lines at its end that list the item's options, if it has such lines."""
    lines = item.question.rstrip().split("\n")
    first = len(lines) - len(item.choices)
    if not item.choices or first < 1:
        return item.question
    lists_options = all(line.strip().endswith(choice) for line, choice in zip(lines[first:], item.choices, strict=True))
    return "\n".join(lines[:first]) if lists_options else item.question
