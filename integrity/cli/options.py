"""The options that several commands share, as types for their parameters."""

from typing import Annotated

import typer

_FIELDS_PANEL = "Fields (guessed unless given; dotted paths reach nested ones)"
_WHERE_PANEL = "Where it runs"
_SCORES_PANEL = "Scores"

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Split = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="The benchmark's split, or `all`.", show_default="the one that is scored"),
]
Subset = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A configuration or subject. Repeatable.", show_default="all of them"),
]
Question = Annotated[
    str | None, typer.Option(metavar="FIELD", help="The benchmark's question.", rich_help_panel=_FIELDS_PANEL)
]
Answer = Annotated[
    str | None,
    typer.Option(metavar="FIELD", help="Its answer, as text, a letter or an index.", rich_help_panel=_FIELDS_PANEL),
]
Choices = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIELD", help="Its choices: one list, or columns as in A,B,C,D.", rich_help_panel=_FIELDS_PANEL
    ),
]
Context = Annotated[
    str | None, typer.Option(metavar="FIELD", help="The passage that it asks about.", rich_help_panel=_FIELDS_PANEL)
]
Id = Annotated[str | None, typer.Option("--id", metavar="FIELD", help="An item's id.", rich_help_panel=_FIELDS_PANEL)]
TextField = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIELD", help="Read only this field of the corpus. Repeatable.", rich_help_panel=_FIELDS_PANEL
    ),
]
Workers = Annotated[
    int | None,
    typer.Option(metavar="N", help="Processes to use.", show_default="every core", rich_help_panel=_WHERE_PANEL),
]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on a Ray cluster: HOST:PORT, or auto.", rich_help_panel=_WHERE_PANEL),
]
Part = Annotated[
    str | None,
    typer.Option(metavar="I/N", help="Do only this share, as one job of an array.", rich_help_panel=_WHERE_PANEL),
]
Merge = Annotated[
    bool,
    typer.Option(
        "--merge", help="Gather what the parts have done, and name any missing.", rich_help_panel=_WHERE_PANEL
    ),
]
Models = Annotated[
    list[str] | None, typer.Option("--model", "-m", metavar="NAME", help="A model, by any of its ids. Repeatable.")
]
RegistryFiles = Annotated[
    list[str] | None, typer.Option("--registry", metavar="FILE", help="Your own dates, as TOML. Repeatable.")
]
Systems = Annotated[
    list[str] | None,
    typer.Option(
        "--system", metavar="NAME", help="Only these; * is a wildcard. Repeatable.", rich_help_panel=_SCORES_PANEL
    ),
]
Metric = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A log's metric; or pass@K, bleu, chrf, f1.", rich_help_panel=_SCORES_PANEL),
]
Filter = Annotated[
    str | None, typer.Option(metavar="NAME", help="Which lm-eval filter, or HELM split.", rich_help_panel=_SCORES_PANEL)
]
Gold = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE",
        help="Reference text, when SCORES are system outputs. Repeatable.",
        rich_help_panel=_SCORES_PANEL,
    ),
]
