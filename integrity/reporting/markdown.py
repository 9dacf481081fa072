"""Writes a report as Markdown."""

import re

from integrity.formatting import one_line
from integrity.reporting.audit_tables import tables_of
from integrity.reporting.contents import Contents
from integrity.reporting.table import Table

_MARKUP_CHARACTER = re.compile(
    r"[\\`*_\[\]<>|&$~#!]"
    # One escaped character keeps each kind of address from becoming a link: https://, www. and e-mail.
    r"|(?<=:)/(?=/)"
    r"|(?<=www)\."
    r"|(?<=\w)@(?=\w+\.)"
)
_LIST_MARKER = re.compile(r"^(\d*)([-+.)]) ")


def render(contents: Contents) -> str:
    blocks = ["# Contamination audit", f"**{escape(contents.headline)}.** {escape(contents.extent)}"]
    blocks += map(escape, filter(None, [contents.news, contents.removal, contents.leaked_parts]))
    if contents.disclosures:
        blocks.append("\n".join(f"- {escape(sentence)}" for sentence in contents.disclosures))
    blocks += map(table, tables_of(contents))
    blocks += ["## Methods", escape(contents.methods)]
    blocks += map(escape, contents.comparison_paragraphs)
    blocks.append(f"Signature: {escape(contents.manifest.signature)}")
    return "\n\n".join(blocks) + "\n"


def escape(text: str) -> str:
    """Make a text show as it is, on one line, and not as markup, a link or a list."""
    escaped = _MARKUP_CHARACTER.sub(r"\\\g<0>", one_line(text))
    return _LIST_MARKER.sub(r"\1\\\2 ", escaped)


def table(source: Table) -> str:
    """Write a table under a heading of the second level."""
    rows = [
        [column.label for column in source.columns],
        ["--:" if column.holds_numbers else "---" for column in source.columns],
        *([escape(cell) for cell in row] for row in source.rows),
    ]
    note = ["", escape(source.note)] if source.note else []
    return "\n".join([f"## {escape(source.title)}", "", *(f"| {' | '.join(row)} |" for row in rows), *note])
