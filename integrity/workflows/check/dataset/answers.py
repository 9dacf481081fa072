"""Brings answers into forms in which they can be compared."""

import re
import unicodedata

from integrity.workflows.check.dataset.contents import Row

_BOXED = re.compile(r"\\boxed\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)\}")
_AFTER_HASH_SIGNS = re.compile(r"####[ \t]*(\S.{0,79})\Z")  # GSM8K's way
_CLOSING_NUMBER = re.compile(r"(?:answer\s*(?:is:?|:)|=)[\s*$]*(-?\d+(?:[.,/]\d+)*)[^\d\n=]{0,30}\Z", re.IGNORECASE)
_CLOSING_CHARACTERS = 200
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_GROUPED_NUMBER = re.compile(
    r"-?(?!0)\d{1,3}(?P<separator>[,. '])(?:\d{2,3}(?P=separator))*\d{3}(?P<fraction>[.,]\d+)?"
)


def comparable_answer(row: Row) -> str:
    """Even out an answer's spacing and case. A choice keeps its case, since two choices may differ in nothing else."""
    answer = row.item.answer if row.item.choices else row.item.answer.casefold()
    return " ".join(answer.split())


def final_answer(solution: str) -> str:
    """Return the result that a worked solution states at its end, or nothing."""
    ending = solution.rstrip()[-_CLOSING_CHARACTERS:]
    results = _AFTER_HASH_SIGNS.findall(ending) or _BOXED.findall(solution) or _CLOSING_NUMBER.findall(ending)
    if not results:
        return ""
    return plain_number(results[-1]) or "".join(results[-1].split()).replace(r"\dfrac", r"\frac").casefold()


def plain_number(text: str) -> str:
    """Write a number in one way, whatever its digits and separators. The result is empty for any other text.

    1,200 and 1.200 are both read as 1200, so that a translation which swaps the two signs still agrees.
    """
    text = unicodedata.normalize("NFKC", text).strip().removeprefix("$").removesuffix(".").replace("\u2212", "-")
    if grouped := _GROUPED_NUMBER.fullmatch(text):
        fraction = grouped["fraction"] or ""
        text = text.removesuffix(fraction).replace(grouped["separator"], "") + fraction
    if not _NUMBER.fullmatch(text):
        return ""
    number = "".join(str(unicodedata.digit(sign, "." if sign == "," else sign)) for sign in text)
    return number.rstrip("0").removesuffix(".") if "." in number else number
