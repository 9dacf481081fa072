"""An experiment as the checks see it: the manifest, with its files read and its comparisons made."""

import dataclasses
import functools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from integrity.comparison.remarks import Remarks
from integrity.errors import InputError
from integrity.findings.results import Gain
from integrity.formatting import unknown_name_remedy
from integrity.records.names import name_key
from integrity.records.read import read_lines
from integrity.registry.store import Registry
from integrity.reporting.wording.comparison import p_text
from integrity.stats.estimate import Values
from integrity.stats.multiple import adjust
from integrity.workflows.check.experiment.gains import measure_gain
from integrity.workflows.check.experiment.line_up import line_up_scores
from integrity.workflows.check.experiment.run_scores import DatasetScores, Run
from integrity.workflows.check.experiment_manifest.schema import Claim, ExperimentManifest

_MAX_FAMILY_SIZE = 10**6  # A mistyped `comparisons` must not fill the memory.
_BENJAMINI_HOCHBERG_PREFIXES = ("bh", "benjamini", "fdr")
_IMPLAUSIBLE_MARGIN = 0.25  # On scores from 0 to 1, a margin this wide was surely meant in points.


@dataclass(frozen=True)
class Experiment:
    """Everything that the checks look at. Systems and data sets go by their names in the manifest."""

    manifest: ExperimentManifest
    registry: Registry
    scores: dict[str, DatasetScores]  # Of the data sets that have any.
    prompt_texts: dict[str, str]
    warnings: tuple[str, ...]

    # What was run, and what the claims rest on.

    def has_scores(self, dataset: str, *systems: str) -> bool:
        return dataset in self.scores and all(system in self.scores[dataset].systems for system in systems)

    def runs_of(self, system: str, dataset: str | None = None) -> list[Run]:
        """List a system's finished runs on one data set, or on all."""
        datasets = list(self.scores) if dataset is None else [dataset]
        return [
            run for name in datasets if self.has_scores(name, system) for run in self.scores[name].systems[system].runs
        ]

    def datasets_of(self, claim: Claim) -> list[str]:
        """List the data sets that a claim names or, by default, all but the controls that its system is run on."""
        if claim.datasets:
            return list(claim.datasets)
        datasets = dict.fromkeys(run.dataset for run in self.manifest.runs if run.system == claim.system)
        return [name for name in datasets if not self.manifest.datasets[name].control_for]

    def evaluations(self) -> list[tuple[str, str]]:
        """List each system and data set on which a claim rests. An ablation counts only where it has scores."""
        pairs = [
            (system, dataset)
            for claim in self.manifest.claims.values()
            for dataset in self.datasets_of(claim)
            for system in filter(None, (*claim.compared_systems, claim.ablation))
            if system != claim.ablation or self.has_scores(dataset, system)
        ]
        return list(dict.fromkeys(pairs))

    def scored_datasets_of(self, system: str) -> list[str]:
        """List the data sets on which a claim rests on this system's scores."""
        return [name for user, name in self.evaluations() if user == system and self.has_scores(name, system)]

    # Which model a system is.

    def logged_models(self, system: str) -> list[str]:
        return list(dict.fromkeys(run.setup.model for run in self.runs_of(system) if run.setup.model))

    def model_of(self, system: str) -> str:
        """Give a system's model id, or "" if nothing names one.

        An API's log says what was really queried, and so outranks the manifest. Other logs may name only a checkpoint.
        """
        spec = self.manifest.systems[system]
        logged = self.logged_models(system)
        if not logged:
            return spec.model
        if spec.kind == "api" and not self.is_same_model(spec.model, logged[0]):
            return logged[0]
        return spec.model or logged[0]

    def is_same_model(self, stated: str, logged: str) -> bool:
        """Whether two ids are one model, whatever the provider. The stated id may be a snapshot of a logged alias."""
        stated_name = name_key(stated.rpartition("/")[2])
        logged_name = name_key(logged.rpartition("/")[2])
        if re.fullmatch(re.escape(logged_name) + r"\d*", stated_name):
            return True
        registered = self.registry.models.served(stated)
        return registered is not None and registered == self.registry.models.served(logged)

    # The comparisons.

    def gain(self, dataset: str, a: str, b: str, within: Values | None = None) -> Gain | None:
        """Compare two systems, without correction, on the items `within` a mask. Give None if they share no item."""
        scores = self.scores[dataset]
        mask = scores.scored_by_all(a, b)
        if within is not None:
            mask &= within
        if not mask.any():
            return None
        alpha = self.manifest.significance.alpha
        return measure_gain(dataset, scores, a, b, mask=mask, alpha=alpha, lower_is_better=scores.lower_is_better)

    @functools.cached_property
    def gains(self) -> dict[tuple[str, str, str], Gain]:
        """The comparisons of all claims and ablations, by data set and the two systems, corrected as one family."""
        comparisons = dict.fromkeys(
            (dataset, claim.system, rival)
            for claim in self.manifest.claims.values()
            for dataset in self.datasets_of(claim)
            for rival in (*claim.baselines, claim.ablation)
            if self.has_scores(dataset, claim.system, rival)
        )
        gains = list(filter(None, (self.gain(*comparison) for comparison in comparisons)))
        # Further comparisons that the paper declares enlarge the family, each with the least favourable p.
        significance = self.manifest.significance
        further_count = min(significance.comparisons or 0, _MAX_FAMILY_SIZE) - len(gains)
        p_values = [gain.p for gain in gains] + [1.0] * further_count
        is_benjamini_hochberg = name_key(significance.correction).startswith(_BENJAMINI_HOCHBERG_PREFIXES)
        adjusted = adjust(p_values, "bh" if is_benjamini_hochberg else "holm")
        return {
            (gain.dataset, gain.a, gain.b): dataclasses.replace(gain, p_adjusted=p_adjusted)
            for gain, p_adjusted in zip(gains, adjusted, strict=False)
        }

    def baseline_gains(self, claim: Claim) -> Iterator[Gain]:
        """Yield a claim's comparison with each baseline on each data set, wherever both systems have scores."""
        for dataset in self.datasets_of(claim):
            for baseline in claim.baselines:
                if gain := self.gains.get((dataset, claim.system, baseline)):
                    yield gain

    def is_significant_lead(self, gain: Gain) -> bool:
        return gain.difference > 0 and gain.p_adjusted < self.manifest.significance.alpha

    # How its numbers are written.

    def is_shown_in_points(self, dataset: str) -> bool:
        """Whether a data set's scores are fractions, which are shown times 100. BLEU and chrF are in points already."""
        scores = self.scores[dataset]
        if "bleu" in scores.metric or "chrf" in scores.metric:
            return False
        return all(0 <= scores.mean_score(system) <= 1 for system in scores.systems)

    def score_text(self, dataset: str, value: float, *, signed: bool = False) -> str:
        """Write a score on a data set, or a difference of its scores."""
        if math.isnan(value):
            return "n/a"
        value += 0.0  # This turns -0.0 into 0.0.
        sign = "+" if signed else ""
        return f"{value * 100:{sign}.1f}" if self.is_shown_in_points(dataset) else f"{value:{sign}.2f}"

    def gain_text(self, gain: Gain) -> str:
        """Write a gain with its interval and its p, as in "+4.1 (+1.2 to +7.0, p = 0.012)"."""
        difference, low, high = (
            self.score_text(gain.dataset, value, signed=True) for value in (gain.difference, gain.ci_low, gain.ci_high)
        )
        return f"{difference} ({low} to {high}, p = {p_text(gain.p_adjusted)})"


def load_experiment(manifest: ExperimentManifest, folder: Path, registry: Registry) -> Experiment:
    """Read the scores and prompts that a manifest names. `folder` is the manifest's folder."""
    manifest = _with_group_files_resolved(manifest, folder)
    remarks = Remarks()
    scores = {}
    for name in manifest.datasets:
        if dataset_scores := line_up_scores(manifest, name, remarks):
            scores[name] = dataset_scores
    experiment = Experiment(
        manifest=manifest,
        registry=registry,
        scores=scores,
        prompt_texts=_prompt_texts(manifest, scores),
        warnings=tuple(dict.fromkeys(remarks.warnings)),
    )
    _refuse_unknown_benchmarks(manifest, registry)
    _refuse_margins_in_points(experiment)
    return experiment


def _with_group_files_resolved(manifest: ExperimentManifest, folder: Path) -> ExperimentManifest:
    """Make each `group` that names a file, rather than a column, start at the manifest's folder."""
    datasets = dict(manifest.datasets)
    for name, dataset in manifest.datasets.items():
        if (folder / dataset.group).is_file():
            datasets[name] = dataclasses.replace(dataset, group=str(folder / dataset.group))
    return dataclasses.replace(manifest, datasets=datasets)


def _prompt_texts(manifest: ExperimentManifest, scores: dict[str, DatasetScores]) -> dict[str, str]:
    """Collect each prompt's text by its name, from the manifest or else from the logs."""
    texts = {
        run.prompt: run.setup.prompt
        for dataset_scores in scores.values()
        for system_scores in dataset_scores.systems.values()
        for run in system_scores.runs
        if run.setup.prompt
    }
    for name, prompt in manifest.prompts.items():
        text = "\n".join(read_lines(prompt.file)) if prompt.file else prompt.text
        if text.strip():
            texts[name] = text
    return texts


def _refuse_unknown_benchmarks(manifest: ExperimentManifest, registry: Registry) -> None:
    for name, dataset in manifest.datasets.items():
        if dataset.benchmark and not registry.benchmarks.task(dataset.benchmark):
            raise InputError(
                f"datasets.{name}.benchmark: the registry has no {dataset.benchmark!r}. "
                f"{unknown_name_remedy(dataset.benchmark, registry.benchmarks.entries)} "
                "For your own, give `published` instead."
            )


def _refuse_margins_in_points(experiment: Experiment) -> None:
    """Refuse a margin such as 1 on accuracies, within which any two systems would be equivalent."""
    for name, claim in experiment.manifest.claims.items():
        if not claim.margin or claim.margin < _IMPLAUSIBLE_MARGIN:
            continue
        for dataset in experiment.datasets_of(claim):
            if dataset in experiment.scores and experiment.is_shown_in_points(dataset):
                raise InputError(
                    f"claims.{name}.margin: is {claim.margin:g}, and the scores of {dataset} go from 0 to 1. "
                    f"For so many points, write {claim.margin / 100:g}."
                )
