"""Words the ranking of many systems, which stands in for their pairs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from integrity.comparison.results import Analysis, RankingVerdict, Slice, Standing
from integrity.formatting import count
from integrity.reporting.wording.items import of_benchmark, on_items
from integrity.reporting.wording.scale import Scale

GROUPS_EXPLAINED = "Systems that share a group number cannot be told apart; group 1 is the best."

_MOST_SYSTEMS_SHOWN_IN_PAIRS = 4  # Beyond this there are ten pairs or more, too many to read.
_MOST_NAMES_LISTED = 5
_MOST_GROUPS_LISTED = 6


def ranked_systems(analysis: Analysis) -> list[str]:
    """Return the systems' names from the best score on all items to the worst."""
    on_all_items = [scored for scored in analysis.scores if scored.slice == Slice.ALL]
    ranked = sorted(on_all_items, key=lambda scored: scored.score, reverse=not analysis.lower_is_better)
    return [scored.system for scored in ranked]


def has_many_systems(analysis: Analysis) -> bool:
    """Tell whether there are so many systems that their ranking and groups are shown, and not their pairs."""
    return sum(scored.slice == Slice.ALL for scored in analysis.scores) > _MOST_SYSTEMS_SHOWN_IN_PAIRS


def standings_on(analysis: Analysis, slice_: Slice) -> list[Standing]:
    """Return the ranking on one slice, the best system first."""
    return [standing for standing in analysis.standings if standing.slice == slice_]


def groups_text(standing: Standing) -> str:
    """Give a system's groups, as in "2" or "2-4". They are runs of the ranking, so their numbers have no gap."""
    first, last = min(standing.groups), max(standing.groups)
    return str(first) if first == last else f"{first}-{last}"


def listed(names: Sequence[str]) -> str:
    """List the first few names, as in "a, b and c" or "a, b, c, d and 7 others"."""
    if len(names) > _MOST_NAMES_LISTED:
        shown = names[: _MOST_NAMES_LISTED - 1]
        names = [*shown, f"{len(names) - len(shown):,} others"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def standings_sentences(analysis: Analysis, scale: Scale) -> Iterator[str]:
    """Word the ranking on each slice, and what becomes of it on the clean items."""
    sizes = {scored.slice: scored.n for scored in analysis.scores}
    for slice_, size in sizes.items():
        if standings := standings_on(analysis, slice_):
            yield f"{on_items(analysis, slice_, size)}, {_leaders(standings, scale)}. {_groups(standings)}."
    if analysis.rankings:
        yield orders_summary(analysis)


def _leaders(standings: Sequence[Standing], scale: Scale) -> str:
    def with_score(standing: Standing) -> str:
        return f"{standing.system} ({scale.score(standing.score)})"

    leader, *rivals = [standing for standing in standings if 1 in standing.groups]
    place = "shares first place among" if standings[1].rank == 1 else "ranks first of"
    opening = f"{with_score(leader)} {place} {len(standings):,} systems"
    if rivals:
        return f"{opening}, and cannot be told apart from {listed([with_score(rival) for rival in rivals])}"
    return f"{opening}, significantly ahead of {with_score(standings[1])}"


def _groups(standings: Sequence[Standing]) -> str:
    places_by_group: dict[int, list[int]] = {}
    for place, standing in enumerate(standings, 1):
        for group in standing.groups:
            places_by_group.setdefault(group, []).append(place)
    if len(places_by_group) == 1:
        return "No two systems differ significantly"
    sentence = f"The ranking falls into {len(places_by_group):,} groups, within which no two differ significantly"
    if len(places_by_group) > _MOST_GROUPS_LISTED:
        return sentence
    runs = [
        f"{places[0]} to {places[-1]}" if len(places) > 1 else str(places[0]) for places in places_by_group.values()
    ]
    return f"{sentence}: places {'; '.join(runs)}"


def orders_summary(analysis: Analysis) -> str:
    """Count the pairs by what the clean items say of their order."""
    verdicts = Counter(ranking.verdict for ranking in analysis.rankings)
    changed = sum(ranking.changed for ranking in analysis.rankings)
    return (
        f"On the clean items{of_benchmark(analysis)}, the order holds for {verdicts[RankingVerdict.HOLDS]:,} of "
        f"{count(len(analysis.rankings), 'pair')}, is reversed for {verdicts[RankingVerdict.REVERSED]:,}, and is "
        f"inconclusive for {verdicts[RankingVerdict.INCONCLUSIVE]:,}. From clean to contaminated items, the lead "
        f"changes significantly in {count(changed, 'pair')} (Welch test)."
    )
