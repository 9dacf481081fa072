"""Runs all the checks of a data set, and puts their results together."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from integrity.benchmark.fields import Fields
from integrity.findings.results import Check, Checked, Status
from integrity.registry.store import Registry
from integrity.workflows.arguments import as_tuple
from integrity.workflows.check import gate
from integrity.workflows.check.dataset.checks import (
    code,
    exposure,
    file_hashes,
    giveaways,
    leakage,
    measurement,
    parallel,
    release,
    repeats,
    structure,
)
from integrity.workflows.check.dataset.contents import Dataset, Repository
from integrity.workflows.check.dataset.former_keys import renamed_findings
from integrity.workflows.check.dataset.reading import open_repository
from integrity.workflows.check.dataset.subsets import merged


def _in_each_subset(run_check: Callable[[Dataset], Check]) -> Callable[[Repository], Check]:
    """Make a check of a repository from one that looks at a single configuration."""
    return lambda repository: merged({each.subset: run_check(each) for each in repository.datasets}, repository)


CHECKS: dict[str, Callable[[Repository], Check]] = {
    "split-counts": _in_each_subset(structure.split_counts),
    "schema": _in_each_subset(structure.schema),
    "unique-ids": _in_each_subset(structure.unique_ids),
    "empty-fields": _in_each_subset(structure.empty_fields),
    "repeated-choices": _in_each_subset(giveaways.repeated_choices),
    "answer-in-question": _in_each_subset(giveaways.answer_in_question),
    "reference-code": _in_each_subset(code.reference_code),
    "duplicates": _in_each_subset(repeats.duplicates),
    "conflicting-answers": _in_each_subset(repeats.conflicting_answers),
    "parallel-items": parallel.parallel_items,
    "split-leakage": leakage.split_leakage,
    "group-leakage": _in_each_subset(leakage.group_leakage),
    "media-leakage": leakage.media_leakage,
    "answer-balance": _in_each_subset(measurement.answer_balance),
    "precision": _in_each_subset(measurement.precision),
    "canary": release.canary,
    "plain-text": release.plain_text,
    "licence": release.licence,
    "release-date": release.release_date,
    "documentation": release.documentation,
    "croissant": release.croissant,
    "checksums": file_hashes.checksums,
}
"""The checks that need nothing but the repository, by their ids, in the order of the report."""

_CHECK_IDS = (*CHECKS, "overlap", "cutoff")  # The last two also take a corpus and models.
_MAX_UNREAD_FILES_LISTED = 3
_NONE_ASKED = Fields()


def check_dataset(
    path: Path,
    asked: Fields,
    config: Path | None,
    known: gate.Baseline,
    registry: Registry,
    corpus: Any,
    models: Sequence[str],
    group: str | None,
    subset: str | Sequence[str],
    *,
    strict: bool,
    redact: bool,
) -> Checked:
    """Check a data set. `asked` has the fields that the user named, and `known` the findings of the baseline."""
    repository = read_repository(path, asked, config, subset, strict=strict, group=group)
    result = check_repository(repository, known, registry, corpus, models)
    if not subset:  # Otherwise a waiver may be for a configuration that was left out.
        result = dataclasses.replace(result, warnings=(*result.warnings, *_idle_waivers(result, repository.config)))
    if redact:
        result = dataclasses.replace(result, checks=tuple(map(_without_texts, result.checks)))
    return result


def read_repository(
    path: Path,
    asked: Fields = _NONE_ASKED,
    config: Path | None = None,
    subset: str | Sequence[str] | None = None,
    *,
    strict: bool = False,
    group: str | None = None,
) -> Repository:
    """Read a repository with its settings, and of its configurations those that `subset` names, or else all."""
    settings = _read_settings(path, config, strict=strict, group=group)
    return open_repository(path, _with_configured_fields(asked, settings), settings, as_tuple(subset))


def check_repository(
    repository: Repository,
    known: gate.Baseline = (),
    registry: Registry | None = None,
    corpus: Any = (),
    models: Sequence[str] = (),
) -> Checked:
    """Run every check."""
    # This comes first, so that the name of an unknown model is refused before a long scan.
    cutoff = exposure.cutoff(repository, models, registry or Registry(()))
    audit = exposure.scan_test_items(repository, corpus) if corpus and repository.test_rows else None
    results = {check_id: run_check(repository) for check_id, run_check in CHECKS.items()}
    results |= {"overlap": exposure.overlap(repository, audit), "cutoff": cutoff}

    known = {*known, *renamed_findings(repository, known)}
    checks = [
        gate.settled(dataclasses.replace(result, id=check_id), repository.config, known)
        for check_id, result in results.items()
    ]
    complete = audit is None or audit.complete
    return Checked(
        name=repository.name,
        passed=complete and all(check.status != Status.FAIL for check in checks),
        complete=complete,
        splits=_sizes_of_splits(repository),
        fields=_describe_fields(repository),
        checks=tuple(checks),
        warnings=tuple(_warnings(repository)),
        subsets={
            dataset.subset: {name: len(split.items) for name, split in dataset.splits.items()}
            for dataset in repository.datasets
        },
    )


def _sizes_of_splits(repository: Repository) -> dict[str, int]:
    sizes_of_files = {
        (name, file.path): len(file.records)
        for dataset in repository.datasets
        for name, split in dataset.splits.items()
        for file in split.files
    }
    sizes: Counter[str] = Counter()
    for (name, _), size in sizes_of_files.items():
        sizes[name] += size
    return dict(sizes)


def _warnings(repository: Repository) -> Iterator[str]:
    yield from repository.warnings
    if repository.unread:
        yield _warning_about_unread(repository.unread)
    if repository.has_several and len(repository.datasets) == 1:
        yield "Leaks into the other configurations were not looked for. Leave --subset out for that."


def _idle_waivers(result: Checked, settings: gate.Config) -> Iterator[str]:
    """Warn of each waiver whose finding is gone, or has changed."""
    idle = {name for name in settings.waivers if ":" in name}
    for check in result.checks:
        if check.status == Status.NOT_RUN:
            idle = {name for name in idle if not name.startswith(f"{check.id}:")}
        idle -= {f"{check.id}:{finding.key}" for finding in check.findings}
    for name in sorted(idle):
        yield f"The waiver {name!r} covers no finding. Remove it, or give the finding's present key."


def _read_settings(path: Path, config: Path | None, *, strict: bool, group: str | None) -> gate.Config:
    """Read the given file of settings, or else the one in the data set's folder. The flags override either."""
    if config is None and (path / gate.CONFIG_FILE_NAME).is_file():
        config = path / gate.CONFIG_FILE_NAME
    settings = gate.read_config(config, _CHECK_IDS)
    return msgspec.structs.replace(settings, strict=strict or settings.strict, group=group or settings.group)


def _with_configured_fields(asked: Fields, settings: gate.Config) -> Fields:
    return Fields(
        question=asked.question or settings.fields.get("question"),
        answer=asked.answer or settings.fields.get("answer"),
        choices=asked.choices or as_tuple(settings.fields.get("choices"), split=True),
        context=asked.context or settings.fields.get("context"),
        id=asked.id or settings.fields.get("id"),
    )


def _without_texts(check: Check) -> Check:
    findings = tuple(dataclasses.replace(finding, texts=()) for finding in check.findings)
    return dataclasses.replace(check, findings=findings)


def _describe_fields(repository: Repository) -> str:
    """Say which column each part was read from, once for each different way in which a split was read."""
    descriptions = (
        ", ".join(f"{role} = {column}" for role, column in split.fields.items())
        for dataset in repository.datasets
        for split in dataset.splits.values()
    )
    return "; ".join(dict.fromkeys(descriptions))


def _warning_about_unread(files: list[str]) -> str:
    listed = ", ".join(files[:_MAX_UNREAD_FILES_LISTED])
    if len(files) > _MAX_UNREAD_FILES_LISTED:
        listed += " and others"
    return (
        f"Not checked: {listed}. "
        "If they hold records, save them as JSON Lines, CSV or Parquet and name them in the card's `configs`."
    )
