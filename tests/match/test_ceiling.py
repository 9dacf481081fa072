"""The ceiling on an alignment, which must rule out most near misses and never a text that the table would accept."""

import random

import numpy as np
import pytest

from integrity.benchmark.item import Item
from integrity.match.matcher import prepare
from integrity.match.measure import question
from integrity.match.measure.align import align, align_by_table, new_alignment_table
from integrity.match.measure.ceiling import may_find, may_weigh
from integrity.match.measure.likeness import lay_out_columns
from integrity.match.measure.records import MEASUREMENT
from integrity.match.prepare.items import span_of
from integrity.native.jit import kernel
from integrity.text import texts
from integrity.text.tokens import USED

TABLE = new_alignment_table()
WORDS = "the of a is in lantern keeper stormy night harbour rope tide gull seven 12 345 7 . ? маяк смотритель"
SIGNS = "x y 2 3 17 + - = ( ) ^ frac sqrt 灯 塔 등대"
PROSE, FORMULA = WORDS.split(), SIGNS.split()
INSTRUCTION = "Read the notice with care and reply with a single number, please. "


def mistyped(rng, word):
    place = rng.randrange(len(word))
    head, tail = word[:place], word[place + 1 :]
    return rng.choice([head + tail, head + word[place - 1] + tail, head + tail[:1] + word[place] + tail[1:]])


EDITS = [
    lambda rng, word: mistyped(rng, word) + " ",
    lambda rng, word: word,  # run together with the next
    lambda rng, word: f"{word[: len(word) // 2]} {word[len(word) // 2 :]} ",
    lambda rng, word: "",
    lambda rng, word: f"{rng.randint(1, 99)} ",
    lambda rng, word: f"**{word}** ",
    lambda rng, word: f"{word} " + rng.choice(["** ", "+ ", "of "]) * rng.choice([1, 2, 5, 20, 70]),
    lambda rng, word: f"{word} " + " ".join(rng.choices(PROSE, k=rng.randint(1, 90))) + " ",
]


def cases(seed):
    """Prepared questions, most of them after one instruction, and an edited copy of each within other text."""
    rng = random.Random(seed)
    vocabularies = rng.choices([PROSE, FORMULA, PROSE + FORMULA], k=150)
    questions = [
        rng.choice(["", INSTRUCTION]) + " ".join(rng.choices([*words, "\n"], k=rng.randint(10, 70)))
        for words in vocabularies
    ]
    items = prepare([[Item("", text) for text in questions]]).items
    for item, (text, words) in enumerate(zip(questions, vocabularies, strict=True)):
        rate, kept_whole = rng.choice([0.05, 0.3, 0.9]), rng.choice([0, 0, 25])
        copy = "".join(
            rng.choice(EDITS)(rng, word) if place >= kept_whole and rng.random() < rate else f"{word} "
            for place, word in enumerate(text.replace("\n", rng.choice(["\n", "\nInput:"])).split(" "))
        )
        before = " ".join(rng.choices(words, k=rng.randint(0, 130)))
        yield items, item, texts.tokenise([f"{before} {copy}"])


@kernel
def weigh_and_bound(items, item, folded, window, table, results):
    part = items.tokens[span_of(items, items.first_parts[item])]
    weight = align(items.folded, part, folded, window, 0, 0.0, table)
    lay_out_columns(folded, window, table.columns)
    results[0] = may_weigh(items.folded, part, folded, window, table.columns, weight, table.ceiling)
    results[1] = may_weigh(items.folded, part, folded, window, table.columns, 1.2 * weight + 100, table.ceiling)


@kernel
def score_and_bound(items, item, folded, window, table, measurements, results):
    part_number, measurement = items.first_parts[item], measurements[0]
    part, shares = items.tokens[span_of(items, part_number)], items.score_shares[span_of(items, part_number)]
    lay_out_columns(folded, window, table.columns)
    align_by_table(items.folded, part, folded, window, 0, table)
    measurement.item = item
    question._forgive_line_labels(part, table.aligned, folded, window)
    question._score(items, table.aligned, measurement)
    results[0] = question.is_worth_recording(measurement)
    results[1] = question._may_be_worth_recording(items, part_number, folded, window, table.columns, table.ceiling)
    scored = 0.0
    for place in range(len(part)):
        scored += measurement.score * part[place].weight * shares[place]
    results[2] = may_find(items.folded, part, folded, window, table.columns, 75, scored, table.ceiling)


@pytest.mark.parametrize("seed", range(4))
def test_the_ceiling_on_a_weight_is_above_it_and_close(seed):
    results = np.zeros((150, 2), np.bool_)
    for items, item, document in cases(seed):
        document.tokens["flags"][:: 7 + item] |= USED
        weigh_and_bound(items, item, document.folded, document.tokens, TABLE, results[item])
    allows_the_weight, allows_far_more = results.T
    assert allows_the_weight.all()
    assert allows_far_more.mean() < 0.3


@pytest.mark.parametrize("seed", range(4))
def test_no_question_that_is_worth_recording_is_ruled_out(seed):
    results, measurements = np.zeros((150, 3), np.bool_), np.zeros(1, MEASUREMENT)
    for items, item, document in cases(seed):
        score_and_bound(items, item, document.folded, document.tokens, TABLE, measurements, results[item])
    is_worth_it, may_be_worth_it, allows_the_score = results.T
    assert allows_the_score.all()
    assert may_be_worth_it[is_worth_it].all()
    assert is_worth_it.sum() > 50
    assert (~may_be_worth_it).sum() > 5
