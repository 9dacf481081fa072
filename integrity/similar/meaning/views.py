"""The texts in which an item may appear, so that a passage is compared with its like."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from integrity.benchmark.item import Item

LONGEST_VIEW_CHARACTERS = 1500  # A longer text is known by its beginning.
_LONGEST_PREMISE_CHARACTERS = 250
_VERDICTS = ("yes", "no", "true", "false")
_LETTER = re.compile(r"[^\W\d_]")
_EMPTY_STEM = re.compile(  # such as "Which of the following statements is true?"
    r"(?:(?:which|one|of|the|these|following|statements?|is|are|not|true|false|correct|incorrect)\b\W*)+", re.IGNORECASE
)
_CODE = re.compile(
    r"^\s*(def|fn|func|function|class|public|static) .*[:{]\s*$|^\s*#include\b|^\s+return\b|\bSELECT\b.*\bFROM\b",
    re.MULTILINE,
)


class View(NamedTuple):
    """One way to write down an item. Items that are the same share their views."""

    text: str
    stem: str  # the part of the text that asks
    items: tuple[int, ...]

    @property
    def problem(self) -> int:
        """A number that the views of an item share."""
        return self.items[0]


def is_code(text: str) -> bool:
    return bool(_CODE.search(text))


def views_of(items: Sequence[Item]) -> list[View]:
    """List the distinct views of some items."""
    owners: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for number, item in enumerate(items):
        for text, stem in _texts_and_stems(item):
            if text := text.strip()[:LONGEST_VIEW_CHARACTERS]:
                owners[text][number] = stem.strip()[:LONGEST_VIEW_CHARACTERS]
    return [
        View(text, next(iter(stems.values())), tuple(stems))
        for text, stems in owners.items()
        if _is_one_problem([items[number] for number in stems])
    ]


def _texts_and_stems(item: Item) -> Iterator[tuple[str, str]]:
    question = item.question
    fits = len(item.context) + len(question) < LONGEST_VIEW_CHARACTERS
    if item.is_pair or (fits and item.context and not _has_reading_passage(item)):
        yield f"{item.context}\n{question}", question
    if item.choices and not item.is_pair:
        yield "\n".join([question, *item.choices]), question
    if _stands_alone(item):
        yield question, question
        if is_code(item.solution) or (item.solution and is_code(question)):
            yield f"{question}\n{item.solution}", question
        elif item.answer != item.solution and _LETTER.search(item.answer) and item.answer.lower() not in _VERDICTS:
            yield f"{question}\n{item.answer}", question
    for turn in item.further_prompts:
        yield turn, turn


def _stands_alone(item: Item) -> bool:
    """Tell whether a question means something without its context, unlike "Why did she do this?"."""
    if item.is_pair or (item.choices and _EMPTY_STEM.fullmatch(item.question)):
        return False
    if not item.context or len(item.question) >= len(item.context):
        return True
    return _has_reading_passage(item)


def _has_reading_passage(item: Item) -> bool:
    """Tell whether the context is a text to look the answer up in, which may stand anywhere without the problem."""
    return not item.choices and len(item.context) > _LONGEST_PREMISE_CHARACTERS


def _is_one_problem(items: Sequence[Item]) -> bool:
    """Tell copies of an item from different items that share a text, such as "Which of these is true?"."""
    problems = {(item.question, item.context, frozenset(item.choices)) for item in items}
    answers = {item.answer for item in items}
    return len(problems) == 1 or (len(problems) == 2 and len(answers) == 1)
