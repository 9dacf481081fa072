"""Reads an item's solutions: one text, the steps of one, or several whole ones."""

import re
from typing import Any

from integrity.benchmark.item import Item
from integrity.benchmark.measures import is_code, is_query, letters, long_texts
from integrity.benchmark.values import as_text, decoded, text_key

MOST_SOLUTIONS = 25
"""APPS has about 20 for a problem. CodeContests has thousands, which would outweigh the rest of any scan."""

# A solution must be more than a sentence that any page may state. Code and working are telling sooner than prose.
_SHORTEST_PROSE_LETTERS = 60
_SHORTEST_WORKING_LETTERS = 30
_SHORTEST_QUERY_LETTERS = 20  # A query names its tables. Other code as short as this stands in any program.
_SIGNS_OF_WORKING = frozenset("\n=\\[(")
# GSM8K ends a solution with "#### 18", and MATH with \boxed{18}.
_FINAL_ANSWER = re.compile(r"####\s*(.{1,80}?)\s*\Z|\\boxed\{((?:[^{}]|\{[^{}]*\}){1,80})\}(?!.*\\boxed)", re.DOTALL)


def final_answer(solution: str) -> str:
    """Return the answer that a worked solution marks as its result, or an empty string."""
    final = _FINAL_ANSWER.search(solution)
    return (final[1] or final[2]) if final else ""


def solutions_in(value: Any, *, lists_whole_ones: bool) -> list[str]:
    """Return the different solutions in a field. Single lines are the steps of one, unless `lists_whole_ones`."""
    content = decoded(value)
    if isinstance(content, list | tuple) or (isinstance(content, dict) and not text_key(content)):
        texts = long_texts(content)
        if texts and (lists_whole_ones or any("\n" in text for text in texts)):
            return list(dict.fromkeys(texts))
    return [as_text(content if lists_whole_ones else value)]


def with_solutions(item: Item, texts: list[str]) -> Item:
    """Give the item the first of these solutions that would tell of a leak by themselves."""
    telling = list(filter(_is_telling, texts))[:MOST_SOLUTIONS]
    return item._replace(solution=telling[0], further_solutions=tuple(telling[1:])) if telling else item


def _is_telling(solution: str) -> bool:
    length = letters(solution.strip())
    if length >= _SHORTEST_PROSE_LETTERS:
        return True
    if length >= _SHORTEST_WORKING_LETTERS:
        return not _SIGNS_OF_WORKING.isdisjoint(solution) or is_code(solution)
    return length >= _SHORTEST_QUERY_LETTERS and is_query(solution)
