"""`integrity.check`, which hands its work to the checks of a data set or to those of an experiment."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, overload

from integrity.benchmark.fields import Fields
from integrity.errors import InputError
from integrity.files import as_path, write_bytes
from integrity.findings.results import Checked, Drafted
from integrity.registry.store import Registry
from integrity.reporting.checks.formats import FORMATS, render
from integrity.workflows.arguments import as_tuple
from integrity.workflows.check.gate import read_baseline

_logger = logging.getLogger(__name__)
_DEFAULT_MANIFEST = "experiment.toml"

_AnyPath = str | os.PathLike[str]


@overload
def check(path: _AnyPath | None = None, *, init: _AnyPath, registry: Any = ()) -> Drafted: ...


@overload
def check(
    path: _AnyPath | None,
    *,
    strict: bool = False,
    baseline: _AnyPath | None = None,
    registry: Any = (),
    budget: int | None = None,
    config: _AnyPath | None = None,
    corpus: Any = (),
    model: str | Sequence[str] = (),
    group: str | None = None,
    redact: bool = False,
    question: str | None = None,
    answer: str | None = None,
    choices: str | Sequence[str] = (),
    context: str | None = None,
    id: str | None = None,
    init: None = None,
    output: _AnyPath | Sequence[_AnyPath] | None = None,
    format: str | None = None,
    subset: str | Sequence[str] = (),
) -> Checked: ...


def check(
    path: _AnyPath | None = None,
    *,
    strict: bool = False,
    baseline: _AnyPath | None = None,
    registry: Any = (),
    budget: int | None = None,
    config: _AnyPath | None = None,
    corpus: Any = (),
    model: str | Sequence[str] = (),
    group: str | None = None,
    redact: bool = False,
    question: str | None = None,
    answer: str | None = None,
    choices: str | Sequence[str] = (),
    context: str | None = None,
    id: str | None = None,
    init: _AnyPath | None = None,
    output: _AnyPath | Sequence[_AnyPath] | None = None,
    format: str | None = None,
    subset: str | Sequence[str] = (),
) -> Checked | Drafted:
    """Check whether a data set's folder, or the experiment in a TOML manifest, is fit to release.

    The keywords are the flags of `integrity check`. `output` names one file or several to write the result to. Each
    is in the format that its suffix names, unless `format` is given: "html", "junit", "md" or "json".

    With `init`, a folder of result logs, nothing is checked. A first manifest is written to `path`, which is
    experiment.toml by default, and the result says what it holds.
    """
    if init is not None:
        return _draft(as_path(path or _DEFAULT_MANIFEST, "path"), as_path(init, "init"), Registry(as_tuple(registry)))
    if path is None:
        raise InputError("give a data set's folder or an experiment's manifest. `--init LOGS` writes a manifest.")
    target = as_path(path, "path")
    output_formats = _output_formats(output, format, target)
    known_findings = read_baseline(as_path(baseline, "baseline") if baseline else None)
    known_dates = Registry(as_tuple(registry))
    fields = Fields(question=question, answer=answer, choices=as_tuple(choices, split=True), context=context, id=id)

    # Each kind of check is imported only when it is needed: one loads the matcher, and the other the statistics.
    if _is_manifest(target):
        from integrity.workflows.check.experiment.checklist import check_experiment

        if config or corpus or model or group or subset or fields != Fields():
            raise InputError(
                f"{target}: is an experiment, and --config, --corpus, --model, --group, --subset and the fields are "
                "for data sets. Say these things in the manifest."
            )
        result = check_experiment(target, strict=strict, baseline=known_findings, registry=known_dates, budget=budget)
        _logger.info("Metrics: %s", result.fields or "none yet")
    else:
        from integrity.workflows.check.dataset.suite import check_dataset

        if budget is not None:
            raise InputError(f"{target}: is not a manifest (.toml), and --budget is for experiments.")
        result = check_dataset(
            target,
            asked=fields,
            config=as_path(config, "config") if config else None,
            known=known_findings,
            registry=known_dates,
            corpus=corpus,
            models=as_tuple(model, split=True),
            group=group,
            subset=subset,
            strict=strict,
            redact=redact,
        )
        _logger.info("Fields: %s", result.fields or "none yet")

    for warning in result.warnings:
        _logger.warning("%s", warning)
    for file, file_format in output_formats.items():
        write_bytes(file, render(result, file_format).encode())
    return result


def _is_manifest(path: Path) -> bool:
    return path.suffix.lower() == ".toml" and not path.is_dir()


def _draft(path: Path, logs: Path, registry: Registry) -> Drafted:
    from integrity.workflows.check.experiment_manifest.draft import draft_manifest

    if not _is_manifest(path):
        raise InputError(f"{path}: a manifest's name ends in .toml. Write: integrity check experiment.toml --init LOGS")
    drafted = draft_manifest(path, logs, registry)
    for warning in drafted.warnings:
        _logger.warning("%s", warning)
    return drafted


def _output_formats(output: Any, asked_format: str | None, target: Path) -> dict[Path, str]:
    """Choose each output file's format. A bad name is refused here, before the checks take their time."""
    files = [as_path(name, "output") for name in as_tuple(output)]
    formats = {file: (asked_format or file.suffix.removeprefix(".")).lower() for file in files}
    for name in [asked_format.lower()] if asked_format else formats.values():
        if name not in FORMATS:
            raise InputError(
                f"cannot write the format {name!r}. "
                "End -o in .html, .xml, .md or .json, or give --format html, junit, md or json."
            )
    for file in files:
        # A baseline may be kept in the data set's folder, and written again there.
        if file.exists() and file.resolve().is_relative_to(target.resolve()) and "baseline" not in file.name:
            raise InputError(f"{file}: is a file of the input. Choose another name with -o.")
    return formats
