"""The check `prompt-sensitivity`: does a result depend on how the question was put?"""

from collections.abc import Iterator

import numpy as np

from integrity.findings.results import Finding, Gain, Status, finding
from integrity.stats.estimate import Values
from integrity.workflows.check.experiment.loaded import Experiment
from integrity.workflows.check.experiment.run_scores import DatasetScores, SystemScores, varied_decoding

_MIN_PARAPHRASES = 3
_TIE_TOLERANCE = 1e-12  # A lead this small is a tie with a rounding error.
_MAX_PROMPT_CHARACTERS_QUOTED = 40  # A logged prompt may have no name but its whole text.


def prompt_sensitivity(experiment: Experiment) -> Iterator[Finding]:
    claims = experiment.manifest.claims
    for system in dict.fromkeys(system for claim in claims.values() for system in claim.compared_systems):
        is_finetuned = experiment.manifest.systems[system].kind == "finetuned"
        if not is_finetuned or any(run.prompt for run in experiment.runs_of(system)):
            yield from _judge_prompted_system(experiment, system)
    for name, claim in claims.items():
        if claim.kind == "gain":
            for gain in experiment.baseline_gains(claim):
                yield from _judge_ranking(experiment, name, gain)


def _judge_prompted_system(experiment: Experiment, system: str) -> Iterator[Finding]:
    datasets = experiment.scored_datasets_of(system)
    if not datasets:
        yield finding(Status.NOT_RUN, f"{system}: has no scores")
    paraphrase_counts = {dataset: _count_paraphrases(experiment, system, dataset) for dataset in datasets}
    for dataset, count in paraphrase_counts.items():
        if count >= _MIN_PARAPHRASES:
            yield _spread(experiment, system, dataset, "prompt", "paraphrases")
            if any(run.prompt not in experiment.prompt_texts for run in experiment.runs_of(system, dataset)):
                yield finding(
                    Status.MANUAL, f"{system}: confirm that its prompts are paraphrases, or give them under [prompts]"
                )
        else:
            has_enough_elsewhere = max(paraphrase_counts.values()) >= _MIN_PARAPHRASES
            yield finding(
                Status.WARN if has_enough_elsewhere else Status.FAIL,
                f"{system} on {dataset}: has {count} of the {_MIN_PARAPHRASES} different paraphrases that are needed",
            )
        yield from _judge_example_orders(experiment, system, dataset)
        yield _judge_decoding(experiment, system, dataset)


def _distinct_levels(scores: SystemScores, factor: str) -> list[str]:
    """List a factor's levels. Those that score alike on every item are one run listed twice, and count once."""
    levels_by_scores: dict[bytes | str, str] = {}
    for level, statistics in scores.by_level(factor).items():
        # Two real runs can both get every item right, so only scores that vary can give a copy away.
        scores_vary = np.nanstd(statistics[:, 0]) > 0
        levels_by_scores[statistics.tobytes() if scores_vary else level] = level
    return list(levels_by_scores.values())


def _count_paraphrases(experiment: Experiment, system: str, dataset: str) -> int:
    """Count the different prompts. Two names for one text are one prompt."""
    names = _distinct_levels(experiment.scores[dataset].systems[system], "prompt")
    texts = [experiment.prompt_texts.get(name, name) for name in names]
    return len({" ".join(text.casefold().split()) for text in texts})


def _score_by_level(scores: DatasetScores, system: str, factor: str, mask: Values) -> dict[str, float]:
    levels = scores.systems[system].by_level(factor)
    return {level: scores.score(statistics, mask) for level, statistics in levels.items()}


def _spread(experiment: Experiment, system: str, dataset: str, factor: str, plural: str) -> Finding:
    """Give the figures that the paper should report of a system's scores over the levels of a factor."""
    scores = experiment.scores[dataset]
    values = list(_score_by_level(scores, system, factor, scores.systems[system].is_scored).values())
    mean, deviation, lowest, highest = (
        experiment.score_text(dataset, float(figure))
        for figure in (np.mean(values), np.std(values, ddof=1), min(values), max(values))
    )
    return finding(
        Status.PASS,
        f"{system} on {dataset}: mean {mean}, SD {deviation}, from {lowest} to {highest} over {len(values)} {plural}",
    )


def _judge_example_orders(experiment: Experiment, system: str, dataset: str) -> Iterator[Finding]:
    scores = experiment.scores[dataset].systems[system]
    if len(_distinct_levels(scores, "shots_seed")) > 1:
        yield _spread(experiment, system, dataset, "shots_seed", "orders of its examples")
    elif any(run.setup.shots or run.shots_seed for run in scores.runs):
        yield finding(
            Status.FAIL, f"{system} on {dataset}: its few-shot examples were never reshuffled; run another `shots_seed`"
        )
    elif any(run.setup.shots is None for run in scores.runs):
        yield finding(Status.MANUAL, f"{system}: say with `shots` how many examples its prompts hold, even if none")


def _judge_decoding(experiment: Experiment, system: str, dataset: str) -> Finding:
    runs = experiment.runs_of(system, dataset)
    subject = f"{system} on {dataset}"
    if varied := varied_decoding(runs):
        return finding(Status.FAIL, f"{subject}: decoding is not fixed; its runs differ in {', '.join(varied)}")
    if all(run.is_from_harness for run in runs):
        return finding(Status.PASS, f"{subject}: the logs show the same decoding in every run")
    return finding(Status.MANUAL, f"{system}: confirm that decoding was the same in every run")


def _judge_ranking(experiment: Experiment, claim_name: str, gain: Gain) -> Iterator[Finding]:
    """Fail a gain if the system is ahead with one prompt and behind with another."""
    leads = _lead_by_prompt(experiment, gain)
    if len(leads) < 2:
        return
    worst = min(leads, key=lambda prompt: leads[prompt])
    best = max(leads, key=lambda prompt: leads[prompt])
    extremes = " and ".join(
        f"{experiment.score_text(gain.dataset, leads[prompt], signed=True)} "
        f"with {prompt[:_MAX_PROMPT_CHARACTERS_QUOTED]!r}"
        for prompt in (worst, best)
    )
    ranking = f"{claim_name} on {gain.dataset}: the ranking against {gain.b}"
    if leads[worst] < -_TIE_TOLERANCE and leads[best] > _TIE_TOLERANCE:
        yield finding(Status.FAIL, f"{ranking} flips, so the claim is about prompts: {extremes}")
    else:
        yield finding(Status.PASS, f"{ranking} never flips; it lies between {extremes}")


def _lead_by_prompt(experiment: Experiment, gain: Gain) -> dict[str, float]:
    """Give the system's lead with each prompt. A prompt that only one system had is held against the other's mean."""
    scores = experiment.scores[gain.dataset]
    mask = scores.scored_by_all(gain.a, gain.b)
    ours = _score_by_level(scores, gain.a, "prompt", mask)
    theirs = _score_by_level(scores, gain.b, "prompt", mask)
    sign = -1 if experiment.scores[gain.dataset].lower_is_better else 1
    return {
        prompt: sign * (ours.get(prompt, gain.score_a) - theirs.get(prompt, gain.score_b)) for prompt in ours | theirs
    }
