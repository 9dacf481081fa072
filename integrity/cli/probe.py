"""`integrity probe`."""

from pathlib import Path
from typing import Annotated

import typer

import integrity
from integrity.cli import console, options


def probe(
    benchmark: Annotated[
        str, typer.Argument(metavar="BENCHMARK", help="A file or folder of test items, or a name such as mmlu.")
    ],
    model: Annotated[
        str,
        typer.Option(
            "--model", "-m", metavar="NAME|FOLDER", help="A Hugging Face model, or the name that the endpoint serves."
        ),
    ],
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Ask this OpenAI-compatible server, which is sent the benchmark's text."),
    ] = None,
    reference: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL|auto", help="A model that has not seen the benchmark, as a guard. Repeatable."),
    ] = None,
    held_out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Items like the benchmark's, which the model cannot have seen.")
    ] = None,
    test: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="option-order, item-order, recitation or held-out. Repeatable.",
            show_default="all that apply",
        ),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Probe at most so many items, drawn at random.", show_default="1000")
    ] = None,
    audit: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the result in this audit, for its report and for `check`.")
    ] = None,
    split: options.Split = None,
    subset: options.Subset = None,
    question: options.Question = None,
    answer: options.Answer = None,
    choices: options.Choices = None,
    context: options.Context = None,
    id_field: options.Id = None,
    as_json: options.Json = False,
) -> None:
    """Ask a model itself whether it has seen a benchmark, with a stated false-alarm rate."""
    result = integrity.probe(
        benchmark,
        model,
        endpoint=endpoint,
        reference=reference or (),
        held_out=held_out,
        test=test or (),
        limit=limit,
        audit=audit,
        split=split,
        subset=subset,
        question=question,
        answer=answer,
        choices=choices or (),
        context=context,
        id=id_field,
    )
    if as_json:
        console.show_json(result)
    else:
        from integrity.cli.views.probe import summary

        console.show(summary(result))
