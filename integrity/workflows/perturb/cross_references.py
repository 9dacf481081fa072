"""Finds the items whose meaning depends on the order of their choices, as "all of the above" does.

The patterns lean towards finding too much, since that only costs a twin, while a miss gives one with a wrong answer.
"""

import re
import tomllib
import unicodedata
from pathlib import Path

from integrity.benchmark.item import Item
from integrity.workflows.perturb.unsafe import UnsafeError

# "and", "or" and their like, in several languages, between two labels.
_JOINER = r"\s*(?:,|and|or|nor|&|/|\+|but not|und|oder|et|ou|y|o|e|и|или|和|与|及|或|、|，)\s*(?:(?:and|or)\s+)?"
_LONE_LETTER = r"(?<![A-Za-z0-9'’])\(?[A-Ja-j]\)?(?![A-Za-z0-9'’])"

_REFERENCE_IN_WORDS = re.compile(
    r"\b(above|below|foregoing|preceding|aforementioned|former|latter|of these)\b"
    # "none of the others", "both statements"
    r"|\b(all|none|both|neither|either|any|each|one|two|three|some) (of )?(the )?"
    r"(these|those|them|this|other|others|previous|following|listed|options?|answers?|choices?|statements?)\b"
    # "Neither", "Both are true"
    r"|^\W*(all|none|both|neither|either|other)\b\W*((are|is) \w+\W*)?$"
    # "option (b)", "the second answer", "the first two"
    r"|\b(options?|choices?|answers?|alternatives?) \(?[a-j\d]\b"
    r"|\b(first|second|third|fourth|last) (two |three )?(options?|choices?|answers?)\b"
    r"|\b(first|last|other) (two|three)\W*$"
    # "All" and "none" in French, German, Spanish, Italian and Russian, and the same phrases in Chinese
    r"|^\W*(aucune?|toutes|tous|keine?|alle|ningun[ao]|todas|nessuna|tutte|все|ни)\b"
    r"|以上|上述|前[两二三]|都[是不对正]|[均皆][是不对正可]|[两二三]者",
    re.IGNORECASE,
)
_WORDS = tomllib.loads((Path(__file__).parents[2] / "data" / "place_references.toml").read_text("utf-8"))
_REFERENCE_IN_OTHER_LANGUAGES = re.compile(
    rf"(?<!\w)({'|'.join(_WORDS['anywhere'])})|{'|'.join(_WORDS['unspaced'])}|^\W*({'|'.join(_WORDS['first'])})(?!\w)",
    re.IGNORECASE,
)
# Two labels with at most two short words between them, in any language and in three alphabets: "A als auch B".
_LABEL = r"(?<![A-Za-zА-яΑ-ω0-9'’°-])[A-EА-ДΑ-Δ](?![A-Za-zА-яΑ-ω0-9'’-])"
_TWO_LABELS = re.compile(rf"{_LABEL}\)?\s*(?:[^\W\d]{{1,5}}\s*){{1,2}}\(?{_LABEL}")
_REFERENCE_BY_LETTER = re.compile(
    rf"{_LONE_LETTER}{_JOINER}{_LONE_LETTER}"  # "a or c"
    r"|\([A-Ea-e]\)"  # "(A)"
    r"|\b[A-E] (?:only|(?:and|or) [A-E])\b"  # "B only"
    r"|\b(?i:only|both|as|except) [A-E]\b"  # "same as C"
    r"|^[A-E]{2,4}\W*$"  # "ABD"
)
_REFERENCE_BY_NUMBER = re.compile(  # "1 and 2", "both I and III"
    rf"^\W*(?:(?i:both|only|neither|either) )?\(?([1-4]|I{{1,3}}|i{{1,3}})\)?{_JOINER}\(?([2-5]|II|III|IV|ii|iii|iv)\b"
)
_REFERENCE_IN_QUESTION = re.compile(r"\b(options?|choices?|answers?) \(?[A-E]\b|选项\s*[A-E]")


def refuse_cross_references(item: Item) -> None:
    """Raise UnsafeError if a choice or the question may refer to a choice by its place."""
    if any(_may_refer_to_others(choice, item.question) for choice in item.choices):
        raise UnsafeError("a choice may refer to other choices")
    if _REFERENCE_IN_QUESTION.search(item.question):
        raise UnsafeError("the question refers to a choice by its label")


def _may_refer_to_others(choice: str, question: str) -> bool:
    if _REFERENCE_IN_WORDS.search(choice) or _REFERENCE_BY_LETTER.search(choice):
        return True
    composed = unicodedata.normalize("NFKC", choice)
    if _REFERENCE_IN_OTHER_LANGUAGES.search(composed) or _TWO_LABELS.search(composed):
        return True
    numbers = _REFERENCE_BY_NUMBER.match(choice)
    if numbers is None:
        return False
    # "I and II" is safe when the question itself lists statements under those numbers.
    return not all(re.search(rf"(?<!\w){number}[.):]", question) for number in numbers.groups())
