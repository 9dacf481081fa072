"""The check `baseline-fairness`: did the baselines get as much tuning, data and prompt effort as the system?"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from corpora_adapters.discover import discover
from corpora_adapters.reader import PieceReader
from corpora_adapters.shards import Piece
from integrity.errors import InputError
from integrity.findings.results import Finding, Status, finding
from integrity.records.read import read_records
from integrity.workflows.check.experiment.loaded import Experiment
from integrity.workflows.check.experiment.run_scores import varied_decoding
from integrity.workflows.check.experiment_manifest.schema import SystemSpec

_MAX_RATIO_OF_RECORDS = 1.05  # A baseline may have slightly less data, as when a few records did not convert.


@dataclass(frozen=True)
class _Effort:
    """How much of something one system was given."""

    system: str
    amount: int | None  # None if it is unknown.
    is_counted: bool = False  # Whether it was counted in files, rather than stated.


def baseline_fairness(experiment: Experiment) -> Iterator[Finding]:
    for name, claim in experiment.manifest.claims.items():
        if not claim.baselines:
            yield finding(Status.FAIL, f"{name}: has no `baselines`")
        for baseline in claim.baselines:
            yield from compare_efforts(experiment, claim.system, baseline)


def compare_efforts(experiment: Experiment, system: str, rival: str) -> Iterator[Finding]:
    """Compare each kind of effort that applies to a system and its baseline or ablation."""
    specs = {name: experiment.manifest.systems[name] for name in (system, rival)}
    is_finetuned = [spec.kind == "finetuned" for spec in specs.values()]

    if any(is_finetuned) or any(spec.tuning_trials is not None for spec in specs.values()):
        trials = [_tuning_trials(name, spec) for name, spec in specs.items()]
        yield _judge_efforts(trials, what="tuning trials", key="tuning_trials")
    if any(is_finetuned) or any(spec.data for spec in specs.values()):
        records = [_training_records(name, spec) for name, spec in specs.items()]
        yield _judge_efforts(records, what="training records", key="data", max_ratio=_MAX_RATIO_OF_RECORDS)
    if not all(is_finetuned) or any(_known_prompt_count(experiment, name) for name in specs):
        prompts = [_prompts_tried(experiment, name) for name in specs]
        yield _judge_efforts(prompts, what="prompts tried", key="prompts_tried")
    yield from _unequal_settings(experiment, system, rival)


def _judge_efforts(efforts: list[_Effort], *, what: str, key: str, max_ratio: float = 1) -> Finding:
    """Judge the system's effort, which is the first, against its rival's."""
    ours, theirs = efforts
    if ours.amount is None or theirs.amount is None:
        lacking = " and ".join(effort.system for effort in efforts if effort.amount is None)
        return finding(Status.FAIL, f"the {what} of {lacking} are unknown; add `{key}`")
    if ours.amount > max_ratio * theirs.amount:
        return finding(
            Status.FAIL, f"{ours.system} had {ours.amount:,} {what} and {theirs.system} only {theirs.amount:,}"
        )
    amounts = f"{ours.amount:,} for {ours.system} and {theirs.amount:,} for {theirs.system}"
    if ours.is_counted and theirs.is_counted:
        return finding(Status.PASS, f"{what}, counted: {amounts}")
    return finding(Status.MANUAL, f"{what}, as stated: {amounts}")


def _tuning_trials(system: str, spec: SystemSpec) -> _Effort:
    if isinstance(spec.tuning_trials, Path):
        effort = _Effort(system, _count_trials(spec.tuning_trials), is_counted=True)
    else:
        effort = _Effort(system, spec.tuning_trials)
    if not effort.amount and spec.kind != "finetuned":
        return _Effort(system, 0)  # A system that was not trained needs no tuning.
    return effort


def _count_trials(path: Path) -> int:
    """Count the entries of a folder, or the rows of a table."""
    if path.is_dir():
        return sum(not child.name.startswith(".") for child in path.iterdir())
    records = read_records(path).records
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path}: is no table of tuning trials. Give one with a row for each, or their number.")
    return len(records)


def _training_records(system: str, spec: SystemSpec) -> _Effort:
    if spec.data:
        return _Effort(system, sum(map(_count_documents, spec.data)), is_counted=True)
    return _Effort(system, None if spec.kind == "finetuned" else 0)


def _count_documents(path: Path) -> int:
    """Count a corpus's documents as a scan does, without holding them in memory."""
    total = 0
    for shard in discover([str(path)]).shards:
        reader = PieceReader(Piece(shard))
        for _ in reader:
            pass
        if reader.account.faults:
            raise InputError(f"{shard.name}: {reader.account.faults[0].reason}.")
        total += reader.account.documents
    return total


def _known_prompt_count(experiment: Experiment, system: str) -> int | None:
    """Count the prompts that were tried. The runs show the fewest there can be, and only the authors know of others."""
    # Two data sets that each have a prompt of their own are not two attempts.
    prompts_by_dataset = [
        {run.prompt for run in experiment.runs_of(system, dataset) if run.prompt} for dataset in experiment.scores
    ]
    most_run = max(map(len, prompts_by_dataset), default=0)
    stated_count = experiment.manifest.systems[system].prompts_tried
    return max(most_run, stated_count or 0) if most_run else stated_count


def _prompts_tried(experiment: Experiment, system: str) -> _Effort:
    count = _known_prompt_count(experiment, system)
    if not count and experiment.manifest.systems[system].kind == "finetuned":
        count = 1  # The format that it was trained on is its one prompt.
    return _Effort(system, count)


def _unequal_settings(experiment: Experiment, system: str, rival: str) -> Iterator[Finding]:
    """Warn if the system was shown more examples than its rival, or was decoded differently."""
    our_shots, their_shots = (
        max((run.setup.shots or 0 for run in experiment.runs_of(name)), default=0) for name in (system, rival)
    )
    if our_shots > their_shots and experiment.runs_of(rival):
        yield finding(Status.WARN, f"{system} is shown {our_shots} examples and {rival} only {their_shots}")
    for dataset in experiment.scores:
        if not experiment.has_scores(dataset, system, rival):
            continue
        first_runs = [experiment.runs_of(name, dataset)[0] for name in (system, rival)]
        varied = varied_decoding(first_runs)
        if varied and all(run.setup.decoding for run in first_runs):
            yield finding(Status.WARN, f"{system} and {rival} are decoded with different settings: {', '.join(varied)}")
