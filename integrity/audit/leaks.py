"""Which of an audit's matches are leaks. `clean` removes their documents, and audit.json counts them."""

from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Any

from integrity.audit import tables
from integrity.audit.manifest import AuditManifest
from integrity.audit.verdicts import Verdict, verdict_of_match

_JUDGED_COLUMNS = ["item", "score", "doubt"]


def leaking_matches(
    folder: Path,
    manifest: AuditManifest,
    items: Container[int],
    columns: Sequence[str],
    *,
    include_suspect: bool = False,
) -> Iterator[dict[str, Any]]:
    """Yield the matches that count against some items, in the table's order and with at least these columns."""
    threshold = manifest.settings.threshold
    # A reviewer who overrules a verdict has judged the item's matches, so all of them count, however weak.
    overruled = {overrule.item for overrule in manifest.overrules}
    for batch in tables.batches(folder, "matches", list(dict.fromkeys([*columns, *_JUDGED_COLUMNS]))):
        for match in batch.to_pylist():
            item = match["item"]
            verdict = verdict_of_match(match["score"], match["doubt"], threshold)
            if item in items and (include_suspect or item in overruled or verdict is Verdict.CONTAMINATED):
                yield match
