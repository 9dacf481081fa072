"""The compiled kernels against their plain references."""

import json
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from integrity.benchmark.item import Item
from integrity.match import characters, machine, texts
from integrity.match.align import KEPT, RENUMBERED, align, new_board
from integrity.match.fold import fold
from integrity.match.jit import kernel
from integrity.match.matcher import Matcher, prepare
from integrity.match.scratch import new_scratch
from integrity.match.tokens import SENTENCE, split_words
from tests.match import reference
from tests.samples import filler

compiled_fold, compiled_split, compiled_align = kernel(fold), kernel(split_words), kernel(align)
FRAGMENTS = [
    *["Word", "x", "42", " ", "  ", "\n", "-", ".", "n", "u", "Supercalifragilisticexpialidocious", "." * 70],
    *["é", "e\u0301", "İ", "ß", "ﬁ", "Ａ", "\u00ad", "\u200b", "中", "ก้", "한", "Слово", "😀", "½", "≠", "𝐚", "\ud800"],
    *["\\", "\\n", "\\\\t", "\\u00e9", "\\ud83d\\ude00", "\\u003c", "%20", "%C3%A9", "%g", "&", "&amp;", "&#39;"],
    *["&#x4E2D;", "&nbsp;", "&lt;", "&gt;", "<b>", "</B>", "<br/>", '<span class="k w">', "<x>", ">", "](#section)"],
]
mixed = st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join)


def folded_by_kernel(text):
    source, bounds = texts.encode([text])
    scratch = new_scratch(len(source), 0)
    size = compiled_fold(source, 0, bounds[1], characters.table(), scratch.folded, scratch.origin)
    return scratch, size


@settings(max_examples=600)
@given(mixed)
def test_fold_equals_the_reference(text):
    scratch, size = folded_by_kernel(text)
    assert scratch.folded[:size].tobytes().decode() == reference.fold(text)
    assert np.all(np.diff(scratch.origin[: size + 1]) >= 0)


@settings(max_examples=300)
@given(mixed)
def test_both_tokenisers_equal_the_reference(text):
    expected = reference.words(reference.fold(text))
    scratch, size = folded_by_kernel(text)
    count = compiled_split(scratch.folded, size, scratch.edges, scratch.hashes)
    assert (
        scratch.hashes[:count].tolist()
        == texts.word_hashes(text).tolist()
        == [reference.word_hash(word) for word in expected]
    )
    assert texts.words(text) == expected


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="<>&%]"), max_size=80), st.booleans())
def test_words_survive_json_and_unicode_forms(text, ascii_only):
    assert texts.words(json.dumps(text, ensure_ascii=ascii_only)) == texts.words(text) or "\\" in text
    assert texts.words(unicodedata.normalize("NFD", text)) == texts.words(text) or "\\" in text


@given(st.binary(max_size=300))
def test_any_bytes_stay_within_bounds(data):
    source = texts.as_array(data)
    scratch = new_scratch(len(data), 0)
    size = compiled_fold(source, 0, len(data), characters.table(), scratch.folded, scratch.origin)
    assert compiled_split(scratch.folded, size, scratch.edges, scratch.hashes) <= len(data) * 3 // 2


def test_the_densest_characters_fit_the_room_set_aside():
    rows = characters.table().reshape(-1, characters.ROW)
    expanding = [
        chr(point)
        for point in np.flatnonzero(rows[:, -1] > 4).tolist()
        if unicodedata.decomposition(chr(point)).startswith("<")
    ]
    for character in expanding:
        assert len(texts.tokenise([character * 8]).tokens) <= 16 * len(character.encode())


def test_hashes_are_pinned():
    assert texts.word_hashes("Integrity").tolist() == [reference.word_hash("integrity")] == [0xFAFD59D2752DB16B]


def vector_operations(source, target, results):
    results[0] = machine.copy_lowered(source, 0, target, 0)
    results[1] = machine.word_mask(source, 1)
    results[2] = machine.load8(source, 3)
    results[3] = machine.trailing_zeros(results[1]) + 100 * machine.count_ones(results[1])
    machine.copy16(source, 5, target, 64)


compiled_operations = kernel(vector_operations)


@given(st.lists(st.sampled_from(b"aZ09 ](\\&%>\x80\xff`{@["), min_size=80, max_size=80))
def test_machine_operations_do_what_their_bodies_say(data):
    outputs = [(np.zeros(80, np.uint8), np.zeros(4, np.uint64)) for _ in range(2)]
    vector_operations(np.array(data, np.uint8), *outputs[0])
    compiled_operations(np.array(data, np.uint8), *outputs[1])
    assert [part.tolist() for part in outputs[0]] == [part.tolist() for part in outputs[1]]


def test_a_kernel_that_reads_out_of_bounds_fails():
    with pytest.raises(IndexError):
        compiled_operations(np.zeros(10, np.uint8), np.zeros(80, np.uint8), np.zeros(4, np.uint64))


vocabulary = st.sampled_from(["red", "fox", "redfox", "jumps", "jmups", "jump", "over", "ox", "12", "345", "dog."])
BOARD = new_board()


@settings(max_examples=400)
@given(st.lists(vocabulary, min_size=1, max_size=8), st.lists(vocabulary, max_size=14))
def test_alignment_is_the_cheapest(part, window):
    ours, theirs = texts.tokenise([" ".join(part)]), texts.tokenise([" ".join(window)])
    compiled_align(ours.folded, ours.tokens, theirs.folded, theirs.tokens, 0, BOARD)
    steps, weights = BOARD.steps[: len(part)], ours.tokens["weight"].tolist()
    lost = [1 / 4 if fate == RENUMBERED else 1 - KEPT[fate] / 100 for fate in steps["fate"]]
    plain = [[word.strip(".") for word in words] for words in (part, window)]
    opens = (ours.tokens["flags"] & SENTENCE).tolist()
    expected = reference.alignment_cost(plain[0], weights, opens, plain[1], theirs.tokens["weight"].tolist())
    assert np.dot(lost, weights) + steps["gap"].sum() == pytest.approx(expected)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(0, 400), mixed)
def test_the_filters_lose_no_exact_copy(seed, before, noise):
    """Against a plain substring search, on items that are random and so have no siblings."""
    rng = np.random.default_rng(seed)
    questions = [
        " ".join("".join(rng.choice(list("acdeghijk"), 5)) for _ in range(rng.integers(6, 60))) + "?" for _ in range(20)
    ]
    documents = [f"{noise} {filler(before, seed)} {question} {noise}" for question in questions[:10]]
    matcher = Matcher(prepare([[Item(str(n), question) for n, question in enumerate(questions)]]))
    found, _ = matcher.match(documents)
    expected = [
        (at, item, text.index(q), text.index(q) + len(q))
        for at, text in enumerate(documents)
        for item, q in enumerate(questions)
        if q in text
    ]
    assert found[["document", "item", "start", "end"]].tolist() == expected
    source, bounds = texts.encode([json.dumps({"text": text}) for text in documents])
    assert matcher.screen(source.tobytes(), bounds[:-1], bounds[1:]) == list(range(10))
