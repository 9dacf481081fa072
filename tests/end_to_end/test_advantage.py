"""The test of advantage, the finer slices and the score to report, on simulated systems whose truth is known."""

import numpy as np
import pytest
from scipy.special import expit

import integrity
from integrity.errors import InputError
from integrity.stats.surplus import surplus_test

ITEMS = 1200
LEAKED = 400
WITH_ANSWER = 200
IS_LEAKED = np.arange(ITEMS) < LEAKED


def answers(references=8, speciality=0):
    """Return an honest system's answers and the references'. Leaked items are easier for all of them."""
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(ITEMS, 1)) + IS_LEAKED[:, None] + np.append(-0.5, np.linspace(-1.5, 0.5, references))
    logits[:, 0] += speciality
    scores = (rng.random(logits.shape) < expit(logits)).astype(int)
    return scores[:, 0], scores[:, 1:]


def memorised(honest):
    return np.where(np.arange(ITEMS) < WITH_ANSWER, 1, honest)


def compare(targets, references, columns=None, **options):
    slices = [
        {"id": item, "verdict": "contaminated" if IS_LEAKED[item] else "clean"}
        | {name: values[item] for name, values in (columns or {}).items()}
        for item in range(ITEMS)
    ]
    return integrity.compare(
        {name: dict(enumerate(scores.tolist())) for name, scores in targets.items()},
        reference={f"r{number}": dict(enumerate(scores.tolist())) for number, scores in enumerate(references.T)},
        slices=slices,
        **options,
    )


def test_finer_slices_find_where_the_advantage_is_and_change_no_other_figure():
    honest, references = answers()
    targets = {"honest": honest, "parrot": memorised(honest)}
    plain = compare(targets, references)
    parted = compare(targets, references, {"answer_found": ["TRUE"] * WITH_ANSWER + ["no"] * (ITEMS - WITH_ANSWER)})
    for name in ("family_size", "scores", "comparisons", "effects"):
        assert repr(getattr(parted, name)) == repr(getattr(plain, name))
    assert not plain.finer.scores
    assert parted.finer.family_size == 2
    assert [scored.n for scored in parted.finer.scores] == [200] * 4
    helped = [(effect.system, effect.slice) for effect in parted.finer.effects if effect.verdict == "advantage"]
    assert helped == [("parrot", "question_with_answer")]


def test_an_answer_found_that_is_neither_true_nor_false_is_refused():
    honest, references = answers()
    with pytest.raises(InputError, match="answer_found is 'maybe'"):
        compare({"honest": honest}, references, {"answer_found": ["maybe"] * ITEMS})


@pytest.mark.parametrize("count", [2, 8])
def test_the_estimate_without_the_leak_recovers_the_honest_score(count):
    honest, references = answers(count)
    (reported,) = compare({"parrot": memorised(honest)}, references).to_report
    assert (reported.n, reported.score) == (ITEMS - LEAKED, pytest.approx(honest[LEAKED:].mean()))
    assert reported.without_leak == pytest.approx(honest.mean(), abs=0.03)
    assert reported.without_leak_low < honest.mean() < reported.without_leak_high


def test_the_estimate_of_a_perfect_system_is_a_possible_score():
    (reported,) = compare({"perfect": np.ones(ITEMS)}, answers(2)[1]).to_report
    assert 0.6 < reported.without_leak_low < reported.without_leak <= reported.without_leak_high <= 1


def test_an_error_rate_mirrors_the_accuracy():
    honest, references = answers()
    accuracy = compare({"parrot": memorised(honest)}, references)
    errors = compare({"parrot": 1 - memorised(honest)}, 1 - references, lower_is_better=True)
    assert errors.effects[0].verdict == "advantage"
    assert errors.effects[0].p == pytest.approx(accuracy.effects[0].p)
    assert errors.effects[0].inflation == pytest.approx(-accuracy.effects[0].inflation)
    assert errors.to_report[0].without_leak_low == pytest.approx(1 - accuracy.to_report[0].without_leak_high)


def test_being_good_at_the_most_leaked_subject_is_no_advantage():
    is_algebra = (np.arange(ITEMS) % 5 > 0) == IS_LEAKED
    specialist, references = answers(speciality=2 * is_algebra)
    subjects = {"subject": ["algebra" if each else "law" for each in is_algebra]}
    assert compare({"specialist": specialist}, references).effects[0].verdict == "advantage"
    analysis = compare({"specialist": specialist}, references, subjects)
    assert analysis.effects[0].verdict == "no_evidence"
    assert analysis.to_report[0].without_leak == pytest.approx(specialist.mean(), abs=0.03)


def test_a_leak_of_a_whole_subject_is_only_suggestive():
    honest, references = answers()
    subjects = {"subject": ["algebra" if each else "law" for each in IS_LEAKED]}
    (effect,) = compare({"parrot": memorised(honest)}, references, subjects).effects
    assert (effect.verdict, effect.suggestive) == ("advantage", True)
    assert "whole subjects" in effect.detail


def test_a_far_stronger_target_that_misses_no_flagged_item_has_no_advantage_over_three_references():
    rng = np.random.default_rng(0)
    flagged = np.arange(1000) < 200
    logits = np.array([-1.5, -0.5, 0.5, 2.5]) + flagged[:, None] - 1.5 * rng.normal(size=(1000, 1))
    logits[flagged] *= 1.5  # The flagged items tell systems apart better.
    right = (rng.logistic(size=logits.shape) < logits).astype(float)
    right[flagged & right[:, :-1].any(axis=1), -1] = 1
    assert surplus_test(right, flagged, None, None).p > 0.05
