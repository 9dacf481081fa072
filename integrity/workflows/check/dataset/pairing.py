"""Tells whether two configurations hold the same items, as translations do, and pairs their rows.

Nothing in a card says so, and ids do not either: the subjects of an exam each number their items from 0. So a pairing
is taken only where the questions, the answers or the names of the configurations bear it out.
"""

import difflib
import functools
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from scipy import stats

from integrity.workflows.check.dataset.answers import comparable_answer, final_answer, plain_number
from integrity.workflows.check.dataset.contents import Row

# All of these are our own rules of thumb.
_AGREEING_SHARE = 0.75  # Answers of a kind are meant to be equal if this share of them is.
_AGREEING_SHARE_OF_TEXTS = 0.9  # Names stay the same in a translation, so many texts agree without being meant to.
_FALSE_PAIRING_RATE = 0.01  # This is shared among all the pairings that are tried.
_LEAST_CHANCE_OF_AGREEMENT = 0.01
_NEARLY_ALL = 0.9
_FEW_ITEMS = 2
_FEWEST_VARIED_ANSWERS = 20
_LEAST_SHARE_IN_COMMON = 0.5
_MOST_ROWS_ALIGNED = 20_000  # Aligning takes quadratic time.
_SHORTEST_HASH_CHARACTERS = 16
_LANGUAGE_CODE = re.compile(r"(.+[-_.])?([a-z]{2}([-_][A-Z]{2})?|[a-z]{3}_[A-Z][a-z]{3})")


class AnswerKind(Enum):
    """The form in which an answer is compared."""

    LETTER = auto()
    NUMBER = auto()
    TEXT = auto()


class Answer(NamedTuple):
    kind: AnswerKind
    value: str


@dataclass(frozen=True)
class Version:
    """One split of one configuration."""

    subset: str
    rows: list[Row]

    @functools.cached_property
    def answers(self) -> list[Answer | None]:
        return [_answer_of(row) for row in self.rows]

    @functools.cached_property
    def by_identity(self) -> dict[Hashable, int]:
        return _unique_positions([row.identity for row in self.rows])

    @functools.cached_property
    def by_id(self) -> dict[Hashable, int]:
        return _unique_positions([row.id for row in self.rows])

    @functools.cached_property
    def identities(self) -> set[Hashable]:
        return {row.identity for row in self.rows}


class Pairing(NamedTuple):
    """How the rows of a version answer to those of the version that it is held against."""

    pairs: list[tuple[int, int]]
    """The position of a row in the reference, and that of its counterpart."""
    agreement: dict[tuple[int, int], bool]
    """Whether the answers are equal, for the pairs in which they should be. Translated answers are not."""
    only_in_reference: list[int]
    only_in_other: list[int]


def pair_up(reference: Version, other: Version, pairings_tried: int) -> Pairing | None:
    """Pair two versions' rows by their questions, their ids or their order, or give None if they are not parallel."""
    by_question = _shared(reference.by_identity, other.by_identity)
    by_id = _shared(reference.by_id, other.by_id)
    if 2 * len(by_question) > len(other.by_identity) and len(by_question) >= len(by_id):
        return _of_same_questions(reference, other, by_question)
    pairs = by_id if 2 * len(by_id) > len(other.rows) else _by_order(reference, other)
    if 2 * len(pairs) <= len(reference.rows):
        return None
    answers = [(reference.answers[first], other.answers[second]) for first, second in pairs]
    is_proven = _agree_beyond_chance(answers, _FALSE_PAIRING_RATE / pairings_tried)
    if not is_proven and not (pairs is by_id and _ids_can_be_trusted(reference, other, len(pairs))):
        return None
    return Pairing(
        pairs,
        agreement=_agreement(pairs, answers),
        only_in_reference=sorted(set(range(len(reference.rows))) - {first for first, _ in pairs}),
        only_in_other=sorted(set(range(len(other.rows))) - {second for _, second in pairs}),
    )


def _of_same_questions(reference: Version, other: Version, pairs: list[tuple[int, int]]) -> Pairing:
    """Pair versions that ask the same. One that has only some of the items is a selection, and lacks nothing."""
    answers = [(_by_content(reference, first), _by_content(other, second)) for first, second in pairs]
    agreement = _agreement(pairs, answers)
    if not _is_nearly_all(len(reference.identities & other.identities), len(reference.identities)):
        return Pairing(pairs, agreement, [], [])
    return Pairing(
        pairs,
        agreement,
        only_in_reference=[index for index, row in enumerate(reference.rows) if row.identity not in other.identities],
        only_in_other=[index for index, row in enumerate(other.rows) if row.identity not in reference.identities],
    )


def _answer_of(row: Row) -> Answer | None:
    """Give an answer in the form that a translation leaves as it is."""
    if not row.has_answer:
        return None
    if row.item.label:
        return Answer(AnswerKind.LETTER, row.item.label)
    result = final_answer(row.item.answer) or row.item.answer
    if number := plain_number(result):
        return Answer(AnswerKind.NUMBER, number)
    return Answer(AnswerKind.TEXT, " ".join(result.casefold().split()))


def _by_content(version: Version, position: int) -> Answer | None:
    """Give the right choice by its text, since two versions of one question may order their choices differently."""
    row = version.rows[position]
    return Answer(AnswerKind.LETTER, comparable_answer(row)) if row.item.label else version.answers[position]


def _unique_positions(keys: Sequence[Hashable]) -> dict[Hashable, int]:
    uses = Counter(keys)
    return {key: position for position, key in enumerate(keys) if key and uses[key] == 1}


def _shared(first: dict[Hashable, int], second: dict[Hashable, int]) -> list[tuple[int, int]]:
    return [(first[key], position) for key, position in second.items() if key in first]


def _by_order(reference: Version, other: Version) -> list[tuple[int, int]]:
    """Pair rows by their order. Only answers that vary, unlike a few letters, can show where a row is missing."""
    size, other_size = len(reference.rows), len(other.rows)
    are_varied = len(set(reference.answers)) >= min(_FEWEST_VARIED_ANSWERS, size * _AGREEING_SHARE)
    if not are_varied or size > _MOST_ROWS_ALIGNED or reference.answers == other.answers:
        return [(position, position) for position in range(size)] if size == other_size else []
    aligner = difflib.SequenceMatcher(a=reference.answers, b=other.answers, autojunk=False)
    if aligner.quick_ratio() < _LEAST_SHARE_IN_COMMON:
        return []
    return [
        pair
        for _, start, end, other_start, other_end in aligner.get_opcodes()
        if end - start == other_end - other_start
        for pair in zip(range(start, end), range(other_start, other_end), strict=True)
    ]


def _agree_beyond_chance(answers: Sequence[tuple[Answer | None, Answer | None]], alpha: float) -> bool:
    """Test the paired answers' agreement against that of answers which are paired at random."""
    given = [(first, second) for first, second in answers if first and second]
    agreeing = sum(first == second for first, second in given)
    if len(given) < 2 or not _are_meant_to_agree(agreeing, len(given), _AGREEING_SHARE):
        return False
    uses, other_uses = (Counter(side) for side in zip(*given, strict=True))
    agreeing_by_chance = sum(uses[answer] * other_uses[answer] for answer in uses) - agreeing
    chance = max(agreeing_by_chance / (len(given) * (len(given) - 1)), _LEAST_CHANCE_OF_AGREEMENT)
    if any(answer.kind is AnswerKind.LETTER for answer in uses):
        chance = max(chance, 1 / len(uses))  # A few letters may all differ, and still agree easily.
    return bool(stats.binom.sf(agreeing - 1, len(given), chance) < alpha)


def _ids_can_be_trusted(reference: Version, other: Version, shared: int) -> bool:
    """Say whether equal ids mean equal items: they are hashes, or nearly all are shared by two languages."""
    if all(len(str(item_id)) >= _SHORTEST_HASH_CHARACTERS and str(item_id).isalnum() for item_id in other.by_id):
        return True
    are_languages = all(_LANGUAGE_CODE.fullmatch(version.subset) for version in (reference, other))
    return are_languages and _is_nearly_all(shared, len(reference.rows))


def _agreement(
    pairs: list[tuple[int, int]], answers: Sequence[tuple[Answer | None, Answer | None]]
) -> dict[tuple[int, int], bool]:
    """Compare the answers of those kinds that are mostly equal."""
    agreement: dict[tuple[int, int], bool] = {}
    for kind in AnswerKind:
        are_equal = {
            pair: first == second
            for pair, (first, second) in zip(pairs, answers, strict=True)
            if first and second and first.kind is kind and second.kind is kind
        }
        share = _AGREEING_SHARE_OF_TEXTS if kind is AnswerKind.TEXT else _AGREEING_SHARE
        if _are_meant_to_agree(sum(are_equal.values()), len(are_equal), share):
            agreement |= are_equal
    return agreement


def _are_meant_to_agree(agreeing: int, total: int, share: float) -> bool:
    return agreeing > 0 and (agreeing >= share * total or total - agreeing == 1)


def _is_nearly_all(part: int, whole: int) -> bool:
    return part >= _NEARLY_ALL * whole or (whole - part <= _FEW_ITEMS and 2 * part > whole)
