"""Tests whether a system's score falls more from the original items to their perturbed twins than a reference's does.

Twins may be harder for every system, so a drop by itself proves nothing. If lower is better, a rise is a drop.
"""

import dataclasses
import math
from collections.abc import Mapping

import numpy as np

from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.results import EffectVerdict, Slice, TwinDrop
from integrity.stats.estimate import Values, is_binary, mean
from integrity.stats.multiple import adjust
from integrity.stats.paired import mcnemar


def twin_drops(paired: PairedScores, references: Mapping[str, Values], twins: Mapping[str, Values]) -> list[TwinDrop]:
    """Test each system that has scores on twins, and correct the p-values as one family.

    `references` holds scores on the original items, and `twins` the systems' and the references' scores on the twins.
    Both have a value for every item, which is NaN where there is no score.
    """
    uncorrected = [
        _uncorrected_drop(paired, system, references, twins)
        for system, name in enumerate(paired.names)
        if name in twins
    ]
    adjusted = adjust([drop.p for drop in uncorrected], paired.settings.correction)
    results = []
    for drop, p_adjusted in zip(uncorrected, adjusted, strict=True):
        has_advantage = p_adjusted < paired.settings.alpha and drop.excess > 0
        verdict = EffectVerdict.ADVANTAGE if has_advantage else drop.verdict
        results.append(dataclasses.replace(drop, p_adjusted=p_adjusted, verdict=verdict))
    return results


def _uncorrected_drop(
    paired: PairedScores, system: int, references: Mapping[str, Values], twins: Mapping[str, Values]
) -> TwinDrop:
    name = paired.names[system]
    on_originals = paired.values(system, Slice.ALL)
    usable = ~np.isnan(twins[name])
    reference = _closest_reference(name, references, twins)
    if reference is not None:
        in_common = usable & ~np.isnan(references[reference] - twins[reference])
        if in_common.any():
            usable = in_common
        else:
            reference = None

    drops = paired.direction * (on_originals - twins[name])[usable]
    groups = paired.groups_of(usable)
    if groups is None and is_binary(on_originals) and is_binary(twins[name][usable]):
        drop_p = mcnemar(int((drops > 0).sum()), int((drops < 0).sum()))
    else:
        drop_p = mean(drops, groups).p
    drop = TwinDrop(
        system=name,
        n=len(drops),
        drop=float(drops.mean()),
        drop_p=drop_p,
        reference=reference,
        excess=math.nan,
        ci_low=math.nan,
        ci_high=math.nan,
        p=math.nan,
        p_adjusted=math.nan,
        verdict=EffectVerdict.NOT_IDENTIFIABLE,
    )
    if reference is None:
        return drop

    reference_drops = paired.direction * (references[reference] - twins[reference])[usable]
    excess = mean(drops - reference_drops, groups)
    low, high = excess.interval(paired.settings.alpha)
    return dataclasses.replace(
        drop, excess=excess.value, ci_low=low, ci_high=high, p=excess.p, verdict=EffectVerdict.NO_EVIDENCE
    )


def _closest_reference(name: str, references: Mapping[str, Values], twins: Mapping[str, Values]) -> str | None:
    """Return the reference whose score is closest to the system's on the twins, where no memory can have raised it."""
    score = np.nanmean(twins[name])
    candidates = [other for other in references if other in twins and other != name]
    return min(candidates, key=lambda other: abs(np.nanmean(twins[other]) - score), default=None)
