"""The command `integrity compare`."""

import sys
from typing import Annotated, Any

import typer

from integrity.cli import console, options
from integrity.formatting import inert


def _option(panel: str, metavar: str, help_text: str) -> Any:
    return typer.Option(metavar=metavar, help=help_text, rich_help_panel=panel)


def compare(
    scores: Annotated[
        list[str],
        typer.Argument(metavar="SCORES", help="Score tables, or logs of harnesses such as lm-eval, Inspect and HELM."),
    ],
    audit: Annotated[str | None, _option("Slices", "DIR", "Slice by an audit, and save the analysis in it.")] = None,
    benchmark: Annotated[
        str | None, _option("Slices", "NAME", "The benchmark that was scored, or one of several.")
    ] = None,
    rule: Annotated[str | None, _option("Slices", "NAME", "Slice by one of the audit's published rules.")] = None,
    slices: Annotated[str | None, _option("Slices", "FILE", "Slice by a table of `id` and `verdict`.")] = None,
    date_column: Annotated[str | None, _option("Slices", "COLUMN", "Slice by the items' dates, at --date.")] = None,
    date: Annotated[str | None, _option("Slices", "YYYY-MM-DD", "Earlier items count as contaminated.")] = None,
    suspect: Annotated[
        str | None, _option("Slices", "SLICE", "Count suspect items as clean or as contaminated.")
    ] = None,
    reference: Annotated[
        list[str] | None,
        _option("Systems", "SCORES", "Systems that did not see the items: a file, or a name. Repeatable."),
    ] = None,
    twins: Annotated[
        list[str] | None, _option("Systems", "SCORES", "The systems' scores on perturbed twins. Repeatable.")
    ] = None,
    originals: Annotated[
        str | None, _option("Systems", "FILE", "The table of twins and originals that `perturb` wrote.")
    ] = None,
    system: options.Systems = None,
    where: Annotated[list[str] | None, _option("Scores", "COLUMN=VALUE", "Keep only these rows. Repeatable.")] = None,
    metric: options.Metric = None,
    lower_is_better: Annotated[
        bool, typer.Option("--lower-is-better", help="As for an error rate or a loss.", rich_help_panel="Scores")
    ] = False,
    average: Annotated[
        str | None,
        _option("Scores", "macro|micro", "Count each subject alike, or each item. Default: the log's."),
    ] = None,
    errors: Annotated[
        str | None, _option("Scores", "wrong|drop", "Count samples that ended in an error as wrong, or leave them out.")
    ] = None,
    filter: options.Filter = None,
    gold: options.Gold = None,
    group: Annotated[
        str | None, _option("Tests", "COLUMN", "Items that share a document: a column, or a file.")
    ] = None,
    test: Annotated[
        str | None,
        _option("Tests", "NAME", "mcnemar, randomisation, bootstrap, t or wilcoxon. By default, to suit the scores."),
    ] = None,
    correction: Annotated[str, _option("Tests", "NAME", "holm, bh or none.")] = "holm",
    alpha: Annotated[float, _option("Tests", "LEVEL", "The significance level.")] = 0.05,
    margin: Annotated[
        float | None, _option("Tests", "SIZE", "Call systems equivalent within this difference, such as 0.02.")
    ] = None,
    resamples: Annotated[int, _option("Tests", "N", "How many draws randomisation and the bootstrap make.")] = 9999,
    seed: Annotated[int, _option("Tests", "N", "The seed of the resamples.")] = 0,
    format: Annotated[
        str | None, _option("Paper", "NAME", "Print a table for a paper: tex or md. By default as -o is named.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write that table here.", rich_help_panel="Paper"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Test whether a result holds on clean items, and whether contamination helped."""
    from integrity.cli.views.compare import summary
    from integrity.workflows import compare as workflow

    analysis = workflow.compare(
        *scores,
        audit=audit,
        benchmark=benchmark,
        rule=rule,
        slices=slices,
        date_column=date_column,
        date=date,
        suspect=suspect,
        reference=reference,
        twins=twins,
        originals=originals,
        system=system or (),
        where=where or (),
        metric=metric,
        lower_is_better=lower_is_better,
        average=average,
        errors=errors,
        filter=filter,
        gold=gold,
        group=group,
        test=test,
        correction=correction,
        alpha=alpha,
        margin=margin,
        resamples=resamples,
        seed=seed,
        format=format,
        output=output,
    )
    if as_json:
        console.show_json(analysis)
    elif analysis.table and not output:
        sys.stdout.buffer.write(analysis.table.encode())
    else:
        console.show(summary(analysis))
        if output:
            print(inert(f"\nWrote {output}"))
