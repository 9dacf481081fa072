"""The compiled alignment against its plain reference."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from integrity.match.measure.align import FOUND_PERCENT, RENUMBERED, align, align_by_table, new_alignment_table
from integrity.match.measure.likeness import lay_out_columns
from integrity.native.jit import kernel
from integrity.text import texts
from integrity.text.tokens import SENTENCE
from tests.match import reference


@kernel
def compiled_align(item_text, part, document_text, window, expected_start, table):
    align(item_text, part, document_text, window, expected_start, 0.0, table)


@kernel
def compiled_table(item_text, part, document_text, window, expected_start, table):
    lay_out_columns(document_text, window, table.columns)
    align_by_table(item_text, part, document_text, window, expected_start, table)


words = st.sampled_from(["red", "fox", "redfox", "jumps", "jmups", "jump", "over", "ox", "12", "345", "dog."])
TABLE = new_alignment_table()


@settings(max_examples=400)
@given(st.lists(words, min_size=1, max_size=8), st.lists(words, max_size=14), st.sampled_from([0, 9, 57]))
def test_the_alignment_is_the_cheapest(part, window, lead):
    window = ["other"] * lead + window  # so that it crosses from one vector into the next
    item, document = texts.tokenise([" ".join(part)]), texts.tokenise([" ".join(window)])
    compiled_align(item.folded, item.tokens, document.folded, document.tokens, 0, TABLE)
    aligned, weights = TABLE.aligned[: len(part)], item.tokens["weight"].tolist()
    lost_shares = [1 / 4 if fate == RENUMBERED else 1 - FOUND_PERCENT[fate] / 100 for fate in aligned["fate"]]
    expected = reference.alignment_cost(
        [word.strip(".") for word in part],
        weights,
        (item.tokens["flags"] & SENTENCE).tolist(),
        [word.strip(".") for word in window],
        document.tokens["weight"].tolist(),
    )
    assert np.dot(lost_shares, weights) + aligned["gap_cost"].sum() == pytest.approx(expected)


few_words = st.lists(st.sampled_from(["red", "fox", "**", "12"]), max_size=5)


@settings(max_examples=400)
@given(few_words, few_words, few_words, few_words, st.integers(-3, 15), st.integers(0, 9))
def test_the_short_cut_for_exact_copies_changes_no_alignment(part, before, between, after, expected_start, marked):
    item = texts.tokenise([" ".join(["fox", *part])])
    first_copy = [*part[:marked], "**", *part[marked:]] if marked < len(part) else part
    document = texts.tokenise([" ".join([*before, "fox", *first_copy, *between, "fox", *part, *after])])
    alignments = []
    for run in (compiled_align, compiled_table):
        run(item.folded, item.tokens, document.folded, document.tokens, expected_start, TABLE)
        alignments.append(TABLE.aligned[: len(item.tokens)].tolist())
    assert alignments[0] == alignments[1]
