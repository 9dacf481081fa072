"""A score table's rows, and the columns that say which item and which system a row is about."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from integrity.scores.values import as_id


@dataclass(frozen=True)
class Table:
    """A score table, or some of its rows."""

    source: str
    records: list[dict[str, Any]]
    rows: Sequence[int]
    """Where each record stands in the source, as an editor counts, for messages."""
    columns: list[str]
    id_column: str | None
    system_column: str | None
    metric_column: str | None = None
    """The column of scores, if the table itself has said which it is."""

    def cells(self, column: str) -> list[str]:
        """Return a column's cells as text, in the form in which ids are compared."""
        return [as_id(record.get(column)) for record in self.records]

    def parts_by(self, column: str, *, name_of_blank: str = "") -> dict[str, "Table"]:
        """Return a table for each value of a column, in the order in which the values first appear."""
        positions = defaultdict(list)
        for position, name in enumerate(self.cells(column)):
            positions[name or name_of_blank].append(position)
        return {name: self.take(of_name) for name, of_name in positions.items()}

    def take(self, positions: Iterable[int]) -> "Table":
        """Return a table with the same columns and only these records."""
        kept = list(positions)
        return dataclasses.replace(
            self, records=[self.records[position] for position in kept], rows=[self.rows[position] for position in kept]
        )
