"""Each statistic against scipy, statsmodels or sacrebleu, on seeded random inputs."""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from sacrebleu.metrics import BLEU, CHRF
from scipy import stats
from statsmodels.stats import contingency_tables, multitest, proportion

from integrity.stats import advantage, estimate, metrics, multiple, paired
from integrity.stats.resampling import Resampler, ratio

pytestmark = pytest.mark.parametrize("seed", range(5))


def test_intervals_for_shares(seed):
    rng = np.random.default_rng(seed)
    a, b = 1.0 * (rng.random(20) < 0.95), 1.0 * (rng.random(33) < 0.5)
    assert estimate.mean_interval(a, None, 0.05) == pytest.approx(
        proportion.proportion_confint(a.sum(), 20, method="wilson")
    )
    assert estimate.newcombe(a, b, 0.1) == pytest.approx(
        proportion.confint_proportions_2indep(a.sum(), 20, b.sum(), 33, "newcomb", alpha=0.1)
    )


def test_means_and_gaps(seed):
    rng = np.random.default_rng(seed)
    values, inside, groups = rng.normal(size=60), rng.random(60) < 0.3, rng.integers(0, 9, 60)
    assert estimate.mean(values).p == pytest.approx(stats.ttest_1samp(values, 0).pvalue)
    assert estimate.mean_gap(values, inside).p == pytest.approx(
        stats.ttest_ind(values[inside], values[~inside], equal_var=False).pvalue
    )
    clustered = sm.OLS(values, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    assert estimate.mean(values, groups).p == pytest.approx(clustered.pvalues[0])


def test_mcnemar_and_corrections(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(0, 15, (8, 2))
    p_values = [paired.mcnemar(*pair) for pair in counts]
    assert p_values == pytest.approx([contingency_tables.mcnemar([[1, a], [b, 1]]).pvalue for a, b in counts])
    for ours, theirs in (("holm", "holm"), ("bh", "fdr_bh")):
        assert multiple.adjust([*p_values, np.nan], ours)[:-1] == pytest.approx(
            multitest.multipletests(p_values, method=theirs)[1]
        )


def test_mantel_haenszel_and_the_panel(seed):
    rng = np.random.default_rng(seed)
    scores, flagged = (
        1.0 * (rng.normal(size=(300, 1)) + rng.normal(size=(300, 7)) > np.linspace(-1, 1, 7)),
        rng.random(300) < 0.3,
    )
    target, total = scores[:, 3], scores.sum(axis=1)
    tables = [
        [[np.sum((total == k) & (flagged == side) & (target == right)) for right in (1, 0)] for side in (True, False)]
        for k in range(1, 7)
    ]
    theirs = contingency_tables.StratifiedTable([np.array(table, float) for table in tables])
    references = np.delete(scores, 3, axis=1)
    ours = advantage.mantel_haenszel(target, references, flagged, None, 0.05)
    assert ours == pytest.approx(
        (theirs.oddsratio_pooled, *theirs.oddsratio_pooled_confint(), theirs.test_null_odds().pvalue)
    )
    singletons = advantage.mantel_haenszel(target, references, flagged, np.arange(300), 0.05)
    assert singletons == pytest.approx(ours, rel=0.2)

    x, y = (
        np.log((scores[side].sum(axis=0) + 0.5) / ((1 - scores[side]).sum(axis=0) + 0.5))
        for side in (~flagged, flagged)
    )
    outlier = sm.OLS(y, np.column_stack([np.ones(7), x, np.arange(7) == 3])).fit()  # a dummy's t is the prediction's
    assert advantage.panel(target, references, flagged)[:2] == pytest.approx((outlier.tvalues[2], outlier.pvalues[2]))


def test_an_infinite_odds_ratio_gets_the_exact_bound(seed):
    a, c, d = 5 + seed, 4, 7
    target = np.array([1] * (a + c) + [0] * d)
    odds = advantage.mantel_haenszel(target, 1 - target[:, None], np.arange(a + c + d) < a, None, 0.05)
    assert (odds.value, odds.low) == (
        np.inf,
        pytest.approx(stats.contingency.odds_ratio([[a, 0], [c, d]]).confidence_interval().low),
    )


@pytest.mark.parametrize("n", [9, 60])
def test_resampling(seed, n):
    scores = np.random.default_rng(seed).integers(0, 10, (n, 2)) / 10
    resampler = Resampler(np.stack([scores, np.ones_like(scores)], axis=-1), ratio, 9999, seed)
    differences = (np.round(10 * (scores[:, 0] - scores[:, 1])),)
    expected = stats.permutation_test(differences, np.mean, permutation_type="samples", rng=0).pvalue
    assert resampler.randomisation(0, 1) == pytest.approx(expected, abs=1e-12 if n == 9 else 0.04)
    assert resampler.randomisation(0, 0) == resampler.berg_kirkpatrick(1, 1)[0] == 1
    theirs = stats.bootstrap(differences, np.mean, method="percentile", rng=0)
    assert resampler.interval(resampler.gains(0, 1), 0.05) == pytest.approx(
        np.array(theirs.confidence_interval) / 10, abs=0.015
    )
    if observed := differences[0].mean():
        above = np.mean(theirs.bootstrap_distribution * np.sign(observed) >= 2 * abs(observed) - 1e-9)
        assert resampler.berg_kirkpatrick(0, 1)[0] == pytest.approx(above, abs=0.03)


def test_bleu_and_chrf(seed):
    rng = np.random.default_rng(seed)
    for count, longest in itertools.product((1, 3, 30), (3, 12)):
        outputs, gold = (
            [" ".join(rng.choice(["a", "bb", "cab", "d"], rng.integers(0, longest))) for _ in range(count)]
            for _ in range(2)
        )
        for scorer, function in ((BLEU(), metrics.bleu), (CHRF(), metrics.chrf)):
            sums = np.sum(scorer._extract_corpus_statistics(outputs, [gold]), axis=0, dtype=float)
            assert function(sums) == pytest.approx(scorer.corpus_score(outputs, [gold]).score)


@pytest.mark.parametrize("size", [3, 8, 20])
def test_a_small_slice_without_spread_is_no_certain_change(seed, size):
    rng, inside = np.random.default_rng(seed), np.arange(500) < size
    ps = [estimate.mean_gap(rng.choice([-1.0, 0, 1], 500, p=[0.02, 0.86, 0.12]), inside).p for _ in range(150)]
    assert np.mean(np.array(ps) < 0.05) <= 0.08
