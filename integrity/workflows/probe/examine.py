"""Runs the tests on models that are loaded, and corrects for their number."""

import logging
from collections.abc import Callable, Mapping, Sequence

from integrity.audit.probed import Guard, Probe, Probed, ProbeTest, ProbeVerdict
from integrity.formatting import count
from integrity.models.language.saved_calls import SavedModel
from integrity.stats.multiple import adjust
from integrity.workflows.probe import held_out, item_order, option_order, recitation
from integrity.workflows.probe.descriptions import describe, texts_to_describe
from integrity.workflows.probe.material import Material
from integrity.workflows.probe.trial import ALPHA, Measured, NotApplicableError, Trial

logger = logging.getLogger(__name__)

_PREPARE: dict[ProbeTest, Callable[[Material], Trial]] = {
    ProbeTest.OPTION_ORDER: option_order.prepare,
    ProbeTest.ITEM_ORDER: item_order.prepare,
    ProbeTest.RECITATION: recitation.prepare,
    ProbeTest.HELD_OUT: held_out.prepare,
}
_BYTES_PER_TOKEN = 4  # as is usual for English


def examine(
    material: Material, model: SavedModel, references: Sequence[SavedModel] = (), tests: Sequence[ProbeTest] = ()
) -> Probed:
    """Run these tests, or else all. One that cannot be run is not applicable, with its reason."""
    tests = tests or list(ProbeTest)
    probes: dict[ProbeTest, Probe] = {}
    trials: dict[ProbeTest, Trial] = {}
    for test in tests:
        try:
            trials[test] = _prepared(test, material, model)
        except NotApplicableError as reason:
            probes[test] = _not_applicable(test, reason)
    described = material.items if model.can_score else []
    _tell_cost(trials, texts_to_describe(described), model, references)

    measured: dict[ProbeTest, Measured] = {}
    for test, trial in trials.items():
        try:
            measured[test] = trial.run(model, references)
        except NotApplicableError as reason:
            probes[test] = _not_applicable(test, reason)
    probes |= _judged(measured)
    items = describe(described, model)

    verdicts = [probe.verdict for probe in probes.values()]
    verdict = min(verdicts, key=list(ProbeVerdict).index)
    lack_guards = [probe.guard == Guard.NONE for probe in probes.values() if probe.verdict == verdict]
    return Probed(
        verdict=verdict,
        unguarded=all(lack_guards) if verdict == ProbeVerdict.SEEN else any(lack_guards),
        benchmark=material.benchmark.name,
        benchmark_sha256=material.benchmark.sha256,
        benchmark_items=len(material.benchmark.items),
        items_probed=len(material.items),
        model=model.name,
        references=tuple(reference.name for reference in references),
        held_out=(material.held_out.path or material.held_out.name) if material.held_out else None,
        alpha=ALPHA,
        probes=tuple(probes[test] for test in tests),
        recitations=tuple(shown for result in measured.values() for shown in result.recitations),
        items=items,
        calls_made=sum(asked.calls_made for asked in (model, *references)),
        calls_reused=sum(asked.calls_reused for asked in (model, *references)),
    )


def _prepared(test: ProbeTest, material: Material, model: SavedModel) -> Trial:
    if test != ProbeTest.RECITATION and not model.can_score:
        raise NotApplicableError("The endpoint cannot score a given text, which this test needs.")
    return _PREPARE[test](material)


def _not_applicable(test: ProbeTest, reason: NotApplicableError) -> Probe:
    return Probe(test=test, n=0, verdict=ProbeVerdict.NOT_APPLICABLE, detail=str(reason), left_out=reason.left_out)


def _tell_cost(
    trials: Mapping[ProbeTest, Trial], described: Sequence[str], model: SavedModel, references: Sequence[SavedModel]
) -> None:
    texts = {*described, *(text for trial in trials.values() for text in trial.requests)}
    if not texts:
        return
    tokens = sum(len(text.encode(errors="replace")) for text in texts) / _BYTES_PER_TOKEN
    cost = f"Cost: {model.name} reads {count(len(texts), 'text')} of about {float(f'{tokens:.2g}'):,.0f} tokens in all"
    if ProbeTest.RECITATION in trials:
        cost += f" and writes about {len(trials[ProbeTest.RECITATION].requests) * recitation.GENERATED_TOKENS:,}"
    cost += f", {model.place}."
    if references:
        cost += " Each reference does up to as much."
    logger.info("%s Saved calls are not made again, and --limit lowers the cost.", cost)


def _judged(measured: Mapping[ProbeTest, Measured]) -> dict[ProbeTest, Probe]:
    """Give each test its verdict, with Holm's correction for those that have a p value."""
    p_values = {test: result.p for test, result in measured.items() if result.p is not None}
    adjusted = dict(zip(p_values, adjust(list(p_values.values()), "holm"), strict=True))
    return {test: _probe(test, result, adjusted.get(test), len(p_values)) for test, result in measured.items()}


def _probe(test: ProbeTest, result: Measured, p_adjusted: float | None, tests: int) -> Probe:
    detectable = None if p_adjusted is None else result.detectable(ALPHA / tests)
    if p_adjusted is not None and p_adjusted <= ALPHA:
        verdict, detail = ProbeVerdict.SEEN, result.finding
    elif detectable:
        verdict, detail = ProbeVerdict.NO_EVIDENCE, f"{result.finding} {detectable.sentence}"
    else:  # A test that could not have found anything must not pass for one that found nothing.
        too_few = "" if p_adjusted is None else " No result on these items could have been significant."
        return Probe(
            test=test,
            n=result.items,
            verdict=ProbeVerdict.NOT_APPLICABLE,
            detail=result.finding + too_few,
            left_out=dict(result.left_out),
        )
    return Probe(
        test=test,
        n=result.items,
        p=result.p,
        p_adjusted=p_adjusted,
        verdict=verdict,
        detail=detail,
        guard=result.guard,
        format=result.format,
        detectable=detectable.share if detectable else None,
        left_out=dict(result.left_out),
    )
