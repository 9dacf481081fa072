"""Finds the items that a model with closed training data cannot have seen: newer ones, or perturbed ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from integrity import dates
from integrity.benchmark.twins import ORIGINAL_ID_FIELD, originals_path
from integrity.comparison import slices
from integrity.comparison.columns import column_values, field_of
from integrity.comparison.twin_runs import UNCHANGED_PROMPTS_REMEDY, is_no_control
from integrity.findings.results import Finding, Status, finding
from integrity.records.names import name_key
from integrity.registry.verdict import model_dates
from integrity.stats.estimate import Values
from integrity.workflows.check.experiment.contamination.dating import models_of, publication_of, rests_on_stated_dates
from integrity.workflows.check.experiment.loaded import Experiment
from integrity.workflows.check.experiment_manifest.schema import RunSpec

_MIN_SLICE_ITEMS = 20  # Fewer items than this say too little to count as a control.


class _UnseenSlice(NamedTuple):
    """The items of one data set that count as unseen, and why they do."""

    mask: Values
    status: Status
    reason: str


def judge_controls(
    experiment: Experiment, system: str, dataset: str, is_clean: Values
) -> tuple[list[Finding], dict[str, Values]]:
    """Look for unseen items in a test set and in its controls, and give a mask for each data set that has enough.

    `is_clean` marks the test set's items that no audit of the system's fine-tuning data has flagged.
    """
    opening = f"{system} on {dataset}: its data is closed, and"
    controls = [name for name, spec in experiment.manifest.datasets.items() if spec.control_for == dataset]
    findings = []
    refusals = []
    unseen = {}
    for candidate in (dataset, *controls):
        if not experiment.has_scores(candidate, system):
            continue
        is_usable = experiment.scores[candidate].systems[system].is_scored
        is_newer, newer_than = _newer_items(experiment, system, candidate)
        if candidate == dataset:
            is_usable = is_usable & is_clean
        elif _score_sources(experiment, candidate) & _score_sources(experiment, dataset):
            continue  # The test set's own scores, listed under another name, are no control.
        else:
            is_newer = is_newer & ~_repeated_items(experiment, candidate, dataset)
        is_unchanged = _unchanged_prompts(experiment, system, candidate, dataset)
        if is_no_control(int(is_unchanged.sum()), len(is_unchanged)):
            refusals.append(
                f"{opening} {is_unchanged.sum():,} of the {len(is_unchanged):,} items of {candidate} were sent the "
                f"same prompt as their originals, so they are no control. {UNCHANGED_PROMPTS_REMEDY}"
            )
            continue
        is_usable = is_usable & ~is_unchanged
        unseen_slice = _newer_slice(experiment, system, candidate, is_usable & is_newer, newer_than)
        unseen_slice = unseen_slice or _perturbed_slice(experiment, candidate, is_usable)
        if unseen_slice:
            unseen[candidate] = unseen_slice.mask
            findings.append(finding(unseen_slice.status, f"{opening} {unseen_slice.reason}"))
    findings += [finding(Status.WARN if unseen else Status.FAIL, refusal) for refusal in refusals]
    if not unseen and not refusals:
        detail = (
            f"{opening} it has no slice of {_MIN_SLICE_ITEMS} post-cutoff or perturbed items; "
            "add a data set with `control_for`, or a `date_column`"
        )
        findings.append(finding(Status.FAIL, detail))
    return findings, unseen


def _newer_slice(
    experiment: Experiment, system: str, dataset: str, mask: Values, newer_than: str
) -> _UnseenSlice | None:
    if mask.sum() < _MIN_SLICE_ITEMS:
        return None
    status = Status.MANUAL if rests_on_stated_dates(experiment, system, dataset) else Status.PASS
    return _UnseenSlice(mask, status, f"{mask.sum():,} items of {dataset} are newer than its {newer_than}")


def _perturbed_slice(experiment: Experiment, dataset: str, mask: Values) -> _UnseenSlice | None:
    twins = mask & _twins(experiment, dataset)
    if twins.sum() >= _MIN_SLICE_ITEMS:
        return _UnseenSlice(twins, Status.PASS, f"{dataset} are {twins.sum():,} perturbed twins")
    perturbation = experiment.manifest.datasets[dataset].perturbation
    if perturbation and mask.sum() >= _MIN_SLICE_ITEMS:
        reason = f"{dataset} are {mask.sum():,} stated to be perturbed (\u201c{perturbation}\u201d)"
        return _UnseenSlice(mask, Status.MANUAL, reason)
    return None


def _twins(experiment: Experiment, dataset: str) -> Values:
    """Mark the items that name their originals, in a field or in the file that `perturb` writes beside them."""
    file = experiment.manifest.datasets[dataset].file
    has_table = file is not None and originals_path(file).exists()
    records = experiment.scores[dataset].records
    return np.array([has_table or field_of(record, ORIGINAL_ID_FIELD) not in (None, "") for record in records])


def _unchanged_prompts(experiment: Experiment, system: str, candidate: str, dataset: str) -> Values:
    """Mark the candidate's items for which the system was sent just what it was sent for an original item."""
    spec = experiment.manifest.datasets[candidate]
    if candidate != dataset:
        originals = [dataset]
    elif spec.perturbation or _twins(experiment, candidate).any():  # A claim rests on the twins themselves.
        originals = [name for name in experiment.scores if name != candidate and not _twins(experiment, name).any()]
    else:
        originals = []
    sent_for_originals = {
        prompt
        for name in originals
        if experiment.has_scores(name, system)
        for prompts in experiment.scores[name].systems[system].sent.values()
        for prompt in prompts
    }
    scores = experiment.scores[candidate]
    sent = scores.systems[system].sent
    return np.array([not sent_for_originals.isdisjoint(sent.get(item_id, ())) for item_id in scores.items.ids])


def _repeated_items(experiment: Experiment, control: str, dataset: str) -> Values:
    """Mark the control's items that the test set has too, and which are therefore no newer."""
    test_texts = set(map(name_key, experiment.scores[dataset].items.texts.values()))
    items = experiment.scores[control].items
    return np.array([item_id in items.texts and name_key(items.texts[item_id]) in test_texts for item_id in items.ids])


def _score_sources(experiment: Experiment, dataset: str) -> set[tuple[Path, str, str, str]]:
    """Identify where a data set's scores come from: each file, with the system and the rows that are taken from it."""
    return {
        (path.resolve(), run.name, _task_of(experiment, run), str(run.where))
        for run in experiment.manifest.runs
        if run.dataset == dataset
        for path in run.scores
    }


def _task_of(experiment: Experiment, run: RunSpec) -> str:
    """Name the task that is taken from a run's files, which may hold several."""
    return run.task or next((logged.setup.task for logged in experiment.runs_of(run.system, run.dataset)), "")


def _newer_items(experiment: Experiment, system: str, dataset: str) -> tuple[Values, str]:
    """Mark the items from after the model's release or, if those are too few, from after its cutoff, and say which."""
    cutoffs, releases = zip(*map(model_dates, models_of(experiment, system)), strict=True)
    for limits, description in ((releases, "release"), (cutoffs, "cutoff, though not its release")):
        if all(limits):
            is_newer = _items_after(experiment, dataset, limits)
            if is_newer.sum() >= _MIN_SLICE_ITEMS:
                return is_newer, description
    return np.zeros(len(experiment.scores[dataset].items.ids), np.bool_), ""


def _items_after(experiment: Experiment, dataset: str, limits: Sequence[dates.Period]) -> Values:
    """Mark the items that are certainly from after all of the limits."""
    scores = experiment.scores[dataset]
    ids = scores.items.ids
    last_day = max(limit.last for limit in limits)
    column = experiment.manifest.datasets[dataset].date_column
    if column:
        values = column_values(column, f"datasets.{dataset}.date_column", ids, [scores.records])
        day_comes_first = dates.day_comes_first(values)
        slices.by_date(values, ids, limits[0], column)  # This is called for its error, which names a bad date's item.
        return np.array([dates.parse(value, day_comes_first).first > last_day for value in values])
    publication = publication_of(experiment, dataset)
    if publication.period and not publication.rolling and not publication.undated:
        return np.full(len(ids), publication.period.first > last_day)
    return np.zeros(len(ids), np.bool_)
