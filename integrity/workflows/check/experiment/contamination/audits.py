"""Holds a system's scored items against the audits of its training data."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from corpora_adapters.discover import discover
from integrity.audit.folder import Audit, manifest_of, open_audit
from integrity.audit.verdicts import Verdict
from integrity.comparison import slices
from integrity.comparison.remarks import Remarks
from integrity.errors import InputError
from integrity.findings.results import Finding, Status, finding
from integrity.records.names import name_key
from integrity.registry.names import registry_key
from integrity.reporting.wording.hosted import limits as hosted_limits
from integrity.scores.join import join
from integrity.stats.estimate import Values
from integrity.workflows.check.experiment.contamination.dating import models_of
from integrity.workflows.check.experiment.loaded import Experiment

_MIN_SHARE_OF_ITEMS_AUDITED = 0.9  # An audit that holds fewer of the scored items is taken to be of another data set.
_MAX_CORPORA_LISTED = 4


def judge_audits(experiment: Experiment, system: str, dataset: str) -> tuple[list[Finding], Values]:
    """Judge a system's audits, and mark the scored items that are clean in all of those that hold the data set."""
    spec = experiment.manifest.systems[system]
    subject = f"{system} on {dataset}"
    all_audits = [open_audit(path) for path in spec.audits]
    audits = []
    verdicts_by_audit = []
    for audit in all_audits:
        if verdicts := _verdicts_on_scored_items(experiment, audit, dataset):
            audits.append(audit)
            verdicts_by_audit.append(verdicts)
    if not audits:
        detail = f"{subject}: none of its `audits` holds the items that were scored; scan for them"
        return [finding(Status.FAIL, detail)], np.ones(len(experiment.scores[dataset].items.ids), np.bool_)

    findings = [*_limits_of_scans(audits, system, subject), *_unscanned_files(audits, spec.data, subject)]
    corpora = _corpus_names(audits)
    other_corpora = [name for name in _corpus_names(all_audits) if name not in corpora]
    if other_corpora:
        findings.append(finding(Status.FAIL, f"{subject}: {other_corpora[0]} was scanned only for other data sets"))
    is_clean = np.asarray((np.array(verdicts_by_audit) == Verdict.CLEAN).all(axis=0))
    is_contaminated = np.asarray((np.array(verdicts_by_audit) == Verdict.CONTAMINATED).any(axis=0))
    findings += _item_counts(audits, is_clean, is_contaminated, subject)
    if spec.training_data != "closed":
        findings.append(_ask_if_all_was_scanned(experiment, system, corpora))
    return findings, is_clean


def _verdicts_on_scored_items(experiment: Experiment, audit: Audit, dataset: str) -> list[str]:
    """List an audit's verdict on each scored item, with "" for one that it lacks. Give [] if it is of other items."""
    return next((verdicts for _, verdicts in verdicts_by_benchmark(experiment, audit, dataset)), [])


def verdicts_by_benchmark(experiment: Experiment, audit: Audit, dataset: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the name of each benchmark of an audit that holds the scored items, with its verdicts on them."""
    scores = experiment.scores[dataset]
    items = scores.items
    dataset_names = (registry_key(dataset), registry_key(experiment.manifest.datasets[dataset].benchmark))
    has_only_row_numbers = not items.texts and items.ids[0].isdecimal()
    for benchmark in manifest_of(audit).benchmarks:
        names = {registry_key(name) for name in (benchmark.name, benchmark.former_name) if name}
        if has_only_row_numbers and names.isdisjoint(dataset_names):
            continue  # Bare row numbers fit any benchmark, so the name must fit too.
        unused_remarks = Remarks()
        audited = slices.from_audit(audit, benchmark.name, None, unused_remarks)
        try:
            audited_ids = join(items, audited.side, unused_remarks.notes, unused_remarks.warnings)
        except InputError:
            continue
        if scores.benchmark and scores.benchmark.sha256 != benchmark.sha256:
            # The file has changed since the scan, and an item that was edited has not been scanned.
            audited_ids = {
                item_id: audited_id
                for item_id, audited_id in audited_ids.items()
                if name_key(audited.side.texts[audited_id]) in name_key(items.texts.get(item_id, ""))
            }
        if len(audited_ids) >= _MIN_SHARE_OF_ITEMS_AUDITED * len(items.ids):
            yield benchmark.name, [audited.verdicts.get(audited_ids.get(item_id, ""), "") for item_id in items.ids]


def _corpus_names(audits: Sequence[Audit]) -> list[str]:
    return list(dict.fromkeys(corpus.name for audit in audits for corpus in manifest_of(audit).corpora))


def _limits_of_scans(audits: Sequence[Audit], system: str, subject: str) -> Iterator[Finding]:
    """Name the scans that did not read all of their corpus's text."""
    for audit in audits:
        if manifest_of(audit).indexes:
            yield finding(
                Status.MANUAL, f"{system}: {audit.path} is from an index, which can miss changed copies; say so"
            )
        if hosted := manifest_of(audit).hosted:
            yield finding(Status.WARN, f"{subject}: {hosted_limits([index.name for index in hosted])} Say so")
        if not audit.complete:
            unread = manifest_of(audit).unread[0]
            yield finding(
                Status.FAIL, f"{subject}: the scan in {audit.path} is incomplete ({unread.shard}: {unread.reason})"
            )


def _unscanned_files(audits: Sequence[Audit], training_data: Sequence[Path], subject: str) -> Iterator[Finding]:
    """Name the training files that no audit lists. A shard goes by its file name and size, since it may have moved."""
    scanned = {(Path(row["shard"]).name, row["size"]) for audit in audits for row in audit.shards.to_pylist()}
    for path in training_data:
        shards = discover([str(path)]).shards
        missed = [shard.name for shard in shards if (Path(shard.name).name, shard.size) not in scanned]
        if missed:
            yield finding(
                Status.FAIL, f"{subject}: its training file {missed[0]} was not scanned, or has changed since"
            )


def _item_counts(audits: Sequence[Audit], is_clean: Values, is_contaminated: Values, subject: str) -> Iterator[Finding]:
    undecided = int((~is_clean & ~is_contaminated).sum())
    if undecided:
        yield finding(Status.WARN, f"{subject}: {undecided:,} scored items are suspect, unchecked or not in the audit")
    if any(manifest_of(audit).hosted for audit in audits):
        yield finding(
            Status.WARN,
            f"{subject}: at least {is_contaminated.sum():,} of {len(is_clean):,} scored items are contaminated, and "
            f"{is_clean.sum():,} were not found by exact phrases",
        )
    elif all(audit.complete for audit in audits):
        documents = sum(audit.documents for audit in audits)
        yield finding(
            Status.PASS,
            f"{subject}: a complete scan of {documents:,} documents; {is_contaminated.sum():,} of {len(is_clean):,} "
            f"scored items are contaminated and {is_clean.sum():,} clean",
        )


def _ask_if_all_was_scanned(experiment: Experiment, system: str, corpora: Sequence[str]) -> Finding:
    """Ask a person to confirm that nothing was left out. Warn if the registry names a corpus that seems to be."""
    registered = [name for model in models_of(experiment, system) for name in model.corpora]
    absent = [
        name
        for name in registered
        if not any(registry_key(name.removeprefix("the-")) in registry_key(corpus) for corpus in corpora)
    ]
    listed = ", ".join(corpora[:_MAX_CORPORA_LISTED])
    request = f"{system}: confirm that what was scanned ({listed}) is all of its training data"
    if absent:
        return finding(Status.WARN, f"{request}, although the registry names {', '.join(absent)}")
    return finding(Status.MANUAL, request)
