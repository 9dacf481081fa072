"""One system beside its references, on the clean items and those of one flagged slice."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.results import Slice
from integrity.comparison.scales import could_be_percentages
from integrity.stats.advantage import MIN_PANEL_REFERENCES, Prediction, panel, shifted_logit
from integrity.stats.estimate import Estimate, Values

_UNEVEN_BELOW_P = 0.05  # Flagged items lie unevenly over the subjects if a chi-squared test gives less than this.
_LEAST_INFORMATION_KEPT = 0.25  # Below this share, comparing within subjects would more than double the error.

_NO_SLICES = "that takes both a clean and a contaminated slice, from --audit, --slices or a date"
_NO_REFERENCES = (
    "leaked items tend to be easier for every model, so one model's gap proves nothing. Supply --reference scores of "
    f"{MIN_PANEL_REFERENCES} or more systems that did not see these items"
)
_NO_ITEM_SCORES = "the tests need a score that is a mean over items, such as accuracy or sentence-chrf"
_SLICE_WITHOUT_REFERENCES = "the references have no scores on one of the slices"


@dataclass(frozen=True)
class Obstacle:
    """Why a system cannot be held against references, or what to supply."""

    reason: str


@dataclass(frozen=True)
class Contrast:
    """The scores on the items that the target and every reference have."""

    merits: Values
    """Items x systems, with the target last. 0 is the worst score and 1 the best, whatever the metric's direction."""
    flagged: Values
    groups: Values | None
    subjects: Values | None
    """Each item's subject, where flagged items are to be held against clean ones of the same subject."""
    fills_subjects: bool
    """Whether the flagged items are so nearly whole subjects that there is too little to hold them against there."""
    weights: Values
    """Each item's weight in its slice's score. With `subjects`, these give both slices the same mix of them."""
    worth: float
    """How far the score on all items moves if every flagged item goes from the worst score to the best."""

    @property
    def references(self) -> int:
        """The number of references."""
        return int(self.merits.shape[1]) - 1

    @functools.cached_property
    def prediction(self) -> Prediction | None:
        """What the panel predicts, if the references make one."""
        return panel(self.merits[:, -1], self.merits[:, :-1], self.flagged, self.weights)

    def expected_logit(self) -> Estimate:
        """Estimate the logit of the merit that the target would have on the flagged items had it not seen them."""
        if self.prediction:
            return self.prediction.logit
        return shifted_logit(self.merits[:, -1], self.merits[:, :-1], self.flagged, self.weights, self.groups)

    def inflation(self, expected_logit: float) -> float:
        """Return how much of the score on all items is owed to the target's doing better than this expectation."""
        observed = np.average(self.merits[self.flagged, -1], weights=self.weights[self.flagged])
        return self.worth * float(observed - special.expit(expected_logit))


def contrast(paired: PairedScores, system: int, slice_: Slice, references: Mapping[str, Values]) -> Contrast | Obstacle:
    """Set a system beside the references, which have a score on every item, or NaN where they lack one."""
    if slice_ not in paired.slices or Slice.CLEAN not in paired.slices:
        return Obstacle(_NO_SLICES)
    name, target = paired.names[system], paired.values(system, Slice.ALL)
    # One file may be given as both scores and references, and a system is never its own reference.
    others = [values for other, values in references.items() if other != name and not np.array_equal(values, target)]
    if not others:
        return Obstacle(_NO_REFERENCES)
    if not paired.is_mean:
        return Obstacle(_NO_ITEM_SCORES)
    scores = np.column_stack([*others, target])
    usable = (paired.slices[Slice.CLEAN] | paired.slices[slice_]) & ~np.isnan(scores).any(axis=1)
    scores, flagged = scores[usable], paired.slices[slice_][usable]
    if flagged.all() or not flagged.any():
        return Obstacle(_SLICE_WITHOUT_REFERENCES)

    worst, best = _ends_of_scale(scores)
    if paired.lower_is_better:
        worst, best = best, worst
    shares = paired.weights(Slice.ALL)
    weights, matched_subjects, fills_subjects = shares[usable], None, False
    if paired.subjects is not None:
        _, subject_of_item = np.unique(paired.subjects[usable], return_inverse=True)
        is_uneven, information_kept = _spread_over_subjects(flagged, subject_of_item)
        fills_subjects = is_uneven and information_kept < _LEAST_INFORMATION_KEPT
        if is_uneven and not fills_subjects:
            weights, matched_subjects = _with_flagged_mix(weights, flagged, subject_of_item), subject_of_item
    return Contrast(
        merits=(scores - worst) / (best - worst),
        flagged=flagged,
        groups=paired.groups_of(usable),
        subjects=matched_subjects,
        fills_subjects=fills_subjects,
        weights=weights,
        worth=float(shares[paired.slices[slice_]].sum()) * (best - worst),
    )


def _spread_over_subjects(flagged: Values, subjects: Values) -> tuple[bool, float]:
    """Tell whether some subjects have more than their share of flags, and how much of the flags' variance is within.

    Where they do, a system that is good at those subjects would seem to have an advantage. No score is looked at, so
    the choice that rests on this cannot favour an outcome.
    """
    sizes = np.bincount(subjects)
    if len(sizes) == 1:
        return False, 1.0
    shares = np.bincount(subjects, flagged) / sizes
    within = float(sizes @ (shares * (1 - shares)) / (len(flagged) * flagged.var()))
    chi_squared = len(flagged) * (1 - within)
    return bool(special.chdtrc(len(sizes) - 1, chi_squared) < _UNEVEN_BELOW_P), within


def _with_flagged_mix(weights: Values, flagged: Values, subjects: Values) -> Values:
    """Reweigh the clean items, so that each subject weighs as much among them as among the flagged ones."""
    of_flagged, of_clean = (np.bincount(subjects, weights * side)[subjects] for side in (flagged, ~flagged))
    return weights * np.divide(of_flagged, of_clean, out=np.ones(len(weights)), where=~flagged)


def _ends_of_scale(scores: Values) -> tuple[float, float]:
    """Return the ends of the scores' scale: 0 and 1, or 0 and 100, or else the lowest and the highest score."""
    lowest, highest = float(scores.min()), float(scores.max())
    if lowest >= 0 and highest <= 1:
        return 0.0, 1.0
    if could_be_percentages(lowest, highest):
        return 0.0, 100.0
    if highest == lowest:  # Any width will do, so long as nothing is divided by zero.
        return lowest, lowest + 1
    return lowest, highest
