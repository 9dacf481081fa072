"""Words what a probe of a model found."""

from collections.abc import Sequence

from integrity.audit.probed import Guard, Probe, Probed, ProbeTest, ProbeVerdict
from integrity.formatting import count

DESCRIPTIONS_DECIDE_NOTHING = "They describe the items and decide nothing: easy text scores well without any leak."
UNGUARDED = (
    "Unguarded: no reference model has shown that a model which never saw these items would score otherwise. "
    "Name one with --reference, or try --reference auto if the benchmark is a well-known one."
)
_UNGUARDED_IN_REPORT = "The result is unguarded, since no reference model checked those tests."

_GUARDS = {
    Guard.RECORDED_SHUFFLE: "recorded shuffle",
    Guard.REFERENCE: "reference model",
    Guard.HELD_OUT: "held-out items",
    Guard.NONE: "unguarded",
}


def conclusion(result: Probed) -> str:
    """Say what the verdict means."""
    tests = _listed([probe.test for probe in result.probes if probe.verdict == result.verdict])
    if result.verdict == ProbeVerdict.SEEN:
        return (
            f"{result.model} shows that it has seen {result.benchmark}, by {tests}. Where the tests' assumptions hold, "
            f"a model that has not gets this verdict at most {result.alpha:.0%} of the time."
        )
    if result.verdict == ProbeVerdict.NO_EVIDENCE:
        return (
            f"{result.model} shows no sign of having seen {result.benchmark}, by {tests}. That does not clear it: "
            f"a few copies in pretraining, or reworded ones, rarely leave a trace.{_unjudged_recitations(result)}"
        )
    return f"No test gives a verdict on {result.model} and {result.benchmark}.{_unjudged_recitations(result)}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _unjudged_recitations(result: Probed) -> str:
    """Point to recitations that did not make the verdict `seen`, which another verdict must not hide."""
    if not any(recitation.recited for recitation in result.recitations):
        return ""
    if any(probe.test == ProbeTest.RECITATION and probe.p is None for probe in result.probes):
        return " It does recite items word for word, which only a sound control can judge."
    return " It does recite items word for word, but too few more than its control, which may have leaked too."


def conclusion_with_caveat(result: Probed) -> str:
    """Say what the verdict means to the reader of a report, who cannot run the probe again."""
    return f"{conclusion(result)} {_UNGUARDED_IN_REPORT}" if result.unguarded else conclusion(result)


def tests_with_p(result: Probed) -> str:
    """Name the tests that gave the verdict, as in "option-order (adjusted p = 0.003)"."""
    return " and ".join(
        f"{probe.test} (adjusted p = {p_value(probe.p_adjusted)})"
        for probe in result.probes
        if probe.verdict == result.verdict
    )


def methods(result: Probed) -> str:
    """Word a probe for the methods section of a paper."""
    items = f"{result.items_probed:,} of the {count(result.benchmark_items, 'item')} of {result.benchmark}"
    opening = f"We probed {result.model}{' through an endpoint' if result.endpoint else ''} on {items}"
    if result.references:
        opening += f", with {' and '.join(result.references)} for reference"
    outcomes = [
        f"{probe.test} on {count(probe.n, 'item')} (p = {p_value(probe.p_adjusted)})"
        for probe in result.probes
        if probe.p_adjusted is not None
    ]
    sentences = [f"{opening}."]
    if outcomes:
        sentences.append(f"The tests, with Holm's correction for their number, were {', '.join(outcomes)}.")
    return " ".join([*sentences, conclusion_with_caveat(result)])


def guard(probe: Probe) -> str:
    return _GUARDS[probe.guard] if probe.guard else ""


def p_value(p: float | None) -> str:
    return "" if p is None else f"{p:.2g}"


def left_out(probe: Probe) -> list[str]:
    """Give a sentence for each reason for which items were left out, the commonest first."""
    reasons = sorted(probe.left_out.items(), key=lambda reason: -reason[1])
    return [f"Left out {count(items, 'item')}: {reason}." for reason, items in reasons]
