"""Keeps an audit's review, which is a threshold and decisions, and rewrites the audit's verdicts to follow it."""

import hashlib
import logging
import os
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from integrity.audit import manifest, subsets, tables
from integrity.audit.changes.baseline import with_new_leaks
from integrity.audit.decisions.decision import Decision, merged, not_in
from integrity.audit.decisions.making import DecisionMaker
from integrity.audit.decisions.ruling import rule
from integrity.audit.layout import REVIEW, remove_analyses
from integrity.audit.manifest import AuditManifest, Overrule
from integrity.audit.sources import with_documents
from integrity.audit.tally import benchmarks_with_totals, result_columns, totals_of, with_parts
from integrity.errors import InputError
from integrity.files import write_json
from integrity.formatting import count

logger = logging.getLogger(__name__)

_TIME_OF_FORMAT_1 = datetime(2000, 1, 1, tzinfo=UTC)  # It recorded none, so any other decision is to be later.


class Review(msgspec.Struct, frozen=True):
    """review.json. It is kept apart from audit.json, so that scanning again does not lose it."""

    inputs: str  # a hash of the benchmarks and the corpus
    threshold: float
    overrules: list[Overrule]  # what the decisions came to; format 1 has nothing else
    benchmarks: list[str] = []  # their hashes
    decisions: list[Decision] | None = None  # those that the audit alone has; None in format 1
    from_file: list[Decision] = []  # those of the suite's file, which each scan reads anew
    file: str | None = None  # that file, as a path from the audit's folder

    @property
    def own(self) -> list[Decision]:
        return self.decisions or []

    @property
    def in_force(self) -> list[Decision]:
        return merged(self.own, self.from_file)

    def is_file(self, folder: Path, path: Path) -> bool:
        """Tell whether a path is that of the suite's decisions file."""
        return self.file is not None and (folder / self.file).resolve() == path.resolve()

    def with_file(self, decisions: Sequence[Decision]) -> "Review":
        """Take what the suite's file has. The audit lets go of those decisions, so that a deleted line is undone."""
        return replace(self, decisions=not_in(decisions, self.own), from_file=list(decisions))


def current(folder: Path, finished: AuditManifest) -> Review:
    """Return the review of a finished audit, which is empty if it has had none."""
    try:
        review = _load(folder) or Review("", finished.settings.threshold, finished.overrules)
    except ValueError as error:
        raise InputError(f"{folder / REVIEW} is damaged ({error}). Mend it, or run the scan again.") from None
    return _with_decisions(folder, finished, review)


def record(folder: Path, finished: AuditManifest, review: Review) -> None:
    """Keep a review, and rewrite the audit to match."""
    manifest.save(folder, with_new_leaks(folder, _apply(folder, finished, review)))


def upgrade(folder: Path) -> None:
    """Turn the overrules of format 1 into decisions, while the matches that the reviewer saw are still there."""
    try:
        review = _load(folder)
        if review and review.decisions is None:
            finished = manifest.load(folder)
            if review.inputs == _hash_inputs(folder, finished):
                write_json(folder / REVIEW, _with_decisions(folder, finished, review))
    except (ValueError, InputError):
        return  # `restore` deals with what is left.


def awaiting_scan(folder: Path, from_file: Sequence[Decision]) -> list[Decision]:
    """Return the decisions that `restore` will apply when the scan into a folder ends."""
    try:
        review = _load(folder)
    except ValueError:
        review = None  # `restore` warns of it.
    return merged(review.own if review else [], from_file)


def restore(folder: Path, scanned: AuditManifest, file: Path | None, from_file: Sequence[Decision]) -> AuditManifest:
    """Apply the folder's review and a suite's decisions to a scan that has just ended. Return the manifest to save."""
    review, warnings = _surviving(folder, scanned)
    if not (review or file):
        return replace(scanned, warnings=[*scanned.warnings, *warnings])
    review = _with_decisions(folder, scanned, review or Review("", scanned.settings.threshold, []))
    review = replace(review.with_file(from_file), file=file and os.path.relpath(file.resolve(), folder.resolve()))

    threshold = scanned.settings.threshold
    if review.threshold != threshold and not set(review.benchmarks) & set(_benchmark_hashes(scanned)):
        warnings.append(f"the threshold {review.threshold:g} was set for other benchmarks, so it no longer applies.")
        review = replace(review, threshold=threshold)
    warn_if_unshared(folder, review)
    scanned = replace(scanned, warnings=[*scanned.warnings, *warnings], decisions_file=file and str(file))
    return _apply(folder, scanned, review)


def warn_if_unshared(folder: Path, review: Review) -> None:
    """Warn of decisions that a fresh checkout would lose. The audit does not keep this warning, as a review ends it."""
    if review.file and review.own:
        file = os.path.relpath(folder.resolve() / review.file)
        command = shlex.join(["integrity", "review", str(folder), "--into", file])
        logger.warning(f"the audit has {count(len(review.own), 'decision')} that {file} lacks. Run `{command}`.")


def _load(folder: Path) -> Review | None:
    """Read review.json if it is there. Raises `ValueError` if it is damaged."""
    try:
        return msgspec.json.decode((folder / REVIEW).read_bytes(), type=Review)
    except FileNotFoundError:
        return None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _surviving(folder: Path, scanned: AuditManifest) -> tuple[Review | None, list[str]]:
    """Return the folder's review, or set it aside with a warning if it cannot be applied to a new scan."""
    try:
        review = _load(folder)
    except ValueError:
        tag = hashlib.sha256((folder / REVIEW).read_bytes()).hexdigest()
        why = f"{REVIEW} is damaged"
    else:
        # Overrules of format 1 that `upgrade` found no matches for could hide a new leak in other inputs.
        if not review or review.decisions is not None or review.inputs == _hash_inputs(folder, scanned):
            return review, []
        tag = review.inputs
        why = "the inputs have changed since the audit was reviewed"
    set_aside = (folder / REVIEW).replace(folder / f"review-{tag[:8]}.json")
    return None, [f"{why}, so the review no longer applies. It is kept in {set_aside.name}."]


def _with_decisions(folder: Path, finished: AuditManifest, review: Review) -> Review:
    """Give a review of format 1 the decisions that its overrules stand for."""
    if review.decisions is not None:
        return review
    decisions = []
    if review.overrules:
        maker = DecisionMaker(folder)
        decisions = [maker.about_item(old.item, old.verdict, old.reason) for old in review.overrules]
    dated = [replace(decision, decided=_TIME_OF_FORMAT_1) for decision in decisions]
    return replace(review, benchmarks=_benchmark_hashes(finished), decisions=dated)


def _benchmark_hashes(scanned: AuditManifest) -> list[str]:
    return [benchmark.sha256 for benchmark in scanned.benchmarks]


def _hash_inputs(folder: Path, scanned: AuditManifest) -> str:
    # By the former name, so that a review holds whichever of its names a benchmark had when it was made.
    benchmarks = [(benchmark.former_name or benchmark.name, benchmark.sha256) for benchmark in scanned.benchmarks]
    shards = tables.read(folder, "shards", ["location", "identity", "documents"]).to_pylist()
    return manifest.digest((benchmarks, scanned.settings.text_fields, shards))


def _apply(folder: Path, scanned: AuditManifest, review: Review) -> AuditManifest:
    """Save a review, rewrite the files that hold verdicts, and return the new manifest."""
    ruling = rule(folder, review.in_force, review.threshold, complete=scanned.complete)
    inputs, benchmarks = _hash_inputs(folder, scanned), _benchmark_hashes(scanned)
    write_json(folder / REVIEW, replace(review, inputs=inputs, benchmarks=benchmarks, overrules=ruling.overrules))

    stored = tables.read(folder, "benchmark", ["id", "record"]).to_pydict()
    columns = tables.read(folder, "items").to_pydict()
    results = with_parts(ruling.results, columns["solution_found"], columns["passage_found"])
    columns |= result_columns(results)
    remove_analyses(folder)
    tables.write(folder, "items", columns)
    subsets.write(folder, scanned, stored["id"], map(str.encode, stored["record"]), columns["verdict"])
    reviewed = replace(
        scanned,
        settings=replace(scanned.settings, threshold=review.threshold),
        overrules=ruling.overrules,
        decided_matches=ruling.decided_matches,
        reopened=ruling.reopened,
        unmatched_decisions=ruling.unmatched,
        totals=totals_of(scanned, results),
        benchmarks=benchmarks_with_totals(scanned, results),
    )
    return manifest.signed(with_documents(folder, reviewed))
