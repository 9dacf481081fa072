"""Writes a paper's table as Markdown, with its caption below it."""

from collections.abc import Sequence

from integrity.comparison.results import Analysis
from integrity.reporting.markdown import escape
from integrity.reporting.paper.caption import caption
from integrity.reporting.paper.table import NO_SCORE, Cell, paper_table


def render(analyses: Sequence[Analysis]) -> str:
    """Markdown has one row of headings, so with several benchmarks each column names its own."""
    table = paper_table(analyses)
    headings = [
        f"{block.heading}: {column.heading}" if len(analyses) > 1 else column.heading
        for block in table.blocks
        for column in block.columns
    ]
    rows = [
        ["System", *map(escape, headings)],
        ["---", *("--:" for _ in headings)],
        *(
            [escape(system), *(_cell(column.cells.get(system, NO_SCORE)) for column in table.columns)]
            for system in table.systems
        ),
        ["*Items*", *(column.items for column in table.columns)],
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{escape(caption(analyses, table))}\n"


def _cell(cell: Cell) -> str:
    return f"**{cell.text}**{cell.marks}" if cell.is_best else f"{cell.text}{cell.marks}"
