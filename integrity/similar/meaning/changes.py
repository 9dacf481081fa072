"""Says how a passage differs from the text that it restates: reworded, translated or rewritten."""

import functools
import re
import tomllib
from collections import Counter
from enum import StrEnum
from importlib import resources
from typing import Any

from integrity.similar.meaning.lexicon import script_of
from integrity.similar.meaning.views import is_code

_WORD = re.compile(r"[^\s\d.,;:!?¿¡()\"'’؟،।]+")
_LEAST_SHARE_OF_SCRIPT = 0.2  # Names and formulae stay in Latin letters, so another script counts from this share on.
_LEAST_SHARE_OF_KANA = 0.05  # Japanese is mostly Chinese characters.
_TELLING_WORDS = 5
_CHANCE_SHARE_OF_WORDS = 0.15  # Two languages may both have "a" or "in".
_LEAST_LEAD_IN_WORDS = 2  # over the next language


class Change(StrEnum):
    REWORDED = "reworded"
    TRANSLATED = "translated"
    REWRITTEN = "rewritten"  # of code


def change_between(original: str, passage: str) -> Change:
    if _script(original) != _script(passage):
        return Change.TRANSLATED
    if is_code(original) or is_code(passage):
        return Change.REWRITTEN
    return Change.TRANSLATED if _differ_in_language(original, passage) else Change.REWORDED


def describe_change(original: str, passage: str) -> str:
    """Name the change, with the passage's language if it is a translation and that is clear."""
    change, languages = change_between(original, passage), _likeliest_languages(passage)
    if change is Change.TRANSLATED and len(languages) == 1 and languages != _likeliest_languages(original):
        return f"{change} into {languages.pop()}"
    return str(change)


def is_english(text: str) -> bool:
    """Tell whether a text is in English, or has nothing that speaks against it."""
    return _script(text) == "LATIN" and "English" in _likeliest_languages(text)


def _differ_in_language(original: str, passage: str) -> bool:
    """Tell two texts of one script apart by their frequent words, or else by having hardly a word in common."""
    languages = _likeliest_languages(passage)
    if languages.isdisjoint(_likeliest_languages(original)):
        return True
    if len(languages) == 1:
        return False
    # A translation keeps the names, but a rewording keeps other words too.
    words, passage_words = (set(filter(str.islower, _WORD.findall(text))) for text in (original, passage))
    fewest = min(len(words), len(passage_words))
    if len(words & passage_words) > _CHANCE_SHARE_OF_WORDS * fewest:
        return False
    return fewest >= _TELLING_WORDS or _likeliest_languages(passage, 1).isdisjoint(_likeliest_languages(original, 1))


@functools.cache
def _known() -> dict[str, Any]:
    return tomllib.loads((resources.files(__package__) / "languages.toml").read_text("utf-8"))


@functools.lru_cache(64)
def _script(text: str) -> str:
    letters = Counter(script_of(character) for character in text if character.isalpha())
    total = letters.total()
    if letters["HIRAGANA"] + letters["KATAKANA"] > _LEAST_SHARE_OF_KANA * total:
        return "HIRAGANA"
    del letters["LATIN"]
    return next((name for name, count in letters.most_common(1) if count > _LEAST_SHARE_OF_SCRIPT * total), "LATIN")


def _likeliest_languages(text: str, least_lead: int = _LEAST_LEAD_IN_WORDS) -> set[str]:
    """Return the languages that a text may be in, which are all of them if nothing tells."""
    if language := _known()["scripts"].get(_script(text)):
        return {language}
    words = set(_WORD.findall(text.lower()))
    counts = {language: len(words.intersection(frequent.split())) for language, frequent in _known()["words"].items()}
    return {language for language, count in counts.items() if count > max(counts.values()) - least_lead}
