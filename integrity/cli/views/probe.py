"""What `probe` found, for the terminal."""

import statistics
from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from integrity.audit.probed import Probe, Probed, ProbeVerdict, Recitation
from integrity.cli.views.grid import grid
from integrity.formatting import count, one_line
from integrity.reporting.evidence import HIGHLIGHT_STYLE, in_context
from integrity.reporting.wording import probes as wording

# Nothing is green, since no verdict clears a model.
_STYLES = {ProbeVerdict.SEEN: "bold red", ProbeVerdict.NO_EVIDENCE: "bold", ProbeVerdict.NOT_APPLICABLE: "bold yellow"}
_RECITATIONS_SHOWN = 3
_PROMPT_CHARACTERS_SHOWN = 120
_AFTER_CHARACTERS_SHOWN = 60


def summary(result: Probed) -> Iterator[RenderableType]:
    """Show the verdict, each test's result and reasons, and then the evidence."""
    yield Text.assemble((str(result.verdict), _STYLES[result.verdict]), f": {one_line(wording.conclusion(result))}")
    if result.unguarded:
        yield Text(wording.UNGUARDED, "yellow")
    yield Text()
    yield grid(["test", "verdict", ">items", ">p", ">adjusted", "guard"], map(_row, result.probes))
    yield Text()
    for probe in result.probes:
        yield from _details(probe)
    if result.recitations:
        yield Text()
        yield Text("The best recitations:")
        for recitation in result.recitations[:_RECITATIONS_SHOWN]:
            yield from _recitation(recitation)
    if result.items:
        yield Text()
        yield Text(_descriptions(result))


def _row(probe: Probe) -> list[str]:
    p_values = [wording.p_value(probe.p), wording.p_value(probe.p_adjusted)]
    return [probe.test, probe.verdict, f"{probe.n:,}" if probe.n else "", *p_values, wording.guard(probe)]


def _details(probe: Probe) -> Iterator[RenderableType]:
    is_format_telling = probe.format and probe.verdict == ProbeVerdict.SEEN
    strongest = f" The strongest format: {probe.format}." if is_format_telling else ""
    yield Text.assemble((str(probe.test), "bold"), one_line(f": {probe.detail}{strongest}"))
    for sentence in wording.left_out(probe):
        yield Text(f"  {sentence}", "dim")


def _recitation(recitation: Recitation) -> Iterator[RenderableType]:
    prompt = one_line(recitation.prompt)
    if len(prompt) > _PROMPT_CHARACTERS_SHOWN:
        prompt = "…" + prompt[-_PROMPT_CHARACTERS_SHOWN:]
    written, start, end = recitation.continuation, recitation.start, recitation.end
    after = one_line(written[end:])
    if len(after) > _AFTER_CHARACTERS_SHOWN:
        after = after[:_AFTER_CHARACTERS_SHOWN] + "…"
    matched = in_context(one_line(written[:start]).lstrip(), Text(one_line(written[start:end]), HIGHLIGHT_STYLE), after)
    too_few = "" if recitation.recited else ", which is too few to count"
    yield Text.assemble(
        (f"  item {one_line(recitation.id)}", "bold"), f", {recitation.words} of its own words in a row{too_few}"
    )
    for label, text in (("Given", prompt), ("Item", one_line(recitation.expected).lstrip()), ("Model", matched)):
        yield Padding.indent(Text.assemble((f"{label + ':':7}", "dim"), text), 4)


def _descriptions(result: Probed) -> str:
    scores = {
        "loss": [item.loss for item in result.items],
        "Min-K%": [item.min_k for item in result.items],
        "Min-K%++": [item.min_k_plus_plus for item in result.items if item.min_k_plus_plus is not None],
    }
    medians = ", ".join(f"{name} {statistics.median(values):.2f}" for name, values in scores.items() if values)
    return (
        f"Medians of {count(len(result.items), 'item')}: {medians}; --json has each item's. "
        + wording.DESCRIPTIONS_DECIDE_NOTHING
    )
