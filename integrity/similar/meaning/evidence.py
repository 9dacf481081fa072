"""What the two texts say for and against a passage being an item's own problem, and not another on its subject."""

import math
import re
from typing import NamedTuple

from integrity.benchmark.item import Item
from integrity.similar.meaning.changes import Change, change_between, is_english
from integrity.similar.meaning.numbers import numbers_in_digits, numbers_in_words
from integrity.similar.meaning.passages import sentences_of
from integrity.similar.meaning.views import View, is_code

_FEWEST_LETTERS = 8  # in bytes. A bare sum, such as "25 * 5 =", has no other wording.
_SMOOTHING_NUMBERS = 0.5  # added to a count of numbers, so that one of one says less than five of five
_SMALL_NUMBERS = frozenset(map(str, range(13)))  # Most problems have some of these, so each counts half.
_TELLING_NUMBERS = 2  # A passage that shares as many holds the problem, whether it asks or not.
_FULL_STOP = re.compile(r"\.(\s|$)")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_QUESTION = re.compile(r"\?|^(who|whom|whose|what|which|when|where|why|how|is|are|was|does|do|did|can|has)\b", re.I)
_REQUEST = re.compile(
    r"(^|[.,:]\s+)(please|name|find|identify|calculate|compute|determine|evaluate|solve|state|say|tell|explain|describe"
    r"|write|list|give|provide|specify|choose|select|complete|fill|show|prove|work out|figure out"
    r"|I (want|need|wonder))\b|:$|\.\.\.|…|__",
    re.IGNORECASE | re.MULTILINE,
)


class TextEvidence(NamedTuple):
    """What can be told without the model. Numbers play no part in code, where a rewrite often has other examples."""

    overlap: float  # the shortlist's
    is_translated: float
    lost_numbers: float  # the share of the question's that the passage lacks
    new_numbers: float  # the share of the passage's that the item has nowhere, if both are in one language
    changed_numbers: float  # in any language, the geometric mean of those two shares
    translated_numbers: float  # the logarithm of 1 + the count of those that a translation shares
    intact_numbers: float  # the count of shared numbers, if none is lost, new or changed
    shortfall: float  # the logarithm of how many times shorter than the view the passage is
    only_tells: float  # whether the item asks or leaves a gap, and a passage in its language only states something
    states_a_fact: float  # whether that is so of a single sentence, where no part of the problem can have been cut off


def can_be_reworded(view: View) -> bool:
    return len("".join(filter(str.isalpha, view.text)).encode()) >= _FEWEST_LETTERS


def is_copied(item: Item, view: View, passage: str) -> bool:
    """Tell whether a passage has the view or its context word for word. That is for the matcher to judge."""
    letters, view_letters, context_letters = _letters(passage), _letters(view.text), _letters(item.context)
    has_context = bool(context_letters) and not item.is_pair and view_letters.startswith(context_letters)
    return view_letters in letters or letters in view_letters or (has_context and context_letters in letters)


def text_evidence(item: Item, view: View, passage: str, overlap: float) -> TextEvidence:
    is_translated = change_between(view.text, passage) is Change.TRANSLATED
    is_prose = not is_code(view.text)
    lost, new, changed, shared = _compare_numbers(item, view, passage) if is_prose else (0, 0, 0, 0)
    only_tells = is_prose and not is_translated and _only_tells(view.stem, passage)
    is_one_sentence = len(sentences_of(view.stem)) == 1
    return TextEvidence(
        overlap=overlap,
        is_translated=is_translated,
        lost_numbers=lost,
        new_numbers=0 if is_translated else new,
        changed_numbers=changed,
        translated_numbers=math.log1p(shared) if is_translated else 0,
        intact_numbers=0 if lost or changed or (new and not is_translated) else shared,
        shortfall=max(0, math.log(_size(view.text) / _size(passage))),
        only_tells=only_tells,
        states_a_fact=only_tells and is_one_sentence and shared < _TELLING_NUMBERS,
    )


def _compare_numbers(item: Item, view: View, passage: str) -> tuple[float, float, float, float]:
    """Return the shares of lost, of new and of changed numbers, and the count of those that are shared."""
    posed = view.text if item.context else view.stem
    whole_item = " ; ".join(
        [item.context, item.question, *item.further_prompts, *item.choices, item.answer, item.solution]
    )
    posed_digits, passage_digits = numbers_in_digits(posed), numbers_in_digits(passage)
    posed_numbers = posed_digits | numbers_in_words(posed)
    passage_numbers = passage_digits | numbers_in_words(passage)
    item_numbers = numbers_in_digits(whole_item) | numbers_in_words(whole_item)
    new = _share_missing(passage_digits, item_numbers)
    # A number that is spelled out is easily reworded, so its loss counts only beside a new one, and the reverse.
    any_new = _share_missing(passage_numbers, item_numbers) if is_english(passage) else new
    changed = math.sqrt(max(new, any_new) * _share_missing(posed_numbers, passage_numbers))
    shared = (posed_digits & passage_numbers) | (passage_digits & posed_numbers)
    return _share_missing(posed_digits, passage_numbers), new, changed, len(shared) - len(shared & _SMALL_NUMBERS) / 2


def _share_missing(numbers: set[str], others: set[str]) -> float:
    return len(numbers - others) / (len(numbers) + _SMOOTHING_NUMBERS)


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text.casefold())


def _size(text: str) -> int:
    """Count the bytes of a text's letters and digits. Chinese says about as much in so many bytes as English does."""
    return 1 + len(_letters(text).encode())


def _only_tells(stem: str, passage: str) -> bool:
    """Tell a stated fact from a problem. That takes a list of words, so it is done only in English."""
    if not is_english(stem) or _QUESTION.search(passage) or _REQUEST.search(passage):
        return False
    leaves_a_gap = stem[-1:].isalnum()
    return bool(_QUESTION.search(stem) or (leaves_a_gap and _FULL_STOP.search(passage)))
