"""The command `integrity check`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from integrity.cli import console, options
from integrity.errors import InputError

if TYPE_CHECKING:
    from integrity.findings.results import Checked, Drafted

_DATASET_PANEL = "For a data set"
_EXPERIMENT_PANEL = "For an experiment"


def check(
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="DATASET_DIR | EXPERIMENT.toml", help="A folder of splits, or a manifest.", show_default=False
        ),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An earlier run's JSON: only new findings fail.")
    ] = None,
    registry: options.RegistryFiles = None,
    init: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Write the manifest, from this folder of result logs.",
            rich_help_panel=_EXPERIMENT_PANEL,
        ),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(metavar="RUNS", help="Say what to cut to fit so many.", rich_help_panel=_EXPERIMENT_PANEL),
    ] = None,
    subset: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A configuration to check. Repeatable.",
            show_default="all of them",
            rich_help_panel=_DATASET_PANEL,
        ),
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Thresholds and waivers, as TOML.",
            show_default="integrity.toml in the folder",
            rich_help_panel=_DATASET_PANEL,
        ),
    ] = None,
    corpus: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="A corpus to scan for the test items. Repeatable.", rich_help_panel=_DATASET_PANEL
        ),
    ] = None,
    model: options.Models = None,
    group: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="The document or author that must stay in one split.", rich_help_panel=_DATASET_PANEL
        ),
    ] = None,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Also write a .html, .xml (JUnit), .md or .json file. Repeatable."
        ),
    ] = None,
    format: Annotated[
        str | None, typer.Option(metavar="html|junit|md|json", help="The format of -o, or else of standard output.")
    ] = None,
    redact: Annotated[bool, typer.Option("--redact", help="Leave the items' text out.")] = False,
    question: options.Question = None,
    answer: options.Answer = None,
    choices: options.Choices = None,
    context: options.Context = None,
    id_field: options.Id = None,
    as_json: options.Json = False,
) -> None:
    """Check whether a data set, or an experiment, is fit to release."""
    from integrity.workflows import check as workflow
    from integrity.workflows.arguments import as_paths

    if init:
        _show_draft(workflow.check(path, init=init, registry=registry), as_json=as_json)
        return
    printed_format = _printed_format(format, writes_files=bool(output), as_json=as_json)
    result = workflow.check(
        path,
        strict=strict,
        baseline=baseline,
        registry=registry,
        budget=budget,
        config=config,
        corpus=as_paths(corpus or ()),
        model=model or (),
        group=group,
        subset=subset or (),
        redact=redact,
        question=question,
        answer=answer,
        choices=choices or (),
        context=context,
        id=id_field,
        output=output,
        format=format,
    )
    _show_result(result, printed_format)
    if not result.complete:
        raise typer.Exit(console.INCOMPLETE)
    if not result.passed:
        raise typer.Exit(console.GATE_FAILED)


def _printed_format(asked_format: str | None, *, writes_files: bool, as_json: bool) -> str | None:
    """Choose the format of standard output, or None for the summary. With -o, --format applies to the files."""
    printed_format = None if writes_files else asked_format
    if not as_json:
        return printed_format
    if printed_format and printed_format.lower() != "json":
        raise InputError("--json and --format both say what to print. Give one, or name a file for --format with -o.")
    return "json"


def _show_result(result: "Checked", printed_format: str | None) -> None:
    from integrity.cli.views.check import summary
    from integrity.reporting.checks.formats import render

    if printed_format:
        sys.stdout.buffer.write(render(result, printed_format).encode())
    else:
        console.show(summary(result))


def _show_draft(drafted: "Drafted", *, as_json: bool) -> None:
    from integrity.cli.views.check import draft_summary

    if as_json:
        console.show_json(drafted)
    else:
        console.show(draft_summary(drafted))
