"""Asks the questions again of the contaminated items with their answer, and of those without it."""

import dataclasses
from collections.abc import Mapping

from integrity.comparison.describe import slice_scores
from integrity.comparison.effects import effects
from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.pairs import compare_pairs
from integrity.comparison.results import FinerSlices
from integrity.stats.estimate import Values


def finer_slices(paired: PairedScores, references: Mapping[str, Values]) -> FinerSlices:
    """Score and test the finer slices, as families of their own, so that no other p-value depends on them."""
    slices = list(paired.finer_slices)
    if not slices:
        return FinerSlices()
    paired = dataclasses.replace(paired, slices=paired.slices | paired.finer_slices)
    # These slices are often thin. Their sizes stand beside every figure, and need no warning of their own.
    comparisons = compare_pairs(paired, warnings=[], slices=slices)
    return FinerSlices(
        family_size=len(comparisons),
        scores=tuple(slice_scores(paired, slices)),
        comparisons=tuple(comparisons),
        effects=tuple(effects(paired, references, slices)),
    )
