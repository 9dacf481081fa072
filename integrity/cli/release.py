"""The command `integrity release`."""

from pathlib import Path
from typing import Annotated

import typer

import integrity
from integrity.cli import console, options


def release(
    dataset: Annotated[Path, typer.Argument(metavar="DATASET_DIR", help="The data set's folder. It is not changed.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="A new folder for the copy.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and write nothing.")] = False,
    shuffle: Annotated[
        bool, typer.Option("--shuffle", help="Put items and options in a random order, which `probe` can test for.")
    ] = False,
    hold_back: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="Keep this share of the test items, such as 20%, in DIR-private."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Repeat an earlier draw.", show_default="a random one")
    ] = None,
    question: options.Question = None,
    answer: options.Answer = None,
    choices: options.Choices = None,
    context: options.Context = None,
    id_field: options.Id = None,
    as_json: options.Json = False,
) -> None:
    """Write a mended copy of a data set, with its card, canary and checksums."""
    result = integrity.release(
        dataset,
        output,
        dry_run=dry_run,
        shuffle=shuffle,
        hold_back=hold_back,
        seed=seed,
        question=question,
        answer=answer,
        choices=choices or (),
        context=context,
        id=id_field,
    )
    if as_json:
        console.show_json(result)
    else:
        from integrity.cli.views.release import summary

        console.show(summary(result))
