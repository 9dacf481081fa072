"""Choices that a benchmark writes into the question's text, as BIG-Bench Hard does."""

import re
import string

from integrity.benchmark.item import Item

_OPTION = re.compile(r"\s*(?:\(([A-Za-z])\)|([A-Za-z])[.):]\s|[-*]\s)\s*(.+)")
_HEADING = re.compile(r"\s*(options|choices|answer choices)\s*:\s*", re.IGNORECASE)
_PROMPT = re.compile(r"\s*(answer\s*:)?\s*", re.IGNORECASE)


def with_options_apart(item: Item) -> Item:
    """The item with a closing list of options as its choices, so that they may be shuffled or left off."""
    if item.choices or item.question.count("\n") < 2:
        return item
    lines = item.question.split("\n")
    while lines and _PROMPT.fullmatch(lines[-1]):
        lines.pop()
    found: list[re.Match[str]] = []
    while lines and (option := _OPTION.fullmatch(lines[-1])):
        found.insert(0, option)
        lines.pop()
    labels = "".join(option[1] or option[2] or "" for option in found).upper()
    headed = bool(lines) and _HEADING.fullmatch(lines[-1]) is not None
    question = "\n".join(lines[:-1] if headed else lines)
    if len(found) < 2 or not question.strip() or not (headed or labels == string.ascii_uppercase[: len(found)]):
        return item
    choices = tuple(option[3].strip() for option in found)
    key = item.answer.strip().strip("().").upper()
    if len(key) == 1 and key in labels and len(labels) == len(choices):
        return item._replace(question=question, choices=choices, answer=choices[labels.index(key)], label=key)
    return item._replace(question=question, choices=choices)
