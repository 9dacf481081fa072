"""Asks whether each model can have seen each test set, and whether each claim holds on the items that it cannot."""

from collections.abc import Iterator

import numpy as np

from integrity.findings.results import Finding, Gain, Status, finding
from integrity.stats.estimate import Values
from integrity.workflows.check.experiment.contamination.audits import judge_audits
from integrity.workflows.check.experiment.contamination.controls import judge_controls
from integrity.workflows.check.experiment.contamination.dating import date_conflicts, judge_dates, models_of
from integrity.workflows.check.experiment.contamination.probes import judge_probes
from integrity.workflows.check.experiment.loaded import Experiment

# The items that a system cannot have seen, as a mask for each data set: the test set itself and its controls.
_UnseenItems = dict[str, Values]


def contamination(experiment: Experiment) -> Iterator[Finding]:
    unseen_by_evaluation: dict[tuple[str, str], _UnseenItems] = {}
    for system, dataset in experiment.evaluations():
        yield judge_dates(experiment, system, dataset)
        yield from date_conflicts(experiment, system, dataset)
        findings, unseen_by_evaluation[system, dataset] = _judge_training_data(experiment, system, dataset)
        yield from findings
        yield from judge_probes(experiment, system, dataset, unseen_by_evaluation[system, dataset])

    for name, claim in experiment.manifest.claims.items():
        if claim.kind != "gain":
            continue
        for gain in experiment.baseline_gains(claim):
            unseen_by_system = unseen_by_evaluation[gain.a, gain.dataset]
            unseen_by_baseline = unseen_by_evaluation[gain.b, gain.dataset]
            yield from _lead_on_unseen_items(experiment, name, gain, unseen_by_system, unseen_by_baseline)


def _judge_training_data(experiment: Experiment, system: str, dataset: str) -> tuple[list[Finding], _UnseenItems]:
    """Judge what is known of a system's training data, and find the items that count as unseen."""
    spec = experiment.manifest.systems[system]
    subject = f"{system} on {dataset}"
    is_stated_closed = spec.training_data == "closed"
    if not experiment.has_scores(dataset, system):
        return [finding(Status.NOT_RUN, f"{subject}: has no scores to hold against an audit")], {}
    if not spec.audits and not is_stated_closed:
        detail = f"{subject}: has no `audits` of its training data, nor is that stated as closed"
        return [finding(Status.FAIL, detail)], {}

    findings: list[Finding] = []
    is_clean = np.ones(len(experiment.scores[dataset].items.ids), np.bool_)
    if spec.audits:
        findings, is_clean = judge_audits(experiment, system, dataset)
    elif spec.kind == "finetuned":
        findings.append(finding(Status.FAIL, f"{subject}: its fine-tuning data is not scanned; add `audits`"))
    findings += _doubts_about_openness(experiment, system)
    if not is_stated_closed:
        return findings, {dataset: is_clean}
    control_findings, unseen = judge_controls(experiment, system, dataset, is_clean)
    return findings + control_findings, unseen


def _doubts_about_openness(experiment: Experiment, system: str) -> Iterator[Finding]:
    """Hold the manifest's word on whether the training data is closed against the registry and the system's kind."""
    spec = experiment.manifest.systems[system]
    models = models_of(experiment, system)
    if spec.training_data == "closed":
        if any(model.training_data == "open" for model in models):
            yield finding(
                Status.WARN, f"{system}: the registry has the training data of {models[0].id} as open; scan it"
            )
        return
    is_registered_closed = any(model.training_data in ("closed", "partial") for model in models)
    if is_registered_closed or spec.kind == "api":
        yield finding(
            Status.FAIL if is_registered_closed else Status.MANUAL,
            f"{system}: no scan can cover training data that is not public; if {experiment.model_of(system)} has "
            'such, set `training_data = "closed"`',
        )


def _lead_on_unseen_items(
    experiment: Experiment,
    claim_name: str,
    overall: Gain,
    unseen_by_system: _UnseenItems,
    unseen_by_baseline: _UnseenItems,
) -> Iterator[Finding]:
    """Test a claimed gain again on unseen items.

    A lead that only loses its significance on fewer items has not thereby gone, so that warns and does not fail.
    """
    system, baseline = overall.a, overall.b
    for dataset, mask in unseen_by_system.items():
        if not experiment.has_scores(dataset, baseline):
            yield finding(Status.WARN, f"{claim_name}: the baseline {baseline} was not run on {dataset}")
            continue
        gain = experiment.gain(dataset, system, baseline, within=mask & unseen_by_baseline.get(dataset, True))
        item_count = gain.n if gain else 0
        if dataset == overall.dataset and item_count == overall.n:
            continue  # Every item is unseen, so `variance` has already judged this comparison.
        opening = f"{claim_name}: on the {item_count:,} items of {dataset} that count as unseen"
        if gain is None:
            yield finding(Status.FAIL, f"{opening}, {system} has no lead over {baseline}")
            continue
        figures = experiment.gain_text(gain)
        if gain.difference <= 0:
            yield finding(Status.FAIL, f"{opening}, {system} has no lead over {baseline} ({figures})")
        elif experiment.is_significant_lead(gain):
            yield finding(Status.PASS, f"{opening}, the lead over {baseline} holds: {figures}")
        else:
            yield finding(Status.WARN, f"{opening}, the lead over {baseline} is inconclusive: {figures}")
