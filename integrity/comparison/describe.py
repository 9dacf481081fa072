"""Describes each system by itself: its scores on the slices, the gap between them, and its spread over prompts."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.results import Gap, PromptSpread, Slice, SliceScore
from integrity.stats.estimate import (
    MIN_VARIED_VALUES,
    Estimate,
    bounds_of_difference,
    fisher_p,
    mean_gap,
    newcombe,
    within,
)

_ROUNDING_ERROR = 1e-12  # A spread or a lead below this is an artefact of floating point.
_GAP_SLICES = (Slice.CONTAMINATED, Slice.CLEAN)


def slice_scores(paired: PairedScores, slices: Sequence[Slice] = ()) -> Iterator[SliceScore]:
    """Score every system on every slice, or on those given."""
    for system, name in enumerate(paired.names):
        for slice_ in slices or paired.slices:
            low, high = paired.score_interval(system, slice_, paired.settings.alpha)
            yield SliceScore(
                system=name,
                slice=slice_,
                n=paired.size(slice_),
                score=paired.score(system, slice_),
                ci_low=low,
                ci_high=high,
                llama2_z=_llama2_z(paired, system, slice_),
            )


def _llama2_z(paired: PairedScores, system: int, slice_: Slice) -> float:
    """Return the Z of the slice's mean among random samples of as many items (Touvron et al. 2023)."""
    if not paired.is_mean or slice_ == Slice.ALL:
        return math.nan
    spread = float(paired.values(system, Slice.ALL).std())
    if spread <= _ROUNDING_ERROR:
        return math.nan
    # The paper's Z is of means over items, also where the scores are macro averages.
    gap = float(paired.values(system, slice_).mean() - paired.values(system, Slice.ALL).mean())
    return gap / spread * math.sqrt(paired.size(slice_))


def gaps(paired: PairedScores) -> Iterator[Gap]:
    """Give each system's gap between the contaminated and the clean slice, if there are both."""
    if not paired.has_both_slices:
        return
    alpha = paired.settings.alpha
    for system, name in enumerate(paired.names):
        gap = slice_gap(paired, system)
        if paired.is_right_or_wrong[system] and paired.groups is None and paired.macro_subjects is None:
            contaminated, clean = paired.values(system, Slice.CONTAMINATED), paired.values(system, Slice.CLEAN)
            low, high = newcombe(contaminated, clean, alpha)
            p = fisher_p(contaminated, clean)
        else:
            low, high = within(gap.interval(alpha), bounds_of_difference(paired.bounds))
            p = gap.p
        on_all, on_clean = paired.score(system, Slice.ALL), paired.score(system, Slice.CLEAN)
        yield Gap(
            system=name,
            difference=gap.value,
            ci_low=low,
            ci_high=high,
            naive_p=p,
            all_minus_clean=on_all - on_clean,
            gpt3_relative=(on_clean - on_all) / on_all if on_all else math.nan,
        )


def slice_gap(paired: PairedScores, system: int, rival: int | None = None) -> Estimate:
    """Estimate the contaminated slice less the clean one, in a system's score or else in its lead over a rival."""
    if not paired.is_mean:
        return _bootstrapped_gap(paired, system, rival)
    tables = [paired.table(slice_) for slice_ in _GAP_SLICES]
    values = np.concatenate([table.values[system] - (0 if rival is None else table.values[rival]) for table in tables])
    is_contaminated = np.arange(len(values)) < paired.size(Slice.CONTAMINATED)
    groups = weights = None
    if paired.groups is not None:
        groups = np.concatenate([paired.groups[paired.slices[slice_]] for slice_ in _GAP_SLICES])
    if paired.macro_subjects is not None:
        weights = np.concatenate([paired.weights(slice_) for slice_ in _GAP_SLICES])
    return mean_gap(values, is_contaminated, groups, weights)


class _Bootstrapped(NamedTuple):
    """A score or a lead on one slice, with its variance over the bootstrap's resamples."""

    units: int
    variance: float
    value: float


def _bootstrapped_gap(paired: PairedScores, system: int, rival: int | None) -> Estimate:
    """Estimate the gap in a corpus-level metric, which has no per-item scores from which to take a variance."""
    contaminated = _bootstrap(paired, system, rival, Slice.CONTAMINATED)
    clean = _bootstrap(paired, system, rival, Slice.CLEAN)
    smaller, larger = sorted((contaminated, clean))
    error = math.sqrt(_floored_variance(smaller, larger) + larger.variance)
    return Estimate(contaminated.value - clean.value, error, smaller.units - 1)


def _floored_variance(smaller: _Bootstrapped, larger: _Bootstrapped) -> float:
    """Give a thin slice at least the larger one's variance for each unit, as `mean_gap` does for means.

    A few units may show no spread by chance, which the test would take for certainty.
    """
    if smaller.units >= MIN_VARIED_VALUES:
        return smaller.variance
    return max(smaller.variance, larger.variance * larger.units / smaller.units)


def _bootstrap(paired: PairedScores, system: int, rival: int | None, slice_: Slice) -> _Bootstrapped:
    resampler = paired.resampler(slice_)
    if rival is None:
        value = resampler.scores[system]
        resampled = resampler.bootstrapped[:, system]
    else:
        value = resampler.scores[system] - resampler.scores[rival]
        resampled = resampler.gains(system, rival)
    return _Bootstrapped(units=paired.units(slice_), variance=float(np.var(resampled)), value=float(value))


def prompt_spreads(paired: PairedScores) -> Iterator[PromptSpread]:
    """Give the spread over prompts of each system that had several."""
    weights = paired.table(Slice.ALL).weights
    for system, by_prompt in enumerate(paired.by_prompt):
        if not by_prompt:
            continue
        scores = {prompt: float(np.average(values, weights=weights)) for prompt, values in by_prompt.items()}
        yield PromptSpread(
            system=paired.names[system],
            scores=scores,
            mean=float(np.mean(list(scores.values()))),
            sd=float(np.std(list(scores.values()), ddof=1)),
            rank_flips=tuple(name for rival, name in enumerate(paired.names) if _order_flips(paired, system, rival)),
        )


def _order_flips(paired: PairedScores, system: int, rival: int) -> bool:
    """Tell whether the system beats its rival under one prompt and loses under another."""
    differences = paired.prompt_differences(system, rival, Slice.ALL)
    if differences is None:
        return False
    leads = np.average(differences, axis=0, weights=paired.table(Slice.ALL).weights)
    return bool(leads.min() < -_ROUNDING_ERROR and leads.max() > _ROUNDING_ERROR)
