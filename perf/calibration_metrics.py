"""Measures the false alarms of the tests on each kind of metric, and how often a score's interval misses the truth.

    python perf/calibration_metrics.py [--runs 2000]

It exits with 1 if a test gives more than 6.5% false alarms. The model is that of calibration.py. Two systems are
equally good on average but differ on single items, so that their results are not merely exchangeable noise.
"""

import argparse
import dataclasses
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from calibration import DOCUMENT_OF_ITEM, DOCUMENTS, ITEMS, answers, paired_scores, rate

from integrity.comparison.describe import slice_gap
from integrity.comparison.items import per_item
from integrity.comparison.pairs import compare_pairs
from integrity.comparison.remarks import Remarks
from integrity.comparison.results import Correction, PairVerdict, Slice
from integrity.scores.overrides import apply_overrides
from integrity.scores.system import ReadOptions, System, statistics_of_scores
from integrity.stats.averages import Subjects
from integrity.stats.metrics import perplexity, ratio

HIGHEST_FALSE_ALARM_RATE = 0.065
SUBJECT_SIZES = np.array([5, 10, 15, 20, 50, 100, 300, 500])
EQUAL_WEIGHTS = np.ones(len(SUBJECT_SIZES))


def differs(paired):
    return any(pair.verdict != PairVerdict.INCONCLUSIVE for pair in compare_pairs(paired, warnings=[]))


def item_logits(rng, items, ability=0.0):
    """Return items x 2 systems, which share each item's difficulty and have strengths of their own."""
    return ability + rng.normal(size=(items, 1)) + 0.5 * rng.normal(size=(items, 2))


def as_loaded(samples, options, errored=None):
    """Score items x samples as `compare` does a file's rows. An item that is left without a sample has NaN."""
    ids = [str(item) for item in range(len(samples)) for _ in range(samples.shape[1])]
    system = System("system", "simulated", "score", ids, statistics_of_scores(samples.ravel()))
    system.errored = [] if errored is None else errored.tolist()
    apply_overrides(system, options)
    reduced = per_item(system, (), Remarks())
    scores = np.full(len(samples), np.nan)
    scores[[int(id_) for id_ in reduced.rows]] = reduced.statistics[:, 0]
    return scores


def error_rates(rng):
    rates = rng.gamma(0.5, 0.2, (200, 1)) * rng.exponential(size=(200, 2))
    return differs(dataclasses.replace(paired_scores(rates), lower_is_better=True))


def pass_at_5(rng, samples):
    logits = item_logits(rng, 164, ability=-2)
    by_system = [answers(rng, logits[:, [system]] + np.zeros(samples[system])) for system in range(2)]
    return differs(paired_scores(np.column_stack([as_loaded(s, ReadOptions(metric="pass@5")) for s in by_system])))


def errored_samples(rng, policy):
    """A tenth of the samples end in an error. If those are dropped, four times as many of one system's do."""
    scores = answers(rng, item_logits(rng, 300))
    errored = rng.random((300, 2)) < (0.1 if policy == "wrong" else np.array([0.1, 0.4]))
    options = ReadOptions(errors=policy)
    loaded = np.column_stack([as_loaded(scores[:, [system]], options, errored[:, system]) for system in range(2)])
    return differs(paired_scores(loaded[~np.isnan(loaded).any(axis=1)]))


def macro_scores(rng, *, lead=0.0, grouped=False, opposed=False):
    """Subjects of 5 to 500 items. If `opposed`, one system leads on the small ones and the other on the large ones."""
    subjects = rng.permutation(np.repeat(np.arange(len(SUBJECT_SIZES)), SUBJECT_SIZES))
    logits = item_logits(rng, ITEMS) + np.array([lead, 0])
    if opposed:
        logits += 0.5 * np.where(subjects < len(SUBJECT_SIZES) / 2, 1, -1)[:, None] * np.array([1, -1])
    if grouped:
        logits += rng.normal(size=(DOCUMENTS, 2))[DOCUMENT_OF_ITEM]
    paired = paired_scores(answers(rng, logits), sliced=True, groups=DOCUMENT_OF_ITEM if grouped else None)
    return dataclasses.replace(paired, macro_subjects=Subjects(subjects, EQUAL_WEIGHTS))


def macro_pair(rng, slice_=Slice.ALL, **options):
    paired = macro_scores(rng, **options)
    # The other slices are left out, which saves their resamples and does not change an uncorrected p.
    return differs(dataclasses.replace(paired, slices={Slice.ALL: paired.slices[slice_]}))


def lead_changes(paired):
    """Run the test that decides a ranking's `changed`."""
    return slice_gap(paired, 0, rival=1).p < 0.05


def list_statistics(rng, items, ability=0.0, lead=0.0):
    """Each item has one to five parts, which tend to be right or wrong together."""
    parts = rng.integers(1, 6, (items, 1)) + np.zeros(2, int)
    chances = 1 / (1 + np.exp(-item_logits(rng, items, ability) - np.array([lead, 0])))
    return np.stack([rng.binomial(parts, chances), parts], axis=-1)


def perplexity_statistics(rng, items, lead=0.0):
    """Texts of very different lengths, with 3 nats a word on average."""
    words = np.ceil(rng.lognormal(5, 1, (items, 1))) + np.zeros(2)
    nats = rng.gamma(30, 0.1, (items, 1)) + 0.1 * rng.normal(size=(items, 2)) + np.array([lead, 0])
    return np.stack([nats * words, words], axis=-1)


def macro_of_lists(rng):
    paired = paired_scores(list_statistics(rng, 200), function=ratio)
    subjects = Subjects(np.repeat(np.arange(3), [10, 40, 150]), np.ones(3))
    return differs(dataclasses.replace(paired, macro_subjects=subjects))


def large_family(rng):
    """The 66 pairs are too many for any to be significant by 999 resamples, so the bound on p decides."""
    scores = rng.normal(size=(200, 1)) + rng.exponential(size=(200, 12))
    return differs(paired_scores(scores, correction=Correction.HOLM))


def misses(paired, truth):
    low, high = paired.score_interval(0, Slice.ALL, 0.05)
    return not low <= truth <= high


def rare_partial_credit(rng):
    scores = (rng.random((30, 1)) < 0.1) * rng.choice([0.25, 0.5, 0.75], (30, 1))
    return misses(paired_scores(scores), 0.05)


def nearly_perfect_lists(rng):
    parts = rng.integers(1, 6, (20, 1))
    statistics = np.stack([rng.binomial(parts, rng.beta(9.5, 0.5, (20, 1))), parts], axis=-1)
    return misses(paired_scores(statistics, function=ratio), 0.95)


# A scenario's seed is its position, so a new one goes at the very end.
NULLS = {
    "Lower is better: skewed error rates": error_rates,
    "pass@5 of 20 samples": partial(pass_at_5, samples=(20, 20)),
    "pass@5 of 5 samples against 20": partial(pass_at_5, samples=(5, 20)),
    "Errors as wrong": partial(errored_samples, policy="wrong"),
    "Errors dropped, 10% against 40% at random": partial(errored_samples, policy="drop"),
    "Macro: subjects of 5 to 500 items": macro_pair,
    "Macro: each system leads on half the subjects": partial(macro_pair, opposed=True),
    "Macro: a slice of a fifth of the items": partial(macro_pair, slice_=Slice.CONTAMINATED),
    "Macro: documents, with `--group`": partial(macro_pair, grouped=True),
    "Macro: the lead is the same on both slices": lambda rng: lead_changes(macro_scores(rng, lead=0.4)),
    "Macro: the same, with documents": lambda rng: lead_changes(macro_scores(rng, lead=0.4, grouped=True)),
    "Lists of 1 to 5 parts": lambda rng: differs(paired_scores(list_statistics(rng, 200), function=ratio)),
    "Lists: a macro average": macro_of_lists,
    "Lists: the lead is the same on both slices": lambda rng: lead_changes(
        paired_scores(list_statistics(rng, ITEMS, lead=0.4), function=ratio, sliced=True)
    ),
    "Perplexity of 60 texts": lambda rng: differs(paired_scores(perplexity_statistics(rng, 60), function=perplexity)),
    "Perplexity: the lead is the same on both slices": lambda rng: lead_changes(
        paired_scores(perplexity_statistics(rng, ITEMS, lead=0.1), function=perplexity, sliced=True)
    ),
    "Any of 66 pairs, by the bound on p": large_family,
}
INTERVALS = {
    "Interval: 30 items, a tenth with partial credit": rare_partial_credit,
    "Interval: 20 lists at 95%": nearly_perfect_lists,
    "Interval: macro, subjects of 5 to 500 items": lambda rng: misses(macro_scores(rng), 0.5),
    "Interval: perplexity of 60 texts": lambda rng: misses(
        paired_scores(perplexity_statistics(rng, 60), function=perplexity), np.exp(3)
    ),
}
SCENARIOS = NULLS | INTERVALS


def rate_of(name, runs):
    return rate((list(SCENARIOS).index(name), SCENARIOS[name]), runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    rates = {}
    with ProcessPoolExecutor() as pool:
        for name, share in zip(SCENARIOS, pool.map(partial(rate_of, runs=runs), SCENARIOS), strict=True):
            rates[name] = share
            print(f"| {name} | {share:.1%} |", flush=True)
    sys.exit(1 if max(rates[name] for name in NULLS) > HIGHEST_FALSE_ALARM_RATE else 0)


if __name__ == "__main__":
    main()
