"""Scores how closely a passage says what a question says, by their embeddings and the numbers that they share."""

import re
from collections.abc import Sequence

from integrity.benchmark.item import Item
from integrity.models.embedding import Embedder
from integrity.progress import tracked

PASSAGES_PER_QUESTION = 5  # how many of the shortlist's best passages are embedded

_SELF_CONTAINED_CHARACTERS = 80  # a shorter question, such as "Which of these is true?", means little by itself
_LOST_NUMBERS_PENALTY = 0.2  # taken off the cosine when a passage has none of the question's numbers

_NUMBER_OR_WORD = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|[a-z]+")
_TWO_TO_NINETEEN = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED_NUMBERS = {
    **dict(zip(_TWO_TO_NINETEEN.split(), range(2, 20), strict=True)),
    **dict(zip(_TENS.split(), range(20, 100, 10), strict=True)),
}


def compared_text(item: Item) -> str:
    """The text of an item that passages are compared with: its question, and also its choices if that is short.

    Of a conversation that is the first turn, since a later one means little by itself. Of a pair, it is both texts.
    """
    if item.is_pair:
        return f"{item.context} {item.question}"
    if len(item.question) >= _SELF_CONTAINED_CHARACTERS:
        return item.question
    return " ".join([item.question, *item.choices])


def similarities(model: str, shortlists: Sequence[tuple[str, Sequence[str]]]) -> list[list[float]]:
    """For each pair of a question and its passages, the similarity of each passage to the question."""
    distinct_texts = list(dict.fromkeys(text for question, passages in shortlists for text in (question, *passages)))
    if not distinct_texts:
        return []
    with tracked("Comparing meanings", sum(map(len, distinct_texts))) as advance:
        vectors = dict(zip(distinct_texts, Embedder(model).embed(distinct_texts, advance), strict=True))
    return [
        [similarity(question, passage, float(vectors[passage] @ vectors[question])) for passage in passages]
        for question, passages in shortlists
    ]


def similarity(question: str, passage: str, cosine: float) -> float:
    """The cosine of the two embeddings, less a penalty for the question's numbers that the passage lacks.

    Another problem on the same subject embeds as closely as a rewording does, but only a rewording keeps the numbers.
    """
    question_numbers = _numbers_in(question)
    lost_numbers = question_numbers - _numbers_in(passage)
    return min(cosine, 1.0) - _LOST_NUMBERS_PENALTY * len(lost_numbers) / max(1, len(question_numbers))


def _numbers_in(text: str) -> set[float]:
    """The numbers in digits or in English words, without 0 and 1, which rewordings turn into "no", "a" and "each"."""
    numbers: set[float] = set()
    for token in _NUMBER_OR_WORD.findall(text.lower()):
        if token in _SPELLED_NUMBERS:
            numbers.add(_SPELLED_NUMBERS[token])
        elif not token.isalpha():
            numbers.add(float(token.replace(",", "")))
    return numbers - {0, 1}
