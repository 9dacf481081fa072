"""Writes a paper's table as a LaTeX fragment that needs only booktabs, and fits one column of an ACL paper."""

import re
from collections.abc import Iterable, Iterator, Sequence

from integrity.comparison.results import Analysis
from integrity.formatting import one_line
from integrity.reporting.latex import escape
from integrity.reporting.paper.caption import caption
from integrity.reporting.paper.layout import COLUMN_GAP_EM, MARK_EM, Panel, block_em, floats_of, overhang_em, text_em
from integrity.reporting.paper.table import ADVANTAGE_MARK, NO_SCORE, WORSE_MARK, Block, Cell, paper_table

_MARK_COMMANDS = {WORSE_MARK: r"\dagger", ADVANTAGE_MARK: r"\ddagger"}
_LONGEST_LABEL_CHARACTERS = 60
# A word that is wider than a wrapped cell may be must be able to break anywhere, though only as a last resort.
_LONGEST_UNBROKEN_EM = 5.5
_LONGEST_UNBROKEN_IN_CAPTION_EM = 12.0
_LAST_RESORT_BREAK = r"\penalty5000{}"
_PART_OF_A_LONG_WORD = re.compile(r".{1,4}[ ,.]?")
_WORD_WITH_ITS_BREAK = re.compile(r"[^ _/|-]*[ _/|-]?")


def render(analyses: Sequence[Analysis]) -> str:
    """Write one float, or several if the table is taller than a page."""
    table = paper_table(analyses)
    caption_text = caption(analyses, table)
    label = _label(analyses)
    first, *others = floats_of(table, caption_text)
    fills_line = len(first) > 1 or bool(others)
    captions = [
        rf"\caption{{{_breakable(caption_text, _LONGEST_UNBROKEN_IN_CAPTION_EM)}}}" + f"\n\\label{{{label}}}",
        *(rf"\caption{{Results continued from Table~\ref{{{label}}}.}}" for _ in others),
    ]
    lines = [r"% Needs \usepackage{booktabs}."]
    for panels, float_caption in zip([first, *others], captions, strict=True):
        lines += [
            r"\begin{table}[tp]",
            r"\centering\footnotesize",
            rf"\setlength{{\tabcolsep}}{{{COLUMN_GAP_EM / 2:g}em}}",
            "\n\\par\\medskip\n".join(_tabular(panel, fills_line=fills_line) for panel in panels),
            float_caption,
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _label(analyses: Sequence[Analysis]) -> str:
    words = re.findall("[a-z0-9]+", " ".join(analysis.benchmark for analysis in analyses).lower())
    return f"tab:{'-'.join(['compare', *words])}"[:_LONGEST_LABEL_CHARACTERS].rstrip("-")


def _tabular(panel: Panel, *, fills_line: bool) -> str:
    """Panels that stand above each other fill the line, so that their rules are equally long."""
    names = "l" if panel.names_fit else rf"p{{\dimexpr\linewidth-{panel.scores_em + 0.01:.2f}em\relax}}"
    numbers = "".join(
        rf"r@{{\hspace{{{overhang_em(column) + (MARK_EM if column is panel.columns[-1] else COLUMN_GAP_EM):g}em}}}}"
        if overhang_em(column) or column is panel.columns[-1]
        else "r"
        for column in panel.columns
    )
    if fills_line or not panel.names_fit:
        environment, arguments = "tabular*", rf"{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{names}{numbers}}}"
    else:
        environment, arguments = "tabular", f"{{@{{}}{names}{numbers}}}"
    lines = [
        rf"\begin{{{environment}}}{arguments}",
        r"\toprule",
        *_benchmark_headings(panel.blocks),
        _row("System", (escape(column.heading) for column in panel.columns)),
        r"\midrule",
        *(
            _row(_name(system, panel), (_cell(column.cells.get(system, NO_SCORE)) for column in panel.columns))
            for system in panel.systems
        ),
    ]
    if any(column.items for column in panel.columns):
        lines += [r"\midrule", _row("Items", (column.items for column in panel.columns))]
    return "\n".join([*lines, r"\bottomrule", rf"\end{{{environment}}}"])


def _benchmark_headings(blocks: Sequence[Block]) -> Iterator[str]:
    cells, rules = [], []
    first = 2
    for block in blocks:
        heading = escape(block.heading)
        if text_em(block.heading) > block_em(block):
            heading = rf"\parbox[b]{{{block_em(block):.2f}em}}{{\centering {_breakable(block.heading)}}}"
        cells.append(rf"\multicolumn{{{len(block.columns)}}}{{c}}{{{heading}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + len(block.columns) - 1}}}")
        first += len(block.columns)
    yield _row("", cells)
    yield " ".join(rules)


def _row(first: str, others: Iterable[str]) -> str:
    return " & ".join([first, *others]) + r" \\"


def _name(system: str, panel: Panel) -> str:
    if panel.names_fit:
        # After a rule or a row, LaTeX would take a leading parenthesis or bracket for an argument.
        return escape(system) if system[:1].isalnum() else f"{{}}{escape(system)}"
    return rf"\raggedright\hangindent=0.5em {_breakable(system)}"


def _cell(cell: Cell) -> str:
    text = escape(cell.text).replace("-{}", "$-$" if cell.text.startswith("-") else "-")
    if cell.is_best:
        text = rf"\textbf{{{text}}}"
    if cell.marks:
        text += rf"\rlap{{$^{{{''.join(_MARK_COMMANDS[mark] for mark in cell.marks)}}}$}}"
    return text


def _breakable(text: str, longest_unbroken_em: float = _LONGEST_UNBROKEN_EM) -> str:
    """Escape a text so that it can wrap, however long its words are."""
    pieces = []
    for word in _WORD_WITH_ITS_BREAK.findall(one_line(text)):
        parts = _PART_OF_A_LONG_WORD.findall(word) if text_em(word) > longest_unbroken_em else [word]
        pieces.append(_LAST_RESORT_BREAK.join(map(escape, parts)))
    return "".join(pieces).replace("-{}", r"-\allowbreak{}")
