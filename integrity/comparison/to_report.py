"""The score to report: that on the clean items, and an estimate of that on all items had none of them leaked."""

import dataclasses
import math
from collections.abc import Iterator, Mapping

from integrity.comparison.contrast import Contrast, contrast
from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.results import ReportedScore, Slice
from integrity.stats.estimate import Values


def scores_to_report(paired: PairedScores, references: Mapping[str, Values]) -> Iterator[ReportedScore]:
    """Give each system's score to report, if there is a clean slice. The arguments are those of `effects`."""
    if Slice.CLEAN not in paired.slices:
        return
    for system, name in enumerate(paired.names):
        low, high = paired.score_interval(system, Slice.CLEAN, paired.settings.alpha)
        reported = ReportedScore(name, paired.size(Slice.CLEAN), paired.score(system, Slice.CLEAN), low, high)
        scores = contrast(paired, system, Slice.CONTAMINATED, references)
        yield _with_estimate(reported, paired, system, scores) if isinstance(scores, Contrast) else reported


def _with_estimate(reported: ReportedScore, paired: PairedScores, system: int, scores: Contrast) -> ReportedScore:
    """Put what the references lead one to expect in place of the system's score on the contaminated items.

    Two things are uncertain: that expectation, and the sample of items, as in any score. On each side, the two
    distances to the ends of their intervals are added in squares (Zou and Donner 2008).
    """
    alpha = paired.settings.alpha
    observed = paired.score(system, Slice.ALL)
    observed_low, observed_high = paired.score_interval(system, Slice.ALL, alpha)
    expected = scores.expected_logit()
    estimate = observed - scores.inflation(expected.value)
    lowest, highest = sorted(observed - scores.inflation(end) for end in expected.interval(alpha))
    low = estimate - math.hypot(estimate - lowest, observed - observed_low)
    high = estimate + math.hypot(highest - estimate, observed_high - observed)
    bottom, top = paired.bounds
    low, estimate, high = (min(max(value, bottom), top) for value in (low, estimate, high))
    return dataclasses.replace(
        reported, without_leak=estimate, without_leak_low=low, without_leak_high=high, references=scores.references
    )
