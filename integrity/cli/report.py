"""`integrity report`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import integrity
from integrity.cli import console, options
from integrity.formatting import inert

_REVIEW_PANEL = "Review (recorded in the audit, and disclosed in every report)"


def report(
    audit: Annotated[Path, typer.Argument(metavar="AUDIT", help="The folder that a scan wrote.")],
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="html, md, tex, json, card (a model card's table) or lm-eval (the clean items, for its --samples). "
            "By default as -o is named, or else html.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="By default, HTML goes into the audit and the others to standard output.",
        ),
    ] = None,
    redact: Annotated[
        bool,
        typer.Option("--redact", help="Leave all item and corpus text out of the HTML, so that it can be published."),
    ] = False,
    cleaned: Annotated[
        Path | None, typer.Option(metavar="DIR", help="With --format card: the copy that `integrity clean` wrote.")
    ] = None,
    task: Annotated[
        list[str] | None,
        typer.Option(metavar="BENCHMARK=TASK", help="With --format lm-eval: a benchmark's task there. Repeatable."),
    ] = None,
    item: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Show an item's evidence instead. Repeat it for several.")
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="SCORE", help="The score from which a match contaminates.", rich_help_panel=_REVIEW_PANEL),
    ] = None,
    overrule: Annotated[
        str | None,
        typer.Option(
            metavar="VERDICT", help="Give each --item this verdict; none withdraws it.", rich_help_panel=_REVIEW_PANEL
        ),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why it is overruled.", rich_help_panel=_REVIEW_PANEL)
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write an audit's report, show an item's evidence, or review its verdicts."""
    from integrity.reporting import page
    from integrity.reporting.evidence import lines_of_items
    from integrity.workflows.report.formats import ReportFormat, choose_format

    if as_json and not output:
        format = format or ReportFormat.JSON
    report_format = choose_format(format, output)
    if item is None and output is None and report_format == ReportFormat.HTML:  # A page is of no use in a terminal.
        output = audit.expanduser() / (page.REDACTED_NAME if redact else page.NAME)
    shows_evidence = item is not None and report_format != ReportFormat.JSON

    text = integrity.report(
        audit,
        output,
        format=ReportFormat.JSON if shows_evidence else report_format,  # The terminal's view adds colour to it.
        redact=redact,
        item=item,
        threshold=threshold,
        overrule=overrule,
        reason=reason,
        cleaned=cleaned,
        task=task,
    )
    if shows_evidence:
        evidence = json.loads(text)
        console.show(lines_of_items(evidence if isinstance(evidence, list) else [evidence]))
    else:
        _show_report(text, output, report_format, as_json=as_json)


def _show_report(text: str, output: Path | None, report_format: str, *, as_json: bool) -> None:
    """Print the report, or where it was written. With --json, any report but a JSON one is wrapped in an object."""
    if output and as_json:
        console.show_json({"path": output, "format": report_format, "text": None})
    elif output:
        print(inert(f"Wrote {output}"))
    elif as_json and report_format not in ("json", "lm-eval"):
        console.show_json({"path": None, "format": report_format, "text": text})
    else:
        sys.stdout.buffer.write(text.encode())
