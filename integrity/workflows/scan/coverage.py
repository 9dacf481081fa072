"""The account of a corpus: what was read of each shard, and what was not."""

from typing import Any

from corpora_adapters.batch import Coverage, Note
from corpora_adapters.reader import MEMBER
from corpora_adapters.shards import Piece, Shard
from integrity.audit.manifest import LISTED, Manifest, Problem, digest
from integrity.workflows.corpus import no_documents
from integrity.workflows.scan.plan import Plan


class Account:
    """Takes the pieces in order, and fills in the manifest and the rows of shards.parquet."""

    def __init__(self, plan: Plan, manifest: Manifest) -> None:
        self._plan, self._manifest = plan, manifest
        self.rows: list[dict[str, Any]] = []
        self._offsets = 0, 0
        self._without_field = 0

    def add(self, piece: Piece, coverage: Coverage) -> tuple[int, int]:
        """Returns the rows, and the characters, of the shard's earlier pieces."""
        shard, manifest = piece.shard, self._manifest
        if piece.is_first:
            self._offsets = 0, 0
            reason = coverage.textless or "it holds no documents"
            self.rows.append(_row(shard.name, shard.corpus, "no_text", reason, shard) | {"format": coverage.format})
        row, offsets = self.rows[-1], self._offsets
        self._offsets = offsets[0] + coverage.rows, offsets[1] + coverage.characters

        def problem(note: Note) -> Problem:
            return Problem(
                shard.name + (MEMBER + note.member if note.member else ""),
                None if note.row is None else note.row + offsets[0],
                note.reason,
            )

        row["documents"] += coverage.documents
        row["bytes"] += coverage.bytes
        row["damaged"] += coverage.damaged
        self._without_field += coverage.without_field
        manifest.damaged += map(problem, coverage.damage[: LISTED - len(manifest.damaged)])
        faults = [fault for fault in map(problem, coverage.faults) if fault not in manifest.unread[-LISTED:]]
        if faults and row["status"] != "unread":
            row["status"], row["reason"] = "unread", "; ".join(_located(fault, shard.name) for fault in faults)
            row["reason"] += f"; and {more} more" if (more := coverage.unread - len(coverage.faults)) else ""
        elif row["documents"] and row["status"] == "no_text":
            row["status"], row["reason"] = "read", None
        manifest.unread += faults[: LISTED - len(manifest.unread)]
        return offsets

    def close(self) -> None:
        manifest = self._manifest
        for skipped in self._plan.skipped:
            self.rows.append(_row(*skipped))
            if skipped.status == "unread" and len(manifest.unread) < LISTED:
                manifest.unread.append(Problem(skipped.name, None, skipped.reason))
        for row in self.rows:
            corpus = manifest.corpora[row["corpus"]]
            corpus.shards += row["documents"] > 0
            corpus.documents += row["documents"]
            corpus.bytes += row["bytes"]
            corpus.unread += row["status"] == "unread"
            if row["status"] == "unread" and row["documents"]:
                row["status"] = "partial"
            elif row["status"] in ("no_text", "excluded") and len(manifest.skipped) < LISTED:
                manifest.skipped.append(Problem(row["shard"], None, row["reason"]))
        manifest.documents = sum(corpus.documents for corpus in manifest.corpora)
        manifest.complete = not any(corpus.unread for corpus in manifest.corpora)
        manifest.damaged_records = sum(row["damaged"] for row in self.rows)
        manifest.corpus_sha256 = digest(
            sorted((row["relative"], row["size"] or 0, row["documents"]) for row in self.rows if row["documents"])
        )
        if not manifest.documents:
            raise no_documents([(row["shard"], row["reason"]) for row in self.rows], self._plan.corpora)
        if self._without_field:
            fields = " or ".join(map(repr, manifest.settings.text_fields))
            manifest.warnings.append(
                f"{self._without_field:,} records have no field {fields}, so all of their text was scanned."
            )


def _row(name: str, corpus: int, status: str, reason: str, shard: Shard | None) -> dict[str, Any]:
    row = {
        "shard": name,
        "corpus": corpus,
        "status": status,
        "reason": reason,
        "documents": 0,
        "bytes": 0,
        "damaged": 0,
    }
    return row | {
        "format": None,
        "location": shard and (shard.name if shard.is_remote else shard.location),  # a URL's query may be a secret
        **{column: shard and getattr(shard, column) for column in ("size", "relative", "identity")},
    }


def _located(fault: Problem, shard: str) -> str:
    place = [fault.shard.removeprefix(shard).removeprefix(MEMBER), "" if fault.row is None else f"row {fault.row}"]
    return ": ".join(filter(None, [*place, fault.reason]))
