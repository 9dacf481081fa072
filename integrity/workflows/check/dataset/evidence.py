"""Makes findings about rows, with the rows' places and excerpts."""

from collections.abc import Iterable, Sequence

from integrity.findings.results import Finding, Place, Status, finding
from integrity.workflows.check.dataset.contents import Row
from integrity.workflows.check.dataset.differences import telling_excerpts


def finding_at(
    status: Status, detail: str, rows: Sequence[Row], texts: Iterable[str] = (), about: object = None
) -> Finding:
    """Make a finding that names its rows both in words and as fields."""
    places = [Place(row.file, row.number, row.id) for row in rows]
    return finding(status, detail, rows=[row.place for row in rows], texts=texts, about=about, places=places)


def finding_about_rows(status: Status, detail: str, rows: Sequence[Row]) -> Finding:
    """Make a finding about rows that repeat each other. It lists them all, and shows where the first two differ."""
    about = sorted((row.split, row.identity) for row in rows)
    return finding_at(status, detail, rows, telling_excerpts(rows[0], rows[1]), about)
