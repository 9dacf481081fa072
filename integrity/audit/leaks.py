"""Which of an audit's matches are leaks. `clean` removes their documents, and audit.json counts them."""

import itertools
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Any

from integrity.audit import match_verdicts, tables
from integrity.audit.manifest import AuditManifest
from integrity.audit.verdicts import Verdict


def leaking_matches(
    folder: Path,
    manifest: AuditManifest,
    items: Container[int],
    columns: Sequence[str],
    *,
    include_suspect: bool = False,
) -> Iterator[dict[str, Any]]:
    """Yield the matches that count against some items, in the table's order and with these columns."""
    verdicts = match_verdicts.MatchVerdicts(manifest)
    leaking = (Verdict.CONTAMINATED, Verdict.SUSPECT) if include_suspect else (Verdict.CONTAMINATED,)
    for matches in verdicts.batches(folder, ["item", *columns]):
        cases = zip(matches["item"], matches["verdict"], strict=True)
        counts = [item in items and verdict in leaking for item, verdict in cases]
        yield from tables.rows_of({name: list(itertools.compress(matches[name], counts)) for name in columns})
