"""Checks whether the test items could have been seen: in the given corpora, or by the given models."""

import contextlib
import logging
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from integrity.audit.folder import Audit, manifest_of
from integrity.audit.verdicts import Verdict
from integrity.findings.results import Check, Finding, Place, Status, finding, outcome, skipped
from integrity.registry.lookup import Publication, publication_named, snapshots
from integrity.registry.store import Registry
from integrity.registry.verdict import CutoffVerdict, compare_dates
from integrity.workflows.arguments import as_paths, paths_or_records
from integrity.workflows.check.dataset.card import stated_release_date
from integrity.workflows.check.dataset.contents import Repository
from integrity.workflows.corpus import refuse_hosted
from integrity.workflows.incomplete import IncompleteWarning
from integrity.workflows.scan import scan


def scan_test_items(repository: Repository, corpus: Any) -> Audit:
    """Scan a corpus for the test items. The audit's items are in the order of the test rows."""
    items = [row.item for row in repository.test_rows]
    records = [
        {"question": item.question, "choices": item.choices, "answer": item.answer, "context": item.context}
        for item in items
    ]
    paths, documents = paths_or_records(corpus)
    refuse_hosted(paths, "check")
    with _without_remarks_of_scan():
        return scan(records, as_paths(paths) or documents)


@contextlib.contextmanager
def _without_remarks_of_scan() -> Iterator[None]:
    """Hold back the scan's notes and warnings.

    They speak of a benchmark and of fields that the user never gave, and what was not read becomes a finding.
    """
    scan_logger = logging.getLogger("integrity.workflows.scan")
    level = scan_logger.level
    scan_logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", IncompleteWarning)
            yield
    finally:
        scan_logger.setLevel(level)


def overlap(repository: Repository, audit: Audit | None) -> Check:
    """Check that the scan read the whole corpus, and found no test item in it."""
    if not repository.test_rows:
        return skipped("there are no test items")
    if audit is None:
        return skipped("no corpus was given; name one with --corpus")
    return outcome(
        [*_gaps_in_scan(audit), *_items_not_clean(repository, audit)],
        f"no test item is in the {audit.documents:,} documents scanned",
        "Replace these items. `integrity scan` shows the evidence.",
    )


def _gaps_in_scan(audit: Audit) -> Iterator[Finding]:
    manifest = manifest_of(audit)
    for unread in manifest.unread:
        yield finding(Status.FAIL, f"{unread.shard} was not scanned: {unread.reason}")
    for index in manifest.indexes:
        detail = f"{index.name} is an index, which can miss changed copies; check the corpus itself before release"
        yield finding(Status.WARN, detail)


def _items_not_clean(repository: Repository, audit: Audit) -> Iterator[Finding]:
    weakest_first = audit.matches.select(["item", "shard", "row", "score"]).sort_by("score").to_pylist()
    best_matches = {match["item"]: Place(match["shard"], match["row"], id=None) for match in weakest_first}
    verdicts = audit.items["verdict"].to_pylist()
    for position, (row, verdict) in enumerate(zip(repository.test_rows, verdicts, strict=True)):
        if verdict == Verdict.CLEAN:
            continue
        places = [Place(row.file, row.number, row.id)]
        if position in best_matches:
            places.append(best_matches[position])
        rows = [f"{place.file} row {place.row}" for place in places]
        status = Status.FAIL if verdict == Verdict.CONTAMINATED else Status.WARN
        yield finding(status, f"a test item is {verdict}", rows, [row.excerpt], about=row.identity, places=places)


def cutoff(repository: Repository, models: Sequence[str], registry: Registry) -> Check:
    """Check that the data set became public only after each model's release. The registry outranks the card."""
    if not models:
        return skipped("no model was given; name one with --model")
    model_snapshots = [snapshot for name in models for snapshot in snapshots(name, registry)]
    publication = publication_named(repository.name, registry)
    if not publication.period:
        period = stated_release_date(repository.card, repository.croissant)
        publication = Publication(repository.name, period, source="the card")
    if not publication.period:
        return skipped("the data set has no release date to compare")

    results = [compare_dates(model, publication, registry, alias) for model, alias in model_snapshots]
    uncertain = [result.sentence for result in results if result.verdict == CutoffVerdict.UNCERTAIN]
    findings = [
        finding(Status.WARN, result.sentence)
        for result in results
        if result.verdict in (CutoffVerdict.BEFORE_CUTOFF, CutoffVerdict.BEFORE_RELEASE)
    ]
    if uncertain and not findings:
        remedy = "Find firmer dates, and add them in a --registry file."
        return Check(id="", status=Status.MANUAL, detail=" ".join(uncertain), remedy=remedy)
    return outcome(
        findings,
        "it became public only after every model's release",
        "Say so in the card, and report these models on newer or perturbed items.",
    )
