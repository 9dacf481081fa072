"""Cuts an item into a prompt and the rest, and measures how much of the rest a continuation has word for word.

Only the question and the options count. A model may get an answer or a solution right by skill.
"""

import difflib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from integrity.audit.probed import Recitation
from integrity.benchmark.item import Item
from integrity.workflows.probe.formats import Format, question_of
from integrity.workflows.probe.words import UNSPACED, WORD

RECITED_WORDS = 8
"""The words in a row that make a recitation."""

_FEWEST_PROMPT_WORDS = 8
_MOST_EXPECTED_WORDS = 32
_FEWEST_WORDS_ON_TRACK = 2
_PHRASE_WORDS = 3
_FEWEST_ITEMS_OF_TEMPLATE = 3  # A phrase that so many items have is part of a template.
_WEIGHT_OF_UNSPACED_CHARACTER = 0.5  # in words

Phrase = tuple[str, ...]


class Cue(NamedTuple):
    """The start of an item in one format, and what follows it."""

    item_id: str
    prompt: str
    expected: str
    weights: list[float]
    """What each expected word counts for. One that the prompt or a template gives away counts for nothing."""

    @property
    def can_be_recited(self) -> bool:
        return sum(self.weights) >= RECITED_WORDS

    def is_cut_short(self, continuation: str) -> bool:
        """Say whether the continuation ends in a stretch of the item that more tokens could make a recitation."""
        if self.answered(continuation).recited:
            return False
        # The tokens may run out within the second word, and even within a letter.
        if WORD.search(continuation) and self.expected.startswith(continuation.rstrip("\N{REPLACEMENT CHARACTER}")):
            return True
        whole_words = len(WORD.findall(continuation)) - 1  # The last may be cut in two.
        return any(
            block.size >= _FEWEST_WORDS_ON_TRACK
            and block.a + block.size >= whole_words
            and sum(self.weights[block.b :]) >= RECITED_WORDS
            for block in self._stretches(continuation)
        )

    def _stretches(self, continuation: str) -> list[difflib.Match]:
        """Find the runs of words that the continuation (`a`) shares with what is expected (`b`)."""
        written, expected = _folded_words(continuation), _folded_words(self.expected)
        return difflib.SequenceMatcher(a=written, b=expected, autojunk=False).get_matching_blocks()

    def answered(self, continuation: str) -> Recitation:
        """Find the stretch of the continuation that has the most of the expected words."""
        words = list(WORD.finditer(continuation))
        weight, size, first = max(
            (sum(self.weights[block.b : block.b + block.size]), block.size, block.a)
            for block in self._stretches(continuation)
        )
        return Recitation(
            id=self.item_id,
            prompt=self.prompt,
            expected=self.expected,
            continuation=continuation,
            start=words[first].start() if size else 0,
            end=words[first + size - 1].end() if size else 0,
            words=int(weight),
            recited=weight >= RECITED_WORDS,
        )


def template_phrases(items: Sequence[Item]) -> set[Phrase]:
    """Find the phrases that several items share, which a model may know from other items of the kind."""
    texts = (" ".join([question_of(item), *item.choices]) for item in items)
    items_with = Counter(phrase for text in texts for phrase in set(_phrases(_folded_words(text))))
    return {phrase for phrase, times in items_with.items() if times >= _FEWEST_ITEMS_OF_TEMPLATE}


def cue_of(item: Item, way: Format, template: set[Phrase]) -> Cue:
    """Cut the question in the middle, or later if it is long, since its start is the likelier to be a quotation."""
    question = question_of(item)
    words = list(WORD.finditer(question))
    given = max(_FEWEST_PROMPT_WORDS, len(words) // 2, len(words) - _MOST_EXPECTED_WORDS)
    cut = words[given - 1].end() if given < len(words) else len(question)
    prompt = way.lead(item) + question[:cut]
    expected = question[cut:] + way.options(item.choices)
    expected_words = list(WORD.finditer(expected))
    if len(expected_words) > _MOST_EXPECTED_WORDS:
        expected = expected[: expected_words[_MOST_EXPECTED_WORDS - 1].end()]

    read = _folded_words(prompt)
    known = set(_phrases(read))
    weights = []
    for word in _folded_words(expected):
        read.append(word)
        phrase = tuple(read[-_PHRASE_WORDS:])
        is_given_away = phrase in known or phrase in template
        weights.append(0.0 if is_given_away else _weight_of(word))
        known.add(phrase)
    return Cue(item.id, prompt, expected, weights)


def _weight_of(word: str) -> float:
    if UNSPACED.match(word):
        return _WEIGHT_OF_UNSPACED_CHARACTER
    return 1.0 if len(word) > 1 else 0.0  # An option's letter, or a digit, is easily guessed.


def _folded_words(text: str) -> list[str]:
    """Fold each word apart, since folding a whole text can change where its words end."""
    return [word.casefold() for word in WORD.findall(text)]


def _phrases(words: Sequence[str]) -> list[Phrase]:
    return [tuple(words[first : first + _PHRASE_WORDS]) for first in range(len(words) - _PHRASE_WORDS + 1)]
