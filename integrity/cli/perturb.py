"""`integrity perturb`."""

from pathlib import Path
from typing import Annotated

import typer

import integrity
from integrity.cli import console, options


def perturb(
    benchmark: Annotated[
        str, typer.Argument(metavar="BENCHMARK", help="A file or folder of test items, or a name such as mmlu.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Where the twins go: a file, or for a folder also a folder."
        ),
    ],
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives other twins.")] = 0,
    labels: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="New labels for the choices, such as WXYZ, where records spell theirs out."),
    ] = None,
    question: options.Question = None,
    answer: options.Answer = None,
    choices: options.Choices = None,
    context: options.Context = None,
    id_field: options.Id = None,
    as_json: options.Json = False,
) -> None:
    """Write twins of the items, and the lm-eval tasks that run them."""
    result = integrity.perturb(
        benchmark,
        output,
        seed=seed,
        labels=labels,
        question=question,
        answer=answer,
        choices=choices or (),
        context=context,
        id=id_field,
    )
    if as_json:
        console.show_json(result)
    else:
        from integrity.cli.views.perturb import summary

        console.show(summary(result))
