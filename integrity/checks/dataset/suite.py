"""`integrity.check`."""

import dataclasses
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from integrity.audit.folder import Audit
from integrity.benchmark.fields import Fields
from integrity.checks import gate
from integrity.checks.dataset import card, exposure, measurement, repeats, structure
from integrity.checks.dataset.layout import Dataset, open_dataset
from integrity.checks.results import FAIL, Check, Checked
from integrity.registry.store import Registry
from integrity.workflows.arguments import several
from integrity.workflows.scan.api import scan

CHECKS: dict[str, Callable[[Dataset], Check]] = {
    "split-counts": structure.split_counts,
    "schema": structure.schema,
    "unique-ids": structure.unique_ids,
    "empty-fields": structure.empty_fields,
    "duplicates": repeats.duplicates,
    "conflicting-answers": repeats.conflicting_answers,
    "split-leakage": repeats.split_leakage,
    "group-leakage": repeats.group_leakage,
    "answer-balance": measurement.answer_balance,
    "precision": measurement.precision,
    "canary": card.canary,
    "plain-text": card.plain_text,
    "licence": card.licence,
    "release-date": card.release_date,
    "documentation": card.documentation,
    "croissant": card.croissant,
    "checksums": card.checksums,
}


def check(
    dataset: "str | os.PathLike[str]",
    *,
    strict: bool = False,
    config: "str | os.PathLike[str] | None" = None,
    baseline: "str | os.PathLike[str] | None" = None,
    corpus: Any = (),
    model: str | Sequence[str] = (),
    registry: Any = (),
    group: str | None = None,
    redact: bool = False,
    question: str | None = None,
    answer: str | None = None,
    choices: str | Sequence[str] = (),
    context: str | None = None,
    id: str | None = None,
) -> Checked:
    """Check whether the data set in a folder is fit to release. The arguments are the flags of `integrity check`."""
    path = Path(dataset).expanduser()
    own = path / gate.CONFIG
    settings = gate.read_config(
        Path(config) if config else own if own.is_file() else None, [*CHECKS, "overlap", "cutoff"]
    )
    settings = msgspec.structs.replace(settings, strict=strict or settings.strict, group=group or settings.group)
    known, given = gate.read_baseline(Path(baseline) if baseline else None), settings.fields.get
    fields = Fields(
        question or given("question"),
        answer or given("answer"),
        several(choices or given("choices"), split=True),
        context or given("context"),
        id or given("id"),
    )
    opened = open_dataset(path, fields, settings)
    dated = exposure.cutoff(opened, several(model, split=True), Registry(several(registry)))
    audit = _scan(opened, corpus) if corpus else None
    results = {name: run(opened) for name, run in CHECKS.items()} | {
        "overlap": exposure.overlap(opened, audit),
        "cutoff": dated,
    }
    checks = [gate.settled(dataclasses.replace(result, id=name), settings, known) for name, result in results.items()]
    if redact:
        checks = [
            dataclasses.replace(own, findings=tuple(dataclasses.replace(found, texts=()) for found in own.findings))
            for own in checks
        ]
    guesses = dict.fromkeys(
        ", ".join(f"{role} = {column}" for role, column in split.fields.items()) for split in opened.splits.values()
    )
    complete = audit is None or audit.complete
    counts = {name: len(split.items) for name, split in opened.splits.items()}
    return Checked(
        opened.name,
        complete and all(own.status != FAIL for own in checks),
        complete,
        counts,
        "; ".join(guesses),
        tuple(checks),
        (
            f"Not checked: {', '.join(opened.unread[:3])}{' and others' if opened.unread[3:] else ''}. If they hold "
            "records, save them as JSON Lines, CSV or Parquet and name them in the card's `configs`.",
        )
        if opened.unread
        else (),
    )


def _scan(dataset: Dataset, corpus: Any) -> Audit:
    items = [
        {
            "question": row.item.question,
            "choices": row.item.choices,
            "answer": row.item.answer,
            "context": row.item.context,
        }
        for row in dataset.tested
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # what was not read becomes a finding
        return scan(items, corpus)
