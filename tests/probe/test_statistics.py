"""The statistics of `probe`, against enumeration, scipy and simulation."""

import itertools

import numpy as np
import pytest
from scipy import stats

from integrity.models.language.interface import TokenScores
from integrity.stats import memorisation
from integrity.workflows.probe.descriptions import scores_of


def test_the_order_test_is_exact_with_ties_and_unequal_numbers_of_orders():
    units = [[3, 1, 2, 0], [1, 1, 0, 2], [5, 4], [2, 0, 2], [0, 0, 0]]
    ranks = [[sum(score > other for other in unit) for score in unit] for unit in units]
    sums = [sum(draw) for draw in itertools.product(*ranks)]

    p = memorisation.order_p([[unit] for unit in units]).p

    assert p == pytest.approx(np.mean([total >= sums[0] for total in sums]))


def test_the_order_test_pays_for_each_format():
    assert memorisation.order_p([[[0, 1], [1, 0], [0, 1]]] * 6) == (pytest.approx(3 / 2**6), 1)


def test_the_order_test_keeps_its_false_alarm_rate():
    scores = np.random.default_rng(0).normal(size=(400, 20, 4, 4))
    assert 0.01 < np.mean([memorisation.order_p(sample).p <= 0.05 for sample in scores]) <= 0.05


def test_what_the_order_test_says_it_would_find_it_finds_four_times_in_five():
    share = memorisation.order_detectable([4] * 100, 0.01)
    scores = np.random.default_rng(0).normal(size=(200, 100, 1, 4))
    scores[:, : round(100 * share), :, 0] += 100

    assert np.mean([memorisation.order_p(sample).p <= 0.01 for sample in scores]) == pytest.approx(0.8, abs=0.08)
    assert memorisation.order_detectable([4] * 3, 0.01) is None


def test_the_held_out_test_of_one_measure_is_that_of_mann_and_whitney():
    rng = np.random.default_rng(0)
    benchmark, held_out = rng.normal(0.5, size=(30, 1)), rng.normal(size=(20, 1))
    expected = stats.mannwhitneyu(benchmark[:, 0], held_out[:, 0], alternative="greater", method="exact").pvalue

    assert memorisation.held_out_p(benchmark, held_out).p == pytest.approx(expected, abs=0.01)
    assert memorisation.held_out_p(benchmark + 2, held_out).p == 1 / 10_000


def test_the_held_out_test_pays_for_further_measures_and_not_for_copies():
    rng = np.random.default_rng(1)
    benchmark, held_out = rng.normal([0.6, 0, 0, 0], size=(30, 4)), rng.normal(size=(30, 4))
    alone = memorisation.held_out_p(benchmark[:, :1], held_out[:, :1]).p

    assert memorisation.held_out_p(benchmark[:, [0, 0]], held_out[:, [0, 0]]).p == alone
    assert memorisation.held_out_p(benchmark, held_out).p > 2 * alone


def test_recitations_against_held_out_items_are_judged_by_fishers_test():
    expected = stats.fisher_exact([[7, 33], [1, 29]], alternative="greater").pvalue
    assert memorisation.recitation_p_by_held_out(7, 40, 1, 30) == pytest.approx(expected)
    assert memorisation.recitation_p_by_held_out(0, 40, 0, 30) == memorisation.recitation_p_by_reference(0, 0) == 1


def test_an_item_is_described_by_its_least_likely_fifth():
    scores = scores_of("a", TokenScores([-1.0] * 8 + [-4.0, -8.0], [-3.0, -2.0] + [0.0] * 8))
    assert (scores.loss, scores.min_k, scores.min_k_plus_plus) == (2.0, -6.0, -2.5)
