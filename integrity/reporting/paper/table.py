"""Works out the cells of a paper's table: a row for each system, and a column for each benchmark and slice."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from integrity.comparison.results import Analysis, EffectVerdict, PairVerdict, Slice, SliceScore
from integrity.reporting.wording.items import has_both_finer_slices
from integrity.reporting.wording.scale import Scale
from integrity.reporting.wording.standings import groups_text, has_many_systems, ranked_systems, standings_on

WORSE_MARK = "†"
ADVANTAGE_MARK = "‡"
GROUP_HEADING = "Group"
WITHOUT_LEAK_HEADING = "No leak"
SLICE_HEADINGS = {
    Slice.ALL: "All",
    Slice.CLEAN: "Clean",
    Slice.CONTAMINATED: "Cont.",
    Slice.QUESTION_ONLY: "Q only",
    Slice.QUESTION_WITH_ANSWER: "Q+A",
}
_LONGEST_INTERVAL_CHARACTERS = 18


class Cell(NamedTuple):
    """One system's entry in one column."""

    text: str
    is_best: bool = False
    marks: str = ""


NO_SCORE = Cell("\N{EN DASH}")


class Column(NamedTuple):
    """A column, whose cells go by the systems' names."""

    heading: str
    items: str
    """The number of items behind its scores, or an empty string if it holds none."""
    cells: dict[str, Cell]

    @property
    def is_score(self) -> bool:
        """Whether it holds scores, and not the intervals or groups of the column before it."""
        return bool(self.items) or self.heading == WITHOUT_LEAK_HEADING


class Block(NamedTuple):
    """Columns that stand together under a benchmark's name."""

    heading: str
    columns: list[Column]


class PaperTable(NamedTuple):
    """A table of plain text, which each format escapes and lays out for itself."""

    systems: list[str]
    blocks: list[Block]

    @property
    def columns(self) -> list[Column]:
        return [column for block in self.blocks for column in block.columns]


def paper_table(analyses: Sequence[Analysis]) -> PaperTable:
    """Order the systems by the first benchmark. Only a table of one benchmark has room for more than its slices."""
    systems = list(dict.fromkeys(system for analysis in analyses for system in ranked_systems(analysis)))
    is_single = len(analyses) == 1
    blocks = [Block(_heading(analysis), _slice_columns(analysis, with_interval=is_single)) for analysis in analyses]
    if is_single and (columns := _leak_columns(analyses[0])):
        blocks.append(Block(_heading(analyses[0]), columns))
    return PaperTable(systems, blocks)


def _heading(analysis: Analysis) -> str:
    name = analysis.benchmark or analysis.metric
    return f"{name} ↓" if analysis.lower_is_better else name


def _slice_columns(analysis: Analysis, *, with_interval: bool) -> list[Column]:
    """Follow the slice to report, which is the clean one if there is one, with its groups or else its intervals."""
    scale = Scale(analysis)
    scores_by_slice = _by_slice(analysis.scores)
    reported = Slice.CLEAN if Slice.CLEAN in scores_by_slice else Slice.ALL
    columns = []
    for slice_, scores in scores_by_slice.items():
        columns.append(_score_column(analysis, scores))
        if slice_ == reported and has_many_systems(analysis):
            groups = {standing.system: Cell(groups_text(standing)) for standing in standings_on(analysis, slice_)}
            columns.append(Column(GROUP_HEADING, "", groups))
        elif slice_ == reported and with_interval:
            spans = {scored.system: _span(scored.ci_low, scored.ci_high, scale) for scored in scores}
            columns += _interval_column(spans, scale)
    return columns


def _leak_columns(analysis: Analysis) -> list[Column]:
    """Give the finer slices, and the estimate of the full score without the leak."""
    scale = Scale(analysis)
    columns = []
    if has_both_finer_slices(analysis):
        columns += [_score_column(analysis, scores) for scores in _by_slice(analysis.finer.scores).values()]
    if estimated := [reported for reported in analysis.to_report if not math.isnan(reported.without_leak)]:
        estimates = {reported.system: Cell(scale.number(reported.without_leak)) for reported in estimated}
        spans = {
            reported.system: _span(reported.without_leak_low, reported.without_leak_high, scale)
            for reported in estimated
        }
        columns += [Column(WITHOUT_LEAK_HEADING, "", estimates), *_interval_column(spans, scale)]
    return columns


def _interval_column(spans: dict[str, Cell], scale: Scale) -> list[Column]:
    """Return the column of intervals, or none if it would leave no room for the names."""
    fits = all(len(span.text) <= _LONGEST_INTERVAL_CHARACTERS for span in spans.values())
    return [Column(f"{scale.level} CI", "", spans)] if fits else []


def _by_slice(scores: Sequence[SliceScore]) -> dict[Slice, list[SliceScore]]:
    scores_by_slice: dict[Slice, list[SliceScore]] = {}
    for scored in scores:
        scores_by_slice.setdefault(scored.slice, []).append(scored)
    return scores_by_slice


def _span(low: float, high: float, scale: Scale) -> Cell:
    """Join the ends by a dash, which is narrower than a word, unless it could be taken for a minus sign."""
    span = scale.span(low, high)
    return Cell(span if "-" in span else span.replace(" to ", "\N{EN DASH}"))


def _score_column(analysis: Analysis, scores: Sequence[SliceScore]) -> Column:
    scale = Scale(analysis)
    slice_ = scores[0].slice
    best = _best_systems(scores, lower_is_better=analysis.lower_is_better)
    worse = _beaten_by(best, analysis, slice_)
    with_advantage = {
        effect.system
        for effect in (*analysis.effects, *analysis.finer.effects)
        if effect.slice == slice_ and effect.verdict == EffectVerdict.ADVANTAGE
    }
    cells = {}
    for scored in scores:
        marked = {WORSE_MARK: worse, ADVANTAGE_MARK: with_advantage}
        marks = "".join(mark for mark, systems in marked.items() if scored.system in systems)
        cells[scored.system] = Cell(scale.number(scored.score), scored.system in best, marks)
    return Column(SLICE_HEADINGS[slice_], f"{scores[0].n:,}", cells)


def _best_systems(scores: Sequence[SliceScore], *, lower_is_better: bool) -> set[str]:
    """Return the systems that tie for the best score. A system that has no rival is not the best of anything."""
    values = [scored.score for scored in scores if not math.isnan(scored.score)]
    if len(values) < 2:
        return set()
    best = min(values) if lower_is_better else max(values)
    return {scored.system for scored in scores if math.isclose(scored.score, best)}


def _beaten_by(winners: set[str], analysis: Analysis, slice_: Slice) -> set[str]:
    beaten = set()
    for comparison in (*analysis.comparisons, *analysis.finer.comparisons):
        if comparison.slice != slice_:
            continue
        if comparison.verdict == PairVerdict.A_BETTER and comparison.a in winners:
            beaten.add(comparison.b)
        elif comparison.verdict == PairVerdict.B_BETTER and comparison.b in winners:
            beaten.add(comparison.a)
    return beaten
