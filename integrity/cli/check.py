"""`integrity check`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from integrity.cli import console, options
from integrity.errors import InputError


def check(
    dataset: Annotated[Path, typer.Argument(metavar="DATASET_DIR", help="A folder of splits, with its card.")],
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Thresholds and waivers, as TOML.", show_default="integrity.toml in the folder"
        ),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An earlier run's JSON: only new findings fail.")
    ] = None,
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A corpus to scan for the test items. Repeatable.")
    ] = None,
    model: options.Models = None,
    registry: options.RegistryFiles = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The document or author that must stay in one split.")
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
    """Check whether a data set is fit to release."""
    from integrity.checks.dataset import suite
    from integrity.files import write_bytes
    from integrity.match import cache
    from integrity.render.check import FORMATS, summary

    kinds = {path: (format or path.suffix[1:]).lower() for path in output or ()}
    printed = "json" if as_json else format.lower() if format and not output else None
    if unknown := [kind for kind in (*kinds.values(), printed or "json") if kind not in FORMATS]:
        raise InputError(
            f"cannot write the format {unknown[0]!r}. "
            "End -o in .html, .xml, .md or .json, or give --format html, junit, md or json."
        )
    if own := [
        path
        for path in kinds
        if path.exists() and path.resolve().is_relative_to(dataset.resolve()) and "baseline" not in path.name
    ]:
        raise InputError(f"{own[0]}: is a file of the data set. Choose another name with -o.")
    if not cache.is_warm():
        console.tell(cache.COMPILING)
    result = suite.check(
        dataset,
        strict=strict,
        config=config,
        baseline=baseline,
        corpus=[Path(entry) if "://" not in entry else entry for entry in corpus or ()],
        model=model or (),
        registry=registry,
        group=group,
        redact=redact,
        question=question,
        answer=answer,
        choices=choices or (),
        context=context,
        id=id_field,
    )
    console.tell(f"Fields: {result.fields}")
    for warning in result.warnings:
        console.Terminal().warn(warning)
    for path, kind in kinds.items():
        write_bytes(path, FORMATS[kind](result).encode())
    if printed:
        sys.stdout.buffer.write(FORMATS[printed](result).encode())
    else:
        console.show(summary(result))
    raise typer.Exit(console.INCOMPLETE if not result.complete else 0 if result.passed else console.GATE_FAILED)
