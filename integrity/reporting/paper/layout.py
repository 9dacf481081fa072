"""Fits a table into one column of a paper, by wrapping its names and stacking its benchmarks in panels.

Widths are in em of the table's font. They are upper bounds for Computer Modern, which is wider than ACL's Times.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from integrity.formatting import one_line
from integrity.reporting.latex import is_printable
from integrity.reporting.paper.table import Block, Cell, Column, PaperTable

COLUMN_GAP_EM = 0.8
MARK_EM = 0.5
"""Marks hang into the gap after their column, so that the digits line up."""

_LINE_EM = 23.5  # ACL's column is 7.7 cm, or 219 pt, and an em of its \footnotesize is at most 9.25 pt.
_LEAST_WRAPPED_NAME_EM = 7.0
_LEAST_NAME_EM_TO_KEEP_A_BLOCK_WHOLE = 6.0
_LEAST_WRAPPED_HEADING_EM = 6.0
_BOLD_WIDENING = 1.15
_EM_BY_CHARACTERS = {"il.,:;!'": 0.28, "fjrst -()[]I": 0.4, "0123456789acegoz/\N{EN DASH}": 0.5, "mMW%@&#+=<>∞±": 1.03}
_EM_BY_CHARACTER = {character: em for characters, em in _EM_BY_CHARACTERS.items() for character in characters}
_SMALL_LETTER_EM = 0.56
_OTHER_CHARACTER_EM = 0.84
_CODE_POINT_EM = 4.0  # A character that the font lacks is spelt out.

# ACL's page holds 63 lines of the table's font. The rest is a margin for the roughness of these counts.
_LINES_IN_FLOAT = 54
_LEAST_LINES_OF_ROWS = 12
_LINES_AROUND_ROWS = 6
_CAPTION_CHARACTERS_A_LINE = 38
_RAGGED_LINE_FILL = 0.85


class Panel(NamedTuple):
    """Some of the systems under some of the benchmarks, which make one tabular."""

    systems: list[str]
    blocks: list[Block]

    @property
    def columns(self) -> list[Column]:
        return [column for block in self.blocks for column in block.columns]

    @property
    def scores_em(self) -> float:
        """The width of everything but the systems' names."""
        return _blocks_em(self.blocks)

    @property
    def names_fit(self) -> bool:
        return _names_em(self.systems) + self.scores_em <= _LINE_EM


def text_em(text: str) -> float:
    return sum(map(_character_em, one_line(text)))


def block_em(block: Block) -> float:
    """Return the width of a block from its first column to its last. A heading that is wider than that wraps."""
    columns_em = sum(map(_column_em, block.columns)) + COLUMN_GAP_EM * (len(block.columns) - 1)
    return max(columns_em, min(text_em(block.heading), _LEAST_WRAPPED_HEADING_EM))


def floats_of(table: PaperTable, caption: str) -> list[list[Panel]]:
    """Divide the table into floats that each fit a page, and those into panels that each fit a column."""
    floats: list[list[Panel]] = [[]]
    lines_left = max(_LEAST_LINES_OF_ROWS, _LINES_IN_FLOAT - len(caption) // _CAPTION_CHARACTERS_A_LINE)
    for panel in _panels(table):
        lines_by_system = _lines_by_system(panel)
        frame_lines = _LINES_AROUND_ROWS + max(_lines(block.heading, block_em(block)) for block in panel.blocks)
        if floats[-1] and frame_lines + sum(lines_by_system.values()) > lines_left:
            floats.append([])
            lines_left = _LINES_IN_FLOAT
        floats[-1].append(Panel([], panel.blocks))
        lines_left -= frame_lines
        for system, lines in lines_by_system.items():
            if lines > lines_left and floats[-1][-1].systems:
                floats.append([Panel([], panel.blocks)])
                lines_left = _LINES_IN_FLOAT - frame_lines
            floats[-1][-1].systems.append(system)
            lines_left -= lines
    return floats


def _panels(table: PaperTable) -> Iterator[Panel]:
    """Put as many benchmarks side by side as leave room for the names. A panel has only the systems that were run."""
    room_em = _LINE_EM - min(_names_em(table.systems), _LEAST_WRAPPED_NAME_EM)
    room_of_one_block_em = max(room_em, _LINE_EM - _LEAST_NAME_EM_TO_KEEP_A_BLOCK_WHOLE)
    rows_of_blocks: list[list[Block]] = []
    for block in (part for whole in table.blocks for part in _parts_that_fit(whole, room_of_one_block_em)):
        if rows_of_blocks and _blocks_em([*rows_of_blocks[-1], block]) <= room_em:
            rows_of_blocks[-1].append(block)
        else:
            rows_of_blocks.append([block])
    for blocks in rows_of_blocks:
        scored = {system for block in blocks for column in block.columns for system in column.cells}
        yield Panel([system for system in table.systems if system in scored], blocks)


def _parts_that_fit(block: Block, room_em: float) -> Iterator[Block]:
    """Split a block whose numbers are very long. An interval or a group stays with the score to its left."""
    if _blocks_em([block]) <= room_em:
        yield block
        return
    starts = [position for position, column in enumerate(block.columns) if position and column.is_score]
    if not starts:
        yield block
        return
    yield from _parts_that_fit(Block(block.heading, block.columns[: starts[-1]]), room_em)
    yield Block(block.heading, block.columns[starts[-1] :])


def _blocks_em(blocks: Sequence[Block]) -> float:
    return sum(COLUMN_GAP_EM + block_em(block) for block in blocks) + MARK_EM


def _column_em(column: Column) -> float:
    cells_em = map(_cell_em, column.cells.values())
    return max(text_em(column.heading), text_em(column.items), *cells_em) + overhang_em(column)


def _cell_em(cell: Cell) -> float:
    """In a number, a hyphen is set as a minus sign."""
    width_em = text_em(cell.text.replace("-", "+") if cell.text.startswith("-") else cell.text)
    return width_em * _BOLD_WIDENING if cell.is_best else width_em


def overhang_em(column: Column) -> float:
    """Return the room that a column needs after it, beyond the gap, if a cell has more than one mark."""
    return MARK_EM * max([0, *(len(cell.marks) - 1 for cell in column.cells.values())])


def _names_em(systems: Sequence[str]) -> float:
    return max(map(text_em, ["System", *systems]))


def _lines_by_system(panel: Panel) -> dict[str, int]:
    names_em = _LINE_EM - panel.scores_em
    return {system: _lines(system, names_em) for system in panel.systems}


def _lines(text: str, width_em: float) -> int:
    length_em = text_em(text)
    return 1 if length_em <= width_em else math.ceil(length_em / (width_em * _RAGGED_LINE_FILL))


def _character_em(character: str) -> float:
    if not is_printable(character):
        return _CODE_POINT_EM
    is_small_letter = "a" <= character <= "z" and character != "w"
    return _EM_BY_CHARACTER.get(character, _SMALL_LETTER_EM if is_small_letter else _OTHER_CHARACTER_EM)
