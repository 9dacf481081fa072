"""Tests whether contamination helped a system, by holding it against reference systems that did not see the items."""

import dataclasses
import math
from collections.abc import Mapping, Sequence

import numpy as np

from integrity.comparison.contrast import Contrast, Obstacle, contrast
from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.results import Effect, EffectVerdict, Slice
from integrity.stats.advantage import MIN_PANEL_REFERENCES, mantel_haenszel
from integrity.stats.estimate import Values
from integrity.stats.multiple import adjust
from integrity.stats.surplus import surplus_test

_RIGHT_ABOVE = 0.5  # The tests need right and wrong answers, so scores are cut in the middle of their scale.

_NO_LIKE_ITEMS = "no clean and contaminated items of like difficulty tell it from the references"
_NO_PANEL = (
    f"suggestive only: it takes {MIN_PANEL_REFERENCES} different references to show how much systems differ anyway"
)
_WHOLE_SUBJECTS = (
    "suggestive only: the contaminated items are nearly whole subjects, so being good at those would look the same"
)
_EXTRAPOLATED = "its clean score is outside the references' range, so the panel extrapolates"


def effects(
    paired: PairedScores,
    references: Mapping[str, Values],
    slices: Sequence[Slice] = (Slice.CONTAMINATED,),
) -> list[Effect]:
    """Test each system on each of `slices` against the clean items, and correct the p-values as one family.

    `references` holds each reference's score on every item, with NaN where it lacks one.
    """
    uncorrected = []
    for slice_ in slices:
        for system, name in enumerate(paired.names):
            scores = contrast(paired, system, slice_, references)
            if isinstance(scores, Obstacle):
                effect = Effect(name, EffectVerdict.NOT_IDENTIFIABLE, scores.reason)
            else:
                effect = _uncorrected_effect(name, scores, paired.settings.alpha)
            uncorrected.append(dataclasses.replace(effect, slice=slice_))
    adjusted = adjust([effect.p for effect in uncorrected], paired.settings.correction)
    results = []
    for effect, p_adjusted in zip(uncorrected, adjusted, strict=True):
        verdict = effect.verdict
        is_significant = p_adjusted < paired.settings.alpha
        if verdict == EffectVerdict.ADVANTAGE and not is_significant:
            verdict = EffectVerdict.NO_EVIDENCE
        results.append(dataclasses.replace(effect, p_adjusted=p_adjusted, verdict=verdict))
    return results


def _uncorrected_effect(name: str, scores: Contrast, alpha: float) -> Effect:
    """Test one system. The verdict is `advantage` wherever the figures point that way, however large the p."""
    right = (scores.merits > _RIGHT_ABOVE).astype(np.float64)
    odds = mantel_haenszel(right[:, -1], right[:, :-1], scores.flagged, scores.groups, alpha)
    surplus = surplus_test(right, scores.flagged, scores.groups, scores.subjects)
    if math.isnan(odds.value) or math.isnan(surplus.p):
        return Effect(name, EffectVerdict.NOT_IDENTIFIABLE, _NO_LIKE_ITEMS, references=scores.references)

    prediction = scores.prediction
    caveats = []
    if scores.fills_subjects:
        caveats.append(_WHOLE_SUBJECTS)
    if not (prediction and surplus.is_checked):
        caveats.append(_NO_PANEL)
    is_suggestive = bool(caveats)
    if prediction and prediction.outside:
        caveats.append(_EXTRAPOLATED)
    # Within subjects a true advantage may go with an odds ratio below 1, since that is taken across them.
    points_up = (odds.value > 1 or scores.subjects is not None) and (prediction is None or prediction.t > 0)
    return Effect(
        system=name,
        verdict=EffectVerdict.ADVANTAGE if points_up else EffectVerdict.NO_EVIDENCE,
        detail="; ".join(caveats),
        references=scores.references,
        odds_ratio=odds.value,
        ci_low=odds.low,
        ci_high=odds.high,
        p=surplus.p,
        mantel_haenszel_p=odds.p,
        panel_t=prediction.t if prediction else math.nan,
        panel_p=prediction.p if prediction else math.nan,
        inflation=scores.inflation(prediction.logit.value) if prediction else math.nan,
        suggestive=is_suggestive,
    )
