"""The table of a comparison's scores with their intervals, which the terminal and the audit's reports share."""

from collections.abc import Sequence

from integrity.comparison.results import Analysis, Slice, SliceScore
from integrity.reporting.table import Table
from integrity.reporting.wording.items import slice_name
from integrity.reporting.wording.scale import Scale
from integrity.reporting.wording.standings import (
    GROUPS_EXPLAINED,
    groups_text,
    has_many_systems,
    ranked_systems,
    standings_on,
)


def score_table(analysis: Analysis) -> Table:
    """Give a row to each system, the best first. Many systems get their ranks and groups too."""
    scale = Scale(analysis)
    on_benchmark = f" on {analysis.benchmark}" if analysis.benchmark else ""
    direction = " (lower is better)" if analysis.lower_is_better else ""
    title = f"Scores{on_benchmark}: {scale.metric}{direction}, with {scale.level} intervals"
    note = GROUPS_EXPLAINED if has_many_systems(analysis) and analysis.standings else ""
    return Table("scores", title, *_headings_and_rows(analysis, analysis.scores), note)


def finer_score_table(analysis: Analysis) -> Table:
    """Give the scores on the contaminated items, parted by whether the answer leaked too."""
    return Table("finer", "Scores by what leaked", *_headings_and_rows(analysis, analysis.finer.scores))


def _headings_and_rows(analysis: Analysis, scores: Sequence[SliceScore]) -> tuple[list[str], list[list[str]]]:
    scale = Scale(analysis)
    systems = ranked_systems(analysis)
    cells_by_heading = {"system": {system: system for system in systems}}
    for slice_, size in {scored.slice: scored.n for scored in scores}.items():
        cells_by_heading[f">{slice_name(slice_)} (n = {size:,})"] = {
            scored.system: scale.with_span(scored.score, scored.ci_low, scored.ci_high)
            for scored in scores
            if scored.slice == slice_
        }
        standings = standings_on(analysis, slice_) if has_many_systems(analysis) else []
        if standings and slice_ == Slice.ALL:
            ranks = {standing.system: str(standing.rank) for standing in standings}
            groups = {standing.system: groups_text(standing) for standing in standings}
            cells_by_heading = {">rank": ranks, **cells_by_heading, "group": groups}
        elif standings and slice_ == Slice.CLEAN:
            cells_by_heading["clean group"] = {standing.system: groups_text(standing) for standing in standings}
    return list(cells_by_heading), [[cells[system] for cells in cells_by_heading.values()] for system in systems]
