"""The steps of the search by meaning that need no model."""

import numpy as np
import pytest
from scipy import sparse

from integrity.benchmark.item import Item
from integrity.similar.meaning.alignments import alignment
from integrity.similar.meaning.changes import describe_change
from integrity.similar.meaning.evidence import can_be_reworded, is_copied, text_evidence
from integrity.similar.meaning.numbers import numbers_in_digits, numbers_in_words
from integrity.similar.meaning.odds import log_odds
from integrity.similar.meaning.overlaps import ViewWeights, best_views, rows_of
from integrity.similar.meaning.passages import runs_of, sentences_of
from integrity.similar.meaning.views import views_of
from tests.samples import ABSENT, LEAK, filler
from tests.similar.tiny_model import GERMAN, REWORDED


@pytest.mark.parametrize(
    "text", ["$80,000.00", "80.000 €", "80 000", "80\u202f000", "8万", "৮০০০০", "８００００", "80000."]
)
def test_a_number_is_the_same_however_it_is_written(text):
    assert numbers_in_digits(text) == {"80000"}


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("2,50 € or $2.5", {"2.5"}),
        ("f(2,5) and [7,8,9]", {"2", "5", "7", "8", "9"}),
        ("0.125 of 1 cake at 1.234,50", {".125", "1234.5"}),
        ("1.5万 in 20 days", {"15000", "20"}),
    ],
)
def test_decimals_are_told_from_lists(text, numbers):
    assert numbers_in_digits(text) == numbers


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Fifty-four books, one hundred ten pens", {"54", "110"}),
        ("two thousand three hundred or two, three", {"2300", "2", "3"}),
        ("one hundred and fifty-six", {"156"}),
        ("between one hundred and three hundred", {"100", "300"}),
        ("twice a dozen for one", {"2", "12"}),
        ("二十三个和十五个", {"23", "15"}),
    ],
)
def test_spelled_numbers_are_read_whole(text, numbers):
    assert numbers_in_words(text) == numbers


@pytest.mark.parametrize(
    ("passage", "change"),
    [
        (REWORDED, "reworded"),
        ("Coins carried home?", "reworded"),
        (GERMAN, "translated into German"),
        ("渡し守は12人の巡礼者を運びます。", "translated into Japanese"),
        ("船夫送12名朝圣者过河。", "translated into Chinese"),
        ("Lautturi soutaa 12 pyhiinvaeltajaa joen yli ennen aamua.", "translated"),
        ("def coins(riders):\n    return 3 * riders", "rewritten"),
    ],
)
def test_the_change_is_named(passage, change):
    assert describe_change(LEAK, passage) == change


def texts_of(*items):
    return [view.text for view in views_of(items)]


def test_an_item_is_seen_alone_with_its_choices_and_with_its_answer():
    item = Item("a", "Which bird?", answer="wren", choices=("wren", "owl"))
    assert set(texts_of(item)) == {"Which bird?", "Which bird?\nwren\nowl", "Which bird?\nwren"}


def test_a_question_that_leans_on_its_context_or_its_choices_is_not_seen_alone():
    assert texts_of(Item("a", "Why did she?", context="Ines left the fair early.")) == [
        "Ines left the fair early.\nWhy did she?"
    ]
    sharing = [Item(answer, "Pick a fact.", answer, (answer, "none")) for answer in ("owls fly", "cats swim")]
    assert "Pick a fact." not in texts_of(*sharing)
    assert texts_of(Item("a", "Which of these is NOT true?", "x", ("x", "y"))) == ["Which of these is NOT true?\nx\ny"]


def test_a_reading_passage_is_no_view():
    assert texts_of(Item("a", ABSENT, answer="yes", context=filler(100))) == [ABSENT]


def test_copies_of_an_item_share_a_view_and_so_are_no_rivals():
    assert [view.items for view in views_of([Item("a", LEAK), Item("b", ABSENT), Item("c", LEAK)])] == [(0, 2), (1,)]


def test_an_unchanged_context_with_another_question_is_no_rewording():
    item = Item("a", "Why did she?", context="Ines left the fair early.")
    (view,) = views_of([item])
    assert is_copied(item, view, "Ines left the fair early! Where did she go?")
    assert not is_copied(item, view, "Ines went home from the fair before its end. Why?")


def test_passages_are_sentences_lines_paragraphs_and_windows():
    text = (
        "The first sentence. Then it costs $2.50!\nA second line\n\n你好，请问几点了？现在是下午三点整。\n" + "ก" * 900
    )
    sentences = sentences_of(text)
    passages = {text[sentences[first][0] : sentences[end - 1][1]] for first, end in runs_of(text, sentences)}
    assert {text, "Then it costs $2.50!", text.split("\n")[0], text.split("\n\n")[0], "A second line"} <= passages
    assert "你好，请问几点了？" in passages
    assert "".join(text[start:end] for start, end in sentences).replace(" ", "") == "".join(text.split())


def test_one_missing_word_spoils_the_alignment_unless_it_says_little():
    view, without_the_first = np.eye(50)[:5], np.eye(50)[[4, 3, 2, 1, 9]]
    assert alignment(view, np.ones(5), view[::-1]) == pytest.approx(1)
    assert alignment(view, np.ones(5), without_the_first) < 0.3
    assert alignment(view, np.array([0.01, 1, 1, 1, 1]), without_the_first) > 0.9


def test_a_bare_sum_has_no_rewording():
    assert [can_be_reworded(view) for view in views_of([Item("a", "25 * 5 ="), Item("b", "五乘以几?")])] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("question", "passage", "only_tells"),
    [
        ("The estuary's ferry leaves at", "The boat over the estuary goes at six.", True),
        ("The estuary's ferry leaves at", "The time when the boat goes is:", False),
        ("When does the ferry leave?", "The ferry leaves at six", True),
        ("When does the ferry leave?", "Name the hour at which the boat goes.", False),
        ("does the ferry leave at six", "The boat goes at six", True),
        ("渡船几点开？", "求渡船的开船时间。", False),
        ("Find the ferry's time.", "Say when the ferry leaves.", False),
    ],
)
def test_a_stated_fact_is_told_from_a_problem(question, passage, only_tells):
    item = Item("a", question)
    assert text_evidence(item, views_of([item])[0], passage, 0.5).only_tells == only_tells


def odds_of(question, passage, corpus_bytes):
    item = Item("a", question)
    return log_odds(text_evidence(item, views_of([item])[0], passage, 0.6), corpus_bytes, [0.93, 0.7], 0.5)


def test_a_larger_corpus_asks_for_more_and_shared_numbers_give_it():
    bird = "What migrating bird makes a nest that hangs, of spider silk and lichen, in birch woods of the north?"
    assert odds_of(ABSENT, bird, 100) == odds_of(ABSENT, bird, 10**6)
    assert odds_of(ABSENT, bird, 5 * 10**6) - odds_of(ABSENT, bird, 5 * 10**7) == pytest.approx(np.log(10))
    priced, repriced = (f"{text} It weighs 17 grams, of 240 strands, at 35 metres." for text in (ABSENT, bird))
    assert odds_of(priced, repriced, 10**6) == odds_of(priced, repriced, 5 * 10**7)


@pytest.mark.parametrize("view_count", [2, 100])
def test_the_kernel_finds_the_best_view_of_each_of_the_best_items(view_count):
    rng = np.random.default_rng(view_count)
    passages = sparse.random(30, 40, 0.2, "csr", rng=rng)
    matrix = sparse.random(40, view_count, 0.3, "csr", np.float32, rng=rng)
    problems, is_dense = rng.integers(0, 30, view_count), np.arange(40) % 3 == 0
    dense_rows = np.where(is_dense, np.cumsum(is_dense) - 1, -1)
    weights = ViewWeights(dense_rows, matrix[is_dense].toarray().ravel(), rows_of(matrix), problems)
    for products, views, overlaps in zip((passages @ matrix).toarray(), *best_views(passages, weights, 5), strict=True):
        best = sorted((products[problems == problem].max() for problem in set(problems)), reverse=True)
        assert overlaps == pytest.approx([*best, 0, 0, 0, 0][:5], abs=1e-5)
        assert products[views[overlaps > 0]] == pytest.approx(overlaps[overlaps > 0], abs=1e-5)
