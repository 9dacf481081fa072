"""A filter block for datatrove's pipelines. It needs the datatrove extra."""

from typing import Any

from integrity.audit.verdicts import Verdict
from integrity.extras import needs_extra
from integrity.workflows.scanner import Scanner

with needs_extra("datatrove", "integrity.datatrove"):
    from datatrove.data import Document
    from datatrove.pipeline.filters.base_filter import BaseFilter
    from datatrove.pipeline.writers.disk_base import DiskWriter

__all__ = ["ContaminationFilter"]

_BATCH_DOCUMENTS = 1000  # perf/scanner.py measures batches of this size.


class ContaminationFilter(BaseFilter):  # type: ignore[misc]  # datatrove's types are not followed.
    """Drops the documents that hold a benchmark's item, in their text or in their metadata.

    `benchmarks` is a `Scanner`, or anything from which one can be made. A dropped document reaches `exclusion_writer`
    with the `filter_reason` "contaminated", and with its matches in the metadata's `contamination_matches`.
    """

    name = "Benchmark contamination"

    def __init__(
        self, benchmarks: Any, exclusion_writer: DiskWriter | None = None, batch_size: int = _BATCH_DOCUMENTS
    ) -> None:
        super().__init__(exclusion_writer, batch_size)
        self.scanner = benchmarks if isinstance(benchmarks, Scanner) else Scanner(benchmarks)

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[bool | tuple[bool, str]]:
        # datatrove's readers move every other field of a record into the metadata, and a scan reads those too.
        records = [_as_record(document) for document in batch]
        results: list[bool | tuple[bool, str]] = []
        for document, matches in zip(batch, self.scanner.match_batch(records), strict=True):
            leaks = [match for match in matches if match.verdict is Verdict.CONTAMINATED]
            if not leaks:
                if matches:
                    self.stat_update("forwarded_suspect")
                results.append(True)
                continue
            self.stat_update(*sorted({f"contaminated_by_{leak.benchmark}" for leak in leaks}))
            document.metadata["contamination_matches"] = [
                {name: leak[name] for name in ("benchmark", "id", "score", "start", "end")} for leak in leaks
            ]
            results.append((False, Verdict.CONTAMINATED.value))
        return results


def _as_record(document: Document) -> dict[str, Any]:
    """Return the record from which a document was read. A `text` in its metadata stays beside its own."""
    others = {"metadata.text" if key == "text" else key: value for key, value in document.metadata.items()}
    return {"text": document.text, **others}
