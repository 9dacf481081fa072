"""Ranks the systems on each slice, and finds the groups of them that the tests cannot tell apart."""

from collections.abc import Iterator, Sequence

from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.results import Comparison, PairVerdict, Slice, Standing

_ROUNDING_ERROR = 1e-12  # Scores that are closer than this are tied.


def standings(paired: PairedScores, comparisons: Sequence[Comparison]) -> Iterator[Standing]:
    """Rank the systems on each slice, the best first, from the comparisons that `compare_pairs` made."""
    differing = {
        (comparison.slice, frozenset((comparison.a, comparison.b)))
        for comparison in comparisons
        if comparison.verdict in (PairVerdict.A_BETTER, PairVerdict.B_BETTER)
    }
    for slice_ in paired.slices:
        yield from _on_slice(paired, slice_, {pair for pair_slice, pair in differing if pair_slice == slice_})


def _on_slice(paired: PairedScores, slice_: Slice, differing: set[frozenset[str]]) -> Iterator[Standing]:
    scores = {name: paired.score(system, slice_) for system, name in enumerate(paired.names)}
    ranked = sorted(scores, key=lambda name: -paired.direction * scores[name])
    groups = _runs_without_a_difference(ranked, differing)
    for position, name in enumerate(ranked):
        better = sum(abs(scores[other] - scores[name]) > _ROUNDING_ERROR for other in ranked[:position])
        yield Standing(
            system=name,
            slice=slice_,
            rank=better + 1,
            score=scores[name],
            groups=tuple(number for number, group in enumerate(groups, 1) if position in group),
        )


def _runs_without_a_difference(ranked: Sequence[str], differing: set[frozenset[str]]) -> list[range]:
    """Return the longest runs of the ranking in which no two systems differ, like the lines of Demšar (2006).

    Runs may overlap, since a system can be too close to call from two others that differ from each other.
    """
    runs: list[range] = []
    end = 0
    for start in range(len(ranked)):
        while end < len(ranked) and not any(frozenset((name, ranked[end])) in differing for name in ranked[start:end]):
            end += 1
        if not runs or end > runs[-1].stop:
            runs.append(range(start, end))
    return runs
