"""The check `variance`: does each claim stand out from the noise, and is each reported figure the mean of its runs?"""

from collections.abc import Iterator

import numpy as np

from integrity.findings.results import Finding, Gain, Status, finding
from integrity.workflows.check.experiment.loaded import Experiment
from integrity.workflows.check.experiment_manifest.schema import Claim

_FLOAT_TOLERANCE = 1e-9
_MAX_ROUNDING_OF_A_FRACTION = 0.005  # TOML reads 0.80 as 0.8, which must not match everything from 0.75 to 0.85.


def variance(experiment: Experiment) -> Iterator[Finding]:
    for name, claim in experiment.manifest.claims.items():
        for dataset in experiment.datasets_of(claim):
            for baseline in claim.baselines:
                subject = f"{name} on {dataset}, against {baseline}"
                gain = experiment.gains.get((dataset, claim.system, baseline))
                yield from _judge_comparison(experiment, subject, claim, gain)

    without_figure = []
    for system, dataset in experiment.evaluations():
        if not experiment.has_scores(dataset, system):
            continue
        yield from _single_seed(experiment, system, dataset)
        if dataset in experiment.manifest.systems[system].reported:
            yield _judge_reported_figure(experiment, system, dataset)
        elif len(experiment.runs_of(system, dataset)) > 1:
            without_figure.append(system)
    if without_figure:
        systems = ", ".join(dict.fromkeys(without_figure))
        yield finding(
            Status.MANUAL, f"confirm that the paper gives means and not best runs, or add `reported`, for {systems}"
        )


def _judge_comparison(experiment: Experiment, subject: str, claim: Claim, gain: Gain | None) -> Iterator[Finding]:
    if gain is None:
        yield finding(Status.NOT_RUN, f"{subject}: there are no scores of both on the same items")
        return
    figures = f"{experiment.gain_text(gain)}, over {', '.join(gain.sources)}"
    if claim.kind == "no_difference":
        yield _judge_equivalence(experiment, f"{subject}: {figures}", claim.margin, gain)
    elif experiment.is_significant_lead(gain):
        yield finding(Status.PASS, f"{subject}: {figures}")
    elif gain.difference < 0 and gain.p_adjusted < experiment.manifest.significance.alpha:
        yield finding(Status.FAIL, f"{subject}: the baseline is better: {figures}")
    else:
        yield finding(Status.FAIL, f"{subject}: the gain is within the noise: {figures}")

    systems = experiment.scores[gain.dataset].systems
    most_items = max(systems[gain.a].is_scored.sum(), systems[gain.b].is_scored.sum())
    if most_items > gain.n:
        yield finding(Status.WARN, f"{subject}: only {gain.n:,} of {most_items:,} items are in every run of both")


def _judge_equivalence(experiment: Experiment, opening: str, margin: float | None, gain: Gain) -> Finding:
    if not margin:
        return finding(Status.FAIL, f"{opening}; without a `margin`, that is not evidence of no difference")
    margin_text = f"\u00b1{experiment.score_text(gain.dataset, margin)}"
    if gain.equivalent_within < margin:
        return finding(Status.PASS, f"{opening}, is within {margin_text}")
    return finding(Status.FAIL, f"{opening}, is not shown to be within {margin_text}")


def _single_seed(experiment: Experiment, system: str, dataset: str) -> Iterator[Finding]:
    """Object to a single seed where training or sampling makes the result random."""
    runs = experiment.runs_of(system, dataset)
    if len({run.seed for run in runs}) > 1:
        return
    if experiment.manifest.systems[system].kind == "finetuned":
        yield finding(Status.FAIL, f"{system} on {dataset}: has one seed, so the noise of training is unmeasured")
    elif any(run.is_sampled for run in runs):
        yield finding(Status.WARN, f"{system} on {dataset}: samples its outputs and was run once; run further seeds")


def _judge_reported_figure(experiment: Experiment, system: str, dataset: str) -> Finding:
    """Hold the paper's figure against the mean, and say so if it is the best of several runs instead."""
    reported, tolerance = _reported_figure(experiment, system, dataset)
    mean = experiment.scores[dataset].mean_score(system)
    opening = f"{system} on {dataset}: reports {experiment.score_text(dataset, reported)}"
    mean_text = experiment.score_text(dataset, mean)
    if abs(reported - mean) <= tolerance:
        return finding(Status.PASS, f"{opening}, and its mean is {mean_text}")
    for description, best_score in _best_scores(experiment, system, dataset):
        if abs(best_score - reported) <= tolerance:
            opening += f", {description}"
            break
    return finding(Status.FAIL, f"{opening}, but its mean is {mean_text}")


def _reported_figure(experiment: Experiment, system: str, dataset: str) -> tuple[float, float]:
    """Give the paper's figure in the scores' unit, and how far rounding to its last digit can have moved it."""
    reported = experiment.manifest.systems[system].reported[dataset]
    decimals = len(f"{reported:.10g}".partition(".")[2])
    tolerance = 0.5 * 10.0**-decimals + _FLOAT_TOLERANCE
    if experiment.is_shown_in_points(dataset):
        if reported > 1:
            reported /= 100
            tolerance /= 100
        tolerance = min(tolerance, _MAX_ROUNDING_OF_A_FRACTION)
    return reported, tolerance


def _best_scores(experiment: Experiment, system: str, dataset: str) -> Iterator[tuple[str, float]]:
    """Yield each way of picking a best result, such as "the best of 3 seeds", with the score that it gives."""
    scores = experiment.scores[dataset]
    system_scores = scores.systems[system]
    best = min if experiment.scores[dataset].lower_is_better else max
    candidates = {
        "example orders": list(system_scores.by_level("shots_seed").values()),
        "prompts": list(system_scores.by_level("prompt").values()),
        "seeds": list(system_scores.by_level("seed").values()),
        "runs": list(np.moveaxis(system_scores.statistics, 1, 0)),
    }
    for plural, results in candidates.items():
        if len(results) > 1:
            best_score = best(scores.score(statistics, system_scores.is_scored) for statistics in results)
            yield f"the best of {len(results)} {plural}", best_score
