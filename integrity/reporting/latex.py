"""Writes a report as a LaTeX document that needs only the base packages."""

import re
from collections.abc import Iterable

from integrity.formatting import one_line
from integrity.reporting.audit_tables import tables_of
from integrity.reporting.contents import Contents
from integrity.reporting.table import Table

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{array,longtable}
\begin{document}\sloppy"""

_REPLACEMENTS = {
    **{character: "\\" + character for character in "&%$#{}"},
    # A path or a signature may break across lines after these.
    "_": r"\_\allowbreak{}",
    "/": r"/\allowbreak{}",
    "|": r"\textbar\allowbreak{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    # At the start of a table's row, these would be taken as arguments of the \\ before it.
    "[": "{[}",
    "*": "{*}",
    # These would join a neighbour in a ligature, or turn into a curly quotation mark.
    "-": "-{}",
    "`": "{`}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "∞": r"$\infty$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "↓": r"$\downarrow$",
    "\N{EN DASH}": "--{}",
}
_IN_DEFAULT_FONT = re.compile("[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")  # the characters that pdfLaTeX can set with no package

# These give a rough model of a table in \footnotesize between the margins above. Shares are of the line's width.
_LONGEST_UNWRAPPED_CHARACTERS = 24
_CHARACTERS_IN_LINE = 125
_COLUMN_GAP_CHARACTERS = 3
_COLUMN_GAP_SHARE = 0.025
_TABLE_SHARE = 0.96
_LEAST_WRAPPED_SHARE = 0.3


def render(contents: Contents) -> str:
    blocks = [
        _PREAMBLE,
        r"\section*{Contamination audit}",
        rf"\textbf{{{escape(contents.headline)}.}} {escape(contents.extent)}",
        *map(escape, filter(None, [contents.news, contents.removal, contents.leaked_parts, *contents.disclosures])),
        *map(_table, tables_of(contents)),
        r"\subsection*{Methods}",
        escape(contents.methods),
    ]
    blocks += map(escape, contents.comparison_paragraphs)
    blocks += [f"Signature: {escape(contents.manifest.signature)}", r"\end{document}"]
    return "\n\n".join(blocks) + "\n"


def escape(text: str) -> str:
    """Make a text print as it is. A character that the font lacks is written as its code point."""
    return "".join(map(_escape_character, one_line(text)))


def is_printable(character: str) -> bool:
    """Tell whether a character prints as itself, and not as its code point."""
    return character in _REPLACEMENTS or _IN_DEFAULT_FONT.match(character) is not None


def _escape_character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if _IN_DEFAULT_FONT.match(character):
        return character
    return rf"{{\tiny U+{ord(character):04X}}}\allowbreak{{}}"


def _table(table: Table) -> str:
    lines = [
        rf"\subsection*{{{escape(table.title)}}}",
        rf"{{\footnotesize\begin{{longtable}}{{{_column_specification(table)}}}",
        r"\hline",
        _row(column.label for column in table.columns),
        r"\hline\endhead",
        *map(_row, table.rows),
        r"\hline",
        r"\end{longtable}}",
    ]
    if table.note:
        lines.append(escape(table.note))
    return "\n".join(lines)


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"


def _column_specification(table: Table) -> str:
    """Let the columns with long cells wrap, and share among them the width that the other columns leave."""
    lengths = [max(map(len, cells)) for cells in zip(table.headings, *table.rows, strict=True)]
    wrapped = [length for length in lengths if length > _LONGEST_UNWRAPPED_CHARACTERS]
    unwrapped = [length for length in lengths if length <= _LONGEST_UNWRAPPED_CHARACTERS]
    unwrapped_share = sum(length + _COLUMN_GAP_CHARACTERS for length in unwrapped) / _CHARACTERS_IN_LINE
    wrapped_share = max(_LEAST_WRAPPED_SHARE, _TABLE_SHARE - unwrapped_share - _COLUMN_GAP_SHARE * len(wrapped))
    specification = ""
    for column, length in zip(table.columns, lengths, strict=True):
        if length > _LONGEST_UNWRAPPED_CHARACTERS:
            share = wrapped_share * length / sum(wrapped)
            specification += rf">{{\raggedright\arraybackslash}}p{{{share:.2f}\linewidth}}"
        else:
            specification += "r" if column.holds_numbers else "l"
    return specification
