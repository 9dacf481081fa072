"""Applies a user's changes to an audit's verdicts: another threshold, and verdicts overruled with a reason."""

import dataclasses
from pathlib import Path

import msgspec
from msgspec.structs import replace

from integrity.audit import manifest, subsets, tables
from integrity.audit.changes.baseline import with_new_leaks
from integrity.audit.folder import Audit, manifest_of
from integrity.audit.layout import ANALYSIS
from integrity.audit.manifest import AuditManifest, Overrule
from integrity.audit.sources import with_documents
from integrity.audit.tally import Tally, benchmarks_with_totals, result_columns, totals_of, with_parts
from integrity.audit.verdicts import Verdict
from integrity.files import write_json

NAME = "review.json"


@dataclasses.dataclass(frozen=True)
class Review:
    """review.json. It is kept apart from audit.json, so that scanning the same inputs again does not lose it."""

    inputs: str
    """A hash of the benchmarks and the corpus that were reviewed."""
    threshold: float
    overrules: list[Overrule]


def change(audit: Audit, threshold: float | None, overrule: Overrule | None) -> None:
    """Record a new threshold, an overruled verdict or both, and rewrite the audit to match.

    An overrule replaces any earlier one of its item. If its verdict is "", it only withdraws that one.
    """
    current = manifest_of(audit)
    overrules = list(current.overrules)
    if overrule:
        overrules = [earlier for earlier in overrules if earlier.item != overrule.item]
        if overrule.verdict:
            overrules.append(overrule)
    review = Review(_hash_inputs(audit.path, current), threshold or current.settings.threshold, overrules)
    write_json(audit.path / NAME, review)
    manifest.save(audit.path, with_new_leaks(audit.path, _apply(audit.path, current, review)))


def restore(folder: Path, scanned: AuditManifest) -> AuditManifest:
    """Apply the folder's review, if it has one, to a scan that has just ended, and return the manifest to save.

    A verdict that was overruled for other inputs could hide a new leak, so such a review is set aside with a warning.
    """
    try:
        review = msgspec.json.decode((folder / NAME).read_bytes(), type=Review)
    except (OSError, ValueError, RecursionError):
        return scanned
    if review.inputs == _hash_inputs(folder, scanned):
        return _apply(folder, scanned, review)
    set_aside = (folder / NAME).replace(folder / f"review-{review.inputs[:8]}.json")
    warning = (
        "the inputs have changed since the audit was reviewed, so the review no longer applies. "
        f"It is kept in {set_aside.name}."
    )
    return replace(scanned, warnings=[*scanned.warnings, warning])


def _hash_inputs(folder: Path, scanned: AuditManifest) -> str:
    # By the former name, so that a review holds whichever of its names a benchmark had when it was made.
    benchmarks = [(benchmark.former_name or benchmark.name, benchmark.sha256) for benchmark in scanned.benchmarks]
    shards = tables.read(folder, "shards", ["location", "identity", "documents"]).to_pylist()
    return manifest.digest((benchmarks, scanned.settings.text_fields, shards))


def _apply(folder: Path, scanned: AuditManifest, review: Review) -> AuditManifest:
    """Derive every verdict afresh from the matches, rewrite the files that hold them, and return the new manifest."""
    stored = tables.read(folder, "benchmark", ["id", "unchecked", "record"]).to_pydict()
    tally = Tally(review.threshold)
    for batch in tables.batches(folder, "matches"):
        tally.add(batch.to_pydict())
    columns = tables.read(folder, "items").to_pydict()
    results = tally.results(stored["unchecked"], complete=scanned.complete)
    results = with_parts(results, columns["solution_found"], columns["passage_found"])

    overrules = [replace(overrule, was=results[overrule.item].verdict) for overrule in review.overrules]
    for overrule in overrules:
        results[overrule.item] = results[overrule.item]._replace(
            verdict=Verdict(overrule.verdict), reason=f"overruled from {overrule.was}: {overrule.reason}"
        )

    columns |= result_columns(results)
    (folder / ANALYSIS).unlink(missing_ok=True)  # it was made from the verdicts as they were
    tables.write(folder, "items", columns)
    subsets.write(folder, scanned, stored["id"], stored["record"], columns["verdict"])
    reviewed = replace(
        scanned,
        settings=replace(scanned.settings, threshold=review.threshold),
        overrules=overrules,
        totals=totals_of(scanned, results),
        benchmarks=benchmarks_with_totals(scanned, results),
    )
    return manifest.signed(with_documents(folder, reviewed))
