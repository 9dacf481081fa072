"""Which of an audit's matches are leaks. `clean` removes their documents, and audit.json counts them."""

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
    """Yield the matches that count against some items, in the table's order and with at least these columns."""
    verdicts = match_verdicts.MatchVerdicts(manifest)
    leaking = (Verdict.CONTAMINATED, Verdict.SUSPECT) if include_suspect else (Verdict.CONTAMINATED,)
    for batch in tables.batches(folder, "matches", list(dict.fromkeys([*columns, *match_verdicts.COLUMNS]))):
        for match in batch.to_pylist():
            if match["item"] in items and verdicts.of(match) in leaking:
                yield match
