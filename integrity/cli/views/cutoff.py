"""Cutoff verdicts, for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from integrity.cli.views.grid import grid
from integrity.formatting import inert, one_line
from integrity.registry.verdict import Cutoff, CutoffVerdict

_STYLES = {
    CutoffVerdict.BEFORE_CUTOFF: "bold red",
    CutoffVerdict.BEFORE_RELEASE: "bold yellow",
    CutoffVerdict.AFTER_RELEASE: "bold green",
    CutoffVerdict.UNCERTAIN: "bold yellow",
}
_SCANNABLE_DATA = {"open": "open", "partial": "partly open"}
_HOSTED_LEAD = "With no download, look exact phrases up in a hosted index, whose server logs them:"
_FILES_LEAD = "For a full scan, stream its files:"


def summary(results: Sequence[Cutoff]) -> Iterator[RenderableType]:
    """Show each verdict with its sources and caveats, and then a matrix if there are several."""
    for alias in dict.fromkeys(result.alias for result in results if result.alias):
        notice = f"{alias} is a moving alias. Each known snapshot is answered by name; it may have meant others."
        yield Text(one_line(notice), "yellow")
    for result in results:
        yield verdict_line(result)
        yield from _details(result)
        yield Text()
    if len(results) > 1:
        yield _matrix(results)


def verdict_line(result: Cutoff) -> Text:
    """Show a verdict in its colour, with its sentence."""
    return Text.assemble((str(result.verdict), _STYLES[result.verdict]), f": {one_line(result.sentence)}")


def _details(result: Cutoff) -> Iterator[Text]:
    for label, date, sources in (
        ("benchmark", result.benchmark_date, result.benchmark_source),
        ("cutoff", result.cutoff_date, result.cutoff_source),
        ("release", result.release_date, result.release_source),
    ):
        if date:
            first_source = (sources or "").split("|")[0]
            yield Text("  " + one_line(f"{label} {date}: {first_source}"), "dim")
    for caveat in result.caveats:
        yield Text("  " + one_line(f"Caveat: {caveat}."))
    yield Text("  " + one_line(_next_step(result)))
    for command in result.commands:
        yield Text(f"  {_HOSTED_LEAD if command.hosted else _FILES_LEAD}")
        yield Text(f"    {inert(command.command)}", "bold")
        for caveat in command.caveats:
            yield Text("    " + one_line(f"Note: {caveat}."), "dim")


def _next_step(result: Cutoff) -> str:
    """Say whether the model's training data can be scanned, and what to do either way."""
    if result.training_data not in _SCANNABLE_DATA:
        state = "closed" if result.training_data else "not known to be open"
        return (
            f"Its training data is {state}, so it cannot be scanned: ask the model itself with `integrity probe`, "
            "or test on newer items or perturbed twins."
        )
    if result.commands:
        return f"Its training data is {_SCANNABLE_DATA[result.training_data]}."
    advice = f"scan {', '.join(result.corpora)}" if result.corpora else "its model card names the corpora to scan"
    return f"Its training data is {_SCANNABLE_DATA[result.training_data]}: {advice}."


def _matrix(results: Sequence[Cutoff]) -> RenderableType:
    """Lay out the verdicts with a row for each model and a column for each benchmark."""
    models = dict.fromkeys(result.model for result in results)
    benchmarks = dict.fromkeys(result.benchmark for result in results)
    verdicts = {(result.model, result.benchmark): result.verdict for result in results}
    rows = ([model, *(verdicts[model, benchmark] for benchmark in benchmarks)] for model in models)
    return grid(["model", *benchmarks], rows)
