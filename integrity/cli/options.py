"""Options that several commands share."""

from typing import Annotated

import typer

_FIELDS = "Fields (guessed unless given; dotted paths reach nested ones)"
_WHERE = "Where it runs"

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Question = Annotated[
    str | None, typer.Option(metavar="FIELD", help="The benchmark's question.", rich_help_panel=_FIELDS)
]
Answer = Annotated[
    str | None,
    typer.Option(metavar="FIELD", help="Its answer, as text, a letter or an index.", rich_help_panel=_FIELDS),
]
Choices = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD", help="Its choices: one list, or columns as in A,B,C,D.", rich_help_panel=_FIELDS),
]
Context = Annotated[
    str | None, typer.Option(metavar="FIELD", help="The passage that it asks about.", rich_help_panel=_FIELDS)
]
Id = Annotated[str | None, typer.Option("--id", metavar="FIELD", help="An item's id.", rich_help_panel=_FIELDS)]
TextField = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD", help="Read only this field of the corpus. Repeatable.", rich_help_panel=_FIELDS),
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Processes to use.", show_default="every core", rich_help_panel=_WHERE)
]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on a Ray cluster: HOST:PORT, or auto.", rich_help_panel=_WHERE),
]
Part = Annotated[
    str | None, typer.Option(metavar="I/N", help="Do only this share, as one job of an array.", rich_help_panel=_WHERE)
]
Merge = Annotated[
    bool, typer.Option("--merge", help="Gather what the parts have done, and name any missing.", rich_help_panel=_WHERE)
]
Models = Annotated[
    list[str] | None, typer.Option("--model", "-m", metavar="NAME", help="A model, by any of its ids. Repeatable.")
]
RegistryFiles = Annotated[
    list[str] | None, typer.Option("--registry", metavar="FILE", help="Your own dates, as TOML. Repeatable.")
]
Systems = Annotated[
    list[str] | None,
    typer.Option("--system", metavar="NAME", help="Only these; * is a wildcard. Repeatable.", rich_help_panel="Scores"),
]
Metric = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Which of a log's metrics; or bleu, chrf, f1.", rich_help_panel="Scores"),
]
Filter = Annotated[
    str | None, typer.Option(metavar="NAME", help="Which lm-eval filter, or HELM split.", rich_help_panel="Scores")
]
Gold = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE", help="Reference text, when SCORES are system outputs. Repeatable.", rich_help_panel="Scores"
    ),
]
