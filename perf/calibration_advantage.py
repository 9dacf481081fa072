"""Measures the test of advantage where its model is wrong, the finer slices' tests, and the estimate without the leak.

    python perf/calibration_advantage.py [--runs 2000] [--only WORD]

It exits with 1 if a null gives more than 6.5% false alarms, or if an interval misses more often than that.
"""

import argparse
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from integrity.comparison.contrast import contrast
from integrity.comparison.effects import effects
from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.pairs import compare_pairs
from integrity.comparison.results import EffectVerdict, PairVerdict, Settings, Slice
from integrity.comparison.to_report import scores_to_report
from integrity.stats.resampling import plain_mean
from integrity.stats.surplus import surplus_test

ALPHA = Settings().alpha
HIGHEST_ERROR_RATE = 0.065
FINER = [Slice.QUESTION_ONLY, Slice.QUESTION_WITH_ANSWER]
SUBJECTS = 10
POPULATION_COPIES = 8  # The true score is taken from this many times the items.


@dataclass(frozen=True)
class World:
    """How answers come about. Everything is in logits, and the defaults are those of calibration.py."""

    items: int = 1000
    flagged: int = 200
    references: int = 10
    ability: float = 0.5
    reference_ability: float = 0.5
    ease: float = 1.0
    """How much easier the flagged items are for every system."""
    topic_sd: float = 0.0
    """How much that differs between systems."""
    guessing: float = 0.0
    item_slope_sd: float = 0.0
    """The SD of the log of the items' discrimination."""
    flagged_slope: float = 1.0
    """How many times as well the flagged items discriminate."""
    system_slope_sd: float = 0.0
    """The SD of the log of how closely a system's answers follow difficulty."""
    subject_sd: float = 0.0
    """The SD of a system's strength in a subject. Two of the ten subjects hold 60% of the flags."""
    speciality: float = 0.0
    """How much better the target is at those two subjects."""
    subjects_known: bool = True
    memorised: float = 0.0

    def subjects(self):
        """Return each item's subject. The flagged items come first."""
        item = np.arange(self.items)
        is_concentrated = (item < self.flagged) & (item // 2 % 2 == 0)
        return np.where(is_concentrated, item % 2, item // 4 % SUBJECTS)

    def chances(self, rng, copies=1):
        """Return each system's chance of being right without a leak, as copies x items x systems, the target last."""
        systems = self.references + 1
        spread = np.linspace(-1, 1, self.references) if self.references > 1 else 0
        abilities = np.append(self.reference_ability + spread, self.ability)
        is_flagged = (np.arange(self.items) < self.flagged)[:, None]
        strengths = self.subject_sd * rng.normal(size=(SUBJECTS, systems))
        strengths[:2, -1] += self.speciality
        logits = abilities + is_flagged * (self.ease + self.topic_sd * rng.normal(size=systems))
        logits = logits + strengths[self.subjects()] - 1.5 * rng.normal(size=(copies, self.items, 1))
        logits *= np.exp(self.item_slope_sd * rng.normal(size=(copies, self.items, 1)))
        logits *= np.exp(self.system_slope_sd * rng.normal(size=systems)) * np.where(is_flagged, self.flagged_slope, 1)
        return self.guessing + (1 - self.guessing) * expit(logits)

    def experiment(self, rng, chances):
        """Draw the answers, and return the target's paired scores and the references' scores."""
        scores = (rng.random(chances.shape) < chances).astype(float)
        scores[: int(self.memorised * self.flagged), -1] = 1
        references = {f"reference {number}": column for number, column in enumerate(scores[:, :-1].T)}
        return self.paired(scores[:, -1:]), references

    def paired(self, scores):
        """Slice the scores. The first half of the flagged items leaked with their answer."""
        item = np.arange(self.items)
        slices = {
            Slice.ALL: item >= 0,
            Slice.CLEAN: item >= self.flagged,
            Slice.CONTAMINATED: item < self.flagged,
            Slice.QUESTION_ONLY: (item >= self.flagged // 2) & (item < self.flagged),
            Slice.QUESTION_WITH_ANSWER: item < self.flagged // 2,
        }
        return PairedScores(
            names=[str(system) for system in range(scores.shape[1])],
            statistics=np.stack([scores, np.ones_like(scores)], axis=-1),
            function=plain_mean,
            slices=slices,
            settings=Settings(),
            subjects=self.subjects() if self.subjects_known and self.subject_sd else None,
        )


def finds_advantage(world, rng):
    return has_advantage(*world.experiment(rng, world.chances(rng)[0]), [Slice.CONTAMINATED], [Slice.CONTAMINATED])


def finds_finer_advantage(world, rng, among=FINER):
    return has_advantage(*world.experiment(rng, world.chances(rng)[0]), FINER, among)


def has_advantage(paired, references, family, among):
    """Give the product's verdict. Most runs are settled by its uncorrected p, which saves the rest of the work."""
    contrasts = (contrast(paired, 0, slice_, references) for slice_ in among)
    if not any(surplus_test(each.merits, each.flagged, None, each.subjects).p < ALPHA for each in contrasts):
        return False
    found = effects(paired, references, family)
    return any(effect.verdict == EffectVerdict.ADVANTAGE and effect.slice in among for effect in found)


def finds_finer_winner(world, rng):
    """Compare two systems that are alike."""
    scores = rng.random((world.items, 2)) < world.chances(rng)[0, :, -1:]
    comparisons = compare_pairs(world.paired(scores.astype(float)), warnings=[], slices=FINER)
    return any(comparison.verdict != PairVerdict.INCONCLUSIVE for comparison in comparisons)


def misses_true_score(world, rng):
    chances = world.chances(rng, POPULATION_COPIES)
    (reported,) = scores_to_report(*world.experiment(rng, chances[0]))
    return not reported.without_leak_low <= chances[1:, :, -1].mean() <= reported.without_leak_high


STRONGER = {"ability": 2.5, "reference_ability": -0.5}
WEAKER = {"ability": -2, "reference_ability": 1}
DEPARTURES = {
    "Flagged items 2 logits easier": {"ease": 2},
    "Flagged items 1.5 logits harder": {"ease": -1.5},
    "Target 3 logits stronger, guessing 0.25": STRONGER | {"guessing": 0.25},
    "Target 3 logits weaker, guessing 0.25, flagged items harder": WEAKER | {"guessing": 0.25, "ease": -1},
    "5 flagged items, weak target": WEAKER | {"flagged": 5},
    "20 flagged items of 100": {"items": 100, "flagged": 20},
    "Ceiling: ability 4.5, references at 3.5": {"ability": 4.5, "reference_ability": 3.5},
    "Items discriminate unequally, target stronger": STRONGER | {"item_slope_sd": 0.5},
    "Flagged items discriminate 1.5 times as well, target stronger": STRONGER | {"flagged_slope": 1.5},
    "Systems discriminate unequally": {"system_slope_sd": 0.25},
    "Topic strengths with SD 0.3": {"topic_sd": 0.3},
    "Subject strengths with SD 0.5, subjects unknown": {"subject_sd": 0.5, "subjects_known": False},
    "Target 1.5 logits better at the most flagged subjects": {"subject_sd": 0.5, "speciality": 1.5},
}
REFERENCES = (1, 3, 10)


def by_references(question, **options):
    return [partial(question, World(references=count, **options)) for count in REFERENCES]


ERRORS = {name: by_references(finds_advantage, **options) for name, options in DEPARTURES.items()} | {
    "Finer slices: an advantage on either": by_references(finds_finer_advantage, topic_sd=0.3),
    "Finer slices: one on question only, with the others memorised": by_references(
        partial(finds_finer_advantage, among=[Slice.QUESTION_ONLY]), memorised=0.5
    ),
    "Finer slices: a winner on either, of two equal systems": [partial(finds_finer_winner, World(references=1))],
    "Without the leak: the interval misses, 50% memorised": by_references(misses_true_score, memorised=0.5),
    "Without the leak: the same, with topic strengths and 60% flagged": by_references(
        misses_true_score, memorised=0.5, topic_sd=0.3, flagged=600
    ),
    "Without the leak: the same, target stronger, guessing 0.25": by_references(
        misses_true_score, memorised=0.5, guessing=0.25, **STRONGER
    ),
}
POWER = {
    "30% memorised": by_references(finds_advantage, memorised=0.3),
    "50% memorised": by_references(finds_advantage, memorised=0.5),
}
FOR_CONTRAST = {
    "Target better at the most flagged subjects, subjects unknown": by_references(
        finds_advantage, subject_sd=0.5, speciality=1.5, subjects_known=False
    ),
    "Topic strengths with SD 0.6": by_references(finds_advantage, topic_sd=0.6),
}


def rates(named_scenarios, runs, seed):
    """Return the share of runs in which each of a row's scenarios says yes. The row's name seeds them."""
    name, scenarios = named_scenarios
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    return [np.mean([scenario(rng) for _ in range(runs)]) for scenario in scenarios]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="run only the rows whose name has this")
    arguments = parser.parse_args()
    rows = {name: row for name, row in (ERRORS | POWER | FOR_CONTRAST).items() if arguments.only in name}
    too_many_errors = False
    print(f"| References | {' | '.join(map(str, REFERENCES))} |")
    with ProcessPoolExecutor() as pool:
        results = pool.map(partial(rates, runs=arguments.runs, seed=arguments.seed), rows.items())
        for name, shares in zip(rows, results, strict=True):
            print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
            too_many_errors |= name in ERRORS and max(shares) > HIGHEST_ERROR_RATE
    sys.exit(1 if too_many_errors else 0)


if __name__ == "__main__":
    main()
