"""Puts together everything that a scan searches for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from integrity.benchmark.item import Item
from integrity.match import bounds, policy
from integrity.match.canaries import searched_phrase
from integrity.match.prepare.build import build_items
from integrity.match.prepare.chinese import in_other_scripts
from integrity.match.prepare.distinctness import Unchecked, are_identifiable, may_be_whole_turns, stand_alone
from integrity.match.prepare.forms import Convert, Owners, Role, list_groups, owners_of
from integrity.match.prepare.items import QUESTION, PreparedItems, token_counts
from integrity.match.prepare.postings import postings_of
from integrity.match.prepare.seed_table import SeedTable, file_seeds
from integrity.match.prepare.seeds import CANARY, canary_seeds, item_seeds
from integrity.match.prepare.sequences import Sequences, are_symbolic, symbol_sequences, word_sequences
from integrity.native.jit import Array
from integrity.text.texts import word_hashes


class SearchPass(NamedTuple):
    """One pass over the text: by words, or by symbols."""

    sequences: Sequences
    seed_table: SeedTable
    by_symbols: bool


@dataclass(frozen=True)
class PreparedSearch:
    """Read-only arrays that any number of workers can share."""

    items: PreparedItems  # the forms
    owners: Owners
    postings: Array  # of all forms
    passes: tuple[SearchPass, ...]  # the first is by words
    canary_phrases: tuple[str, ...]
    item_count: int
    unchecked: dict[int, str]  # the items that cannot be identified, and why


def prepare(
    benchmarks: Sequence[Sequence[Item]],
    canaries: Sequence[str] = (),
    *,
    questions_only: bool = False,
    convert: Convert = in_other_scripts,
) -> PreparedSearch:
    """With `questions_only`, only the forms that can contaminate an item are searched for."""
    groups = list_groups(benchmarks, questions_only=questions_only, convert=convert)
    items, rarity = build_items(groups)
    owners = owners_of(groups)
    del groups  # What follows needs the most memory.
    postings = postings_of(items)
    phrases = tuple(searched_phrase(canary) for canary in canaries)
    roles, question_weights = items.traits["role"], items.traits["question_weight"]
    overlap_needed = bounds.overlap_needed_alone(question_weights, stand_alone(items) | may_be_whole_turns(items))
    counts_only_whole = (roles == Role.SOLUTION) | (roles == Role.PASSAGE)
    overlap_needed[counts_only_whole] = np.maximum(overlap_needed[counts_only_whole], bounds.OVERLAP_OF_WHOLE_TEXT)
    is_too_light = (roles >= Role.STRETCH) & (question_weights < policy.IDENTIFYING_WEIGHT)
    is_searched = are_identifiable(items) & ~is_too_light

    words = word_sequences(items, rarity, overlap_needed)
    phrase_seeds = canary_seeds([word_hashes(phrase) for phrase in phrases])
    word_seeds = np.concatenate([phrase_seeds, *_seeds(items, words, is_searched)])
    passes = [SearchPass(words, file_seeds(words, word_seeds), by_symbols=False)]
    is_symbolic = is_searched & are_symbolic(items) & (roles < Role.STRETCH)
    if is_symbolic.any():
        symbols = symbol_sequences(items, overlap_needed)
        symbol_seeds = np.concatenate(_seeds(items, symbols, is_symbolic))
        passes.append(SearchPass(symbols, file_seeds(symbols, symbol_seeds), by_symbols=True))
    item_count = sum(map(len, benchmarks))
    return PreparedSearch(
        items=items,
        owners=owners,
        postings=postings,
        passes=tuple(passes),
        canary_phrases=phrases,
        item_count=item_count,
        unchecked=_unchecked(items, passes, item_count),
    )


def _seeds(items: PreparedItems, sequences: Sequences, is_wanted: Array) -> list[Array]:
    wanted = np.flatnonzero(is_wanted)
    return item_seeds(sequences, wanted, items.traits[wanted])


def have_seeds(items: PreparedItems, passes: Sequence[SearchPass]) -> Array:
    """The forms that are searched for."""
    has_seed = np.zeros(len(items.traits), np.bool_)
    for search_pass in passes:
        seeded = search_pass.seed_table.seeds["item"]
        has_seed[seeded[seeded != CANARY]] = True
    return has_seed


def _unchecked(items: PreparedItems, passes: Sequence[SearchPass], item_count: int) -> dict[int, str]:
    """The items whose main prompt cannot be found."""
    question_tokens = token_counts(items, QUESTION)
    unseeded = np.flatnonzero(~have_seeds(items, passes)[:item_count]).tolist()
    return {item: Unchecked.GENERIC if question_tokens[item] else Unchecked.EMPTY for item in unseeded}
