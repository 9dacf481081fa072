"""The command `integrity clean`."""

from pathlib import Path
from typing import Annotated

import typer

from integrity.cli import console, options


def clean(
    audit: Annotated[Path, typer.Argument(metavar="AUDIT", help="The folder that a complete scan wrote.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="A new folder for the copy.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would go, by benchmark and source, and write nothing.")
    ] = False,
    benchmark: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Act on this benchmark's leaks only. Repeatable.")
    ] = None,
    include_suspect: Annotated[bool, typer.Option("--include-suspect", help="Remove suspect matches too.")] = False,
    cut: Annotated[
        bool, typer.Option("--cut", help="Cut out the matched spans, and keep the rest of each document.")
    ] = False,
    margin: Annotated[
        int | None, typer.Option(metavar="N", help="With --cut: characters to cut on either side.", show_default="200")
    ] = None,
    tag: Annotated[
        bool, typer.Option("--tag", help="Drop nothing, and add the fields contaminated and contaminated_by.")
    ] = False,
    tag_prefix: Annotated[
        str | None, typer.Option(metavar="WORD", help="With --tag: start the names of those fields with WORD_.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write the corpus without its contaminated documents."""
    from integrity.cli.views.clean import summary
    from integrity.workflows.clean import clean as write_cleaned_copy

    result = write_cleaned_copy(
        audit,
        output,
        cut=cut,
        margin=margin,
        include_suspect=include_suspect,
        benchmark=benchmark,
        tag=tag,
        tag_prefix=tag_prefix,
        dry_run=dry_run,
    )
    if as_json:
        console.show_json(result)
    else:
        console.show(summary(result, cut=cut, tag=tag))
