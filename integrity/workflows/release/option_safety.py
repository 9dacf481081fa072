"""Says why an item's options must stay in their order. Finding too many such items only costs a shuffle."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from integrity.benchmark.item import Item
from integrity.benchmark.values import decoded, strings_in
from integrity.workflows.perturb.cross_references import refuse_cross_references
from integrity.workflows.perturb.unsafe import UnsafeError

_LONE_CAPITAL = re.compile(r"(?<![A-Za-z0-9'’_°-])([A-Z])(?![A-Za-z0-9'’_-])")
_ENGLISH_WORD = re.compile(r"(A|I) (?!(is|was|and|or|as|because|since|has|does|can|cannot|would|must)\b)[a-z0-9]")
_PLACE_IN_WORDS = re.compile(
    r"\b(options?|choices?|alternatives?)\W{0,3}([a-j]|\d{1,2})\b"
    r"|\banswer\W{0,3}(is\W{0,3})?([b-j]\b|a\W*$)|\([a-j]\)"
    r"|\b(first|second|third|fourth|fifth|last|1st|2nd|3rd|4th) (two |three )?(options?|choices?|answers?|one)\b"
    r"|选项\s*\d|第[一二三四五]个?选?项",
    re.IGNORECASE,
)
_PLACE_IN_QUESTION = re.compile(r"\b(first|second|third|fourth|last) (two |three )?(options?|choices?)\b", re.I)
_ANSWER_BY_NUMBER = re.compile(r"\banswer\W{0,3}(is\W{0,3})?\d{1,2}\b", re.IGNORECASE)
_COLUMN_OF_ONE_OPTION = re.compile(r"(?P<stem>.+?)[_ .-]?(?P<label>[A-Ja-j0-9])")
_LONGEST_PLACE_CHARACTERS = 3  # as in "(B)"
_LEAST_USES_OF_A_CLOSING_OPTION = 3
_LEAST_SHARE_STANDING_LAST = 0.8


def closing_options(items: Iterable[Item]) -> set[str]:
    """Find the options that stand last in item after item, as "none of the above" does in any language."""
    distinct = {tuple(choice.strip() for choice in item.choices) for item in items}
    uses = Counter(choice for choices in distinct for choice in choices)
    return {
        choice
        for choice, times_last in Counter(choices[-1] for choices in distinct).items()
        if times_last >= max(_LEAST_USES_OF_A_CLOSING_OPTION, _LEAST_SHARE_STANDING_LAST * uses[choice])
        and any(map(str.isalpha, choice))
        and not any(map(str.isdigit, choice))  # The greatest of several amounts stands last too.
    }


def refuse_unsafe_item(item: Item, others: dict[str, Any], *, has_numbered_key: bool) -> None:
    """Raise `UnsafeError` unless the options can move. `others` has the columns that would not move with them."""
    if not item.label:
        raise UnsafeError("its answer is withheld, or is none of its options")
    if item.other_answers and not set(item.other_answers).isdisjoint(set(item.choices) - {item.answer}):
        raise UnsafeError("several of its options are right")
    if len({choice.strip() for choice in item.choices}) < len(item.choices):
        raise UnsafeError("two of its options are the same")
    try:
        refuse_cross_references(item)
    except UnsafeError:
        raise UnsafeError("an option or the question may refer to an option by its place") from None
    letters = string.ascii_uppercase[: len(item.choices)]
    if _PLACE_IN_QUESTION.search(item.question) or _are_letters(item.choices, letters):
        raise UnsafeError("an option or the question may refer to an option by its place")
    if any(_lists_options(text, item, letters) for text in (item.question, item.context)):
        raise UnsafeError("its question lists the options too")
    if stem := _stem_of_columns_by_option(list(others), len(item.choices)):
        raise UnsafeError(f"the columns {stem!r} have an entry for each option")
    for name, value in others.items():
        if _has_entry_for_each_option(decoded(value), item, letters):
            raise UnsafeError(f"{name!r} has an entry for each option")
        if any(_names_a_place(text, letters, has_numbered_key=has_numbered_key) for text in strings_in(value)):
            raise UnsafeError(f"{name!r} may name an option by its place")


def _are_letters(choices: Sequence[str], letters: str) -> bool:
    """Say whether the options only point to others that stand elsewhere, as in a figure."""
    pointers = [choice.strip("(). ").upper() for choice in choices if len(choice) <= _LONGEST_PLACE_CHARACTERS]
    return sorted(pointers) == list(letters)


def _lists_options(text: str, item: Item, letters: str) -> bool:
    if not all(choice.strip() in text for choice in item.choices):
        return False
    labelled = (
        rf"\b({letter}|{number})\W{{1,4}}{re.escape(choice.strip())}"
        for number, (letter, choice) in enumerate(zip(letters, item.choices, strict=False), 1)
    )
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in labelled)


def _stem_of_columns_by_option(names: Sequence[str], option_count: int) -> str:
    """Find columns such as why_a, why_b, why_c and why_d."""
    labels_by_stem: dict[str, set[str]] = {}
    for name in names:
        if parts := _COLUMN_OF_ONE_OPTION.fullmatch(name):
            labels_by_stem.setdefault(parts["stem"], set()).add(parts["label"].upper())
    series = [set(labels[:option_count]) for labels in (string.ascii_uppercase, string.digits, string.digits[1:])]
    return next((stem for stem, labels in labels_by_stem.items() if any(each <= labels for each in series)), "")


def _has_entry_for_each_option(value: Any, item: Item, letters: str) -> bool:
    for inner in _values_within(value):
        if isinstance(inner, list) and len(inner) == len(item.choices):
            return True
        if isinstance(inner, dict) and set(letters) <= {str(key).upper() for key in inner}:
            return True
    return False


def _values_within(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, dict):
        for inner in value.values():
            yield from _values_within(inner)


def _names_a_place(text: str, letters: str, *, has_numbered_key: bool) -> bool:
    if _PLACE_IN_WORDS.search(text) or (has_numbered_key and _ANSWER_BY_NUMBER.search(text)):
        return True
    capitals = _LONE_CAPITAL.finditer(text)
    return any(capital[1] in letters and not _ENGLISH_WORD.match(text, capital.start()) for capital in capitals)
