"""The metrics that people report, from plain tables: each has the right score on every slice, and the right winner."""

import math

import numpy as np
import pytest
from scipy import stats

import integrity
from integrity.errors import InputError
from integrity.stats.paired import randomisation_bound
from integrity.stats.resampling import Resampler, plain_mean


def table(**columns):
    return [
        {"id": f"q{item}", **dict(zip(columns, cells, strict=True))}
        for item, cells in enumerate(zip(*columns.values(), strict=True))
    ]


def compare(*scores, resamples=999, **options):
    return integrity.compare(*scores, resamples=resamples, **options)


def scores_of(analysis, slice_="all"):
    return pytest.approx({scored.system: scored.score for scored in analysis.scores if scored.slice == slice_})


def verdicts(items, contaminated):
    return table(verdict=["contaminated" if item in contaminated else "clean" for item in range(items)])


@pytest.mark.parametrize(("column", "options"), [("score", {"lower_is_better": True}), ("wer", {})])
def test_the_lower_error_rate_wins(column, options):
    rates = np.linspace(0.1, 0.3, 20)
    analysis = compare({"bad": table(**{column: rates + 0.2}), "good": table(**{column: rates})}, **options)
    (pair,) = analysis.comparisons
    assert (pair.verdict, pair.difference) == ("b_better", pytest.approx(0.2))
    assert [standing.system for standing in analysis.standings] == ["good", "bad"]
    assert "Lower scores are better." in analysis.sentences


def test_pass_at_k_is_unbiased_from_rows_and_from_lists():
    samples = [[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 0, 0]]
    rows = [{"id": f"q{item}", "passed": passed} for item, results in enumerate(samples) for passed in results]
    analysis = compare({"rows": rows, "lists": table(passed=samples)}, metric="pass@2")
    expected = (1 / 2 + 5 / 6) / 3
    assert scores_of(analysis) == {"rows": expected, "lists": expected}
    with pytest.raises(InputError, match="pass@5 needs 5"):
        compare(rows, metric="pass@5")


def test_a_macro_average_is_over_each_slices_own_subjects():
    subjects = ["small"] * 10 + ["large"] * 100
    systems = {
        "a": table(subject=subjects, score=[1] * 9 + [0] + [1] * 50 + [0] * 50),
        "b": table(subject=subjects, score=[1] * 2 + [0] * 8 + [1] * 70 + [0] * 30),
    }
    macro = compare(systems, average="macro", slices=verdicts(110, range(10, 60)))
    assert scores_of(macro) == {"a": 0.7, "b": 0.45}
    assert scores_of(macro, "clean") == {"a": 0.45, "b": 0.3}
    assert scores_of(macro, "contaminated") == {"a": 1, "b": 1}
    assert (macro.average, macro.subjects, macro.comparisons[0].test) == ("macro", 2, "randomisation")
    assert macro.gaps[0].difference == pytest.approx(0.55)
    assert macro.rankings[0].change == pytest.approx(-0.15)
    assert any("only 1 of the 2 subjects" in warning for warning in macro.warnings)
    assert scores_of(compare(systems, average="micro")) == {"a": 59 / 110, "b": 72 / 110}
    with pytest.raises(InputError, match="--average micro"):
        compare(systems, average="macro", test="mcnemar")
    with pytest.raises(InputError, match="needs each item's subject"):
        compare(table(score=[0, 1]), average="macro")


@pytest.mark.parametrize("spelt", [list, str])
def test_lists_are_a_ratio_of_sums(spelt):
    lists = [[True], [True, False, False, False], [False, True], [True]]
    systems = {"a": table(followed=map(spelt, lists), subject="xxyy")}
    analysis = compare(systems, slices=verdicts(4, {0, 3}))
    assert scores_of(analysis) == {"a": 4 / 8}
    assert scores_of(analysis, "clean") == {"a": 2 / 6}
    assert analysis.scores[-1].ci_low < analysis.scores[-1].ci_high == pytest.approx(1)
    assert scores_of(compare(systems, average="macro")) == {"a": (2 / 5 + 2 / 3) / 2}


def test_perplexity_is_from_the_sums_and_lower_is_better():
    words = np.arange(1, 21) * 10
    nats = np.linspace(2, 4, 20) * words
    systems = {"a": table(loglikelihood=-nats, words=words), "b": table(nll=nats + words, words=words)}
    analysis = compare(systems, metric="perplexity")
    expected = math.exp(nats.sum() / words.sum())
    assert scores_of(analysis) == {"a": expected, "b": math.e * expected}
    assert analysis.comparisons[0].verdict == "a_better"
    assert all(1 <= scored.ci_low < scored.score < scored.ci_high for scored in analysis.scores)
    with pytest.raises(InputError, match="row 1: loglikelihood and words cannot be"):
        compare(table(loglikelihood=[3.0], words=[2]), metric="perplexity")


@pytest.mark.parametrize(
    ("message", "errors", "counted_as"),
    [("timeout", None, "wrong"), ("timeout", "drop", "drop"), ("", None, "drop"), ("", "wrong", "wrong")],
)
def test_errored_samples_are_disclosed(message, errors, counted_as):
    systems = {
        "a": table(score=[1] * 5 + [None] * 5, error=[""] * 5 + [message] * 5),
        "b": table(score=[0] * 2 + [1] * 8),
    }
    analysis = compare(systems, errors=errors)
    assert scores_of(analysis) == ({"a": 0.5, "b": 0.8} if counted_as == "wrong" else {"a": 1, "b": 0.6})
    assert [(errored.system, errored.samples, errored.counted_as) for errored in analysis.errors] == [
        ("a", 5, counted_as)
    ]
    assert any("ended in an error" in sentence and "5 of a" in sentence for sentence in analysis.sentences)


@pytest.mark.parametrize(
    ("scores", "lowest", "highest"),
    [([0] * 28 + [0.25, 0.75], 0, 1), ([100] * 28 + [75, 25], 0, 100), ([5] * 9 + [2], 1, 5)],
)
def test_an_interval_holds_only_possible_scores(scores, lowest, highest):
    (scored,) = compare(table(score=scores)).scores
    assert lowest < scored.ci_low < scored.score < scored.ci_high < highest


def test_groups_hold_the_systems_that_cannot_be_told_apart():
    right = {"low": 10, "top": 36, "tied": 36, "close": 31, "next": 26}
    analysis = compare({name: table(score=[1] * count + [0] * (40 - count)) for name, count in right.items()})
    assert [(standing.system, standing.rank, standing.groups) for standing in analysis.standings] == [
        ("top", 1, (1,)),
        ("tied", 1, (1,)),
        ("close", 3, (1, 2)),
        ("next", 4, (2,)),
        ("low", 5, (3,)),
    ]


def test_a_family_too_large_for_its_resamples_still_has_winners():
    rng = np.random.default_rng(0)
    analysis = compare({f"s{level}": table(score=level + rng.random(60)) for level in range(5)}, resamples=99)
    assert {pair.verdict for pair in analysis.comparisons} == {"b_better"}


def test_the_bound_is_never_below_the_exact_p():
    for wins in range(21):
        differences = np.array([1.0] * wins + [-1.0] * (20 - wins))
        assert randomisation_bound(differences) >= stats.binomtest(wins, 20).pvalue - 1e-12


def test_the_percentile_interval_is_numpys():
    values = np.random.default_rng(0).normal(size=999)
    resampler = Resampler(np.ones((2, 1, 2)), plain_mean, 99, 0)
    assert resampler.interval(values, 0.05) == pytest.approx(np.quantile(values, [0.025, 0.975]))


@pytest.mark.parametrize("sizes", [(3, 2), (4, 8), (10, 100)])
def test_the_interval_of_a_macro_average_leaves_out_zero_just_if_p_is_significant(sizes):
    rng = np.random.default_rng(0)
    subjects = np.repeat(["small", "large"], sizes).tolist()
    scores = {f"model-{n}": (rng.random(len(subjects)) < 0.1 + 0.08 * n).astype(int).tolist() for n in range(11)}
    analysis = compare(table(subject=subjects, **scores), average="macro", correction="none")
    assert {pair.test for pair in analysis.comparisons} == {"randomisation"}
    for pair in analysis.comparisons:
        assert (pair.ci_low > 0 or pair.ci_high < 0) == (pair.p < 0.05)
        assert pair.ci_low - 1e-9 <= pair.difference <= pair.ci_high + 1e-9
