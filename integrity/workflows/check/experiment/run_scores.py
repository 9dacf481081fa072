"""The scores of an experiment's runs, lined up item by item.

An item's *statistics* are the numbers that a metric sums over the items before it computes a score. A *factor* is
something in which runs differ (seed, prompt or order of examples), and a *level* is one of its values.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from integrity.benchmark.item import Benchmark
from integrity.records.names import name_key
from integrity.scores.join import Side
from integrity.scores.system import Setup
from integrity.scores.values import as_id, as_score, is_score
from integrity.stats.estimate import Values
from integrity.stats.resampling import Metric
from integrity.workflows.check.experiment_manifest.schema import RUN_FACTORS


@dataclass(frozen=True)
class Run:
    """One run of one system on one data set. A level is "" where nothing records it."""

    seed: str
    prompt: str
    shots_seed: str
    setup: Setup

    def level(self, factor: str) -> str:
        return str(getattr(self, factor))

    @property
    def is_from_harness(self) -> bool:
        """Whether it was read from a harness's log, which records its settings, rather than from a plain table."""
        return bool(self.setup.task)

    @property
    def is_sampled(self) -> bool:
        """Whether its outputs were drawn at random."""
        decoding = self.setup.decoding
        temperature = decoding.get("temperature")
        return decoding.get("do_sample") is not False and is_score(temperature) and as_score(temperature) > 0


def varied_decoding(runs: Sequence[Run]) -> list[str]:
    """Name the decoding settings, other than the seed, that are not the same in all the runs."""
    decodings = [{name_key(key): as_id(value).lower() for key, value in run.setup.decoding.items()} for run in runs]
    keys = {key for decoding in decodings for key in decoding} - {"seed"}
    return sorted(key for key in keys if len({decoding.get(key) for decoding in decodings}) > 1)


@dataclass(frozen=True)
class SystemScores:
    """All runs of one system on one data set."""

    runs: list[Run]
    statistics: Values  # Items x runs x statistics, with NaN where a run lacks an item.
    sent: dict[str, set[str]] = field(default_factory=dict)  # Each item's logged prompts, without worked examples.

    @property
    def is_scored(self) -> Values:
        """For each item, whether every run has it."""
        return np.asarray(~np.isnan(self.statistics).any(axis=(1, 2)))

    @property
    def mean_over_runs(self) -> Values:
        """Items x statistics, with every prompt counting once however often it was run."""
        prompts = np.array([run.prompt for run in self.runs])
        by_prompt = [self.statistics[:, prompts == prompt].mean(axis=1) for prompt in np.unique(prompts)]
        return np.asarray(np.mean(by_prompt, axis=0))

    def by_level(self, factor: str) -> dict[str, Values]:
        """Average the runs at each level of a factor, giving items x statistics for each."""
        columns_by_level: dict[str, list[int]] = {run.level(factor): [] for run in self.runs}
        for column in self._balanced_columns(factor, len(columns_by_level)) or range(len(self.runs)):
            columns_by_level[self.runs[column].level(factor)].append(column)
        return {level: self.statistics[:, columns].mean(axis=1) for level, columns in columns_by_level.items()}

    def _balanced_columns(self, factor: str, level_count: int) -> list[int]:
        """Select the runs whose other factors were tried with every level of this one.

        If only seed 0 was run with a second prompt, that run would make the prompt's effect look like the seed's.
        """
        blocks: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
        for column, run in enumerate(self.runs):
            other_levels = tuple(run.level(other) for other in RUN_FACTORS if other != factor)
            blocks[other_levels][run.level(factor)] = column
        return [column for block in blocks.values() if len(block) == level_count for column in block.values()]


@dataclass(frozen=True)
class DatasetScores:
    """One data set's scored items, with every system's runs on them."""

    items: Side  # Their ids, in the order of every array here, and their texts where those are known.
    records: list[dict[str, Any]]  # Each item's fields, from its scores and from the data set's file.
    metric: str
    metric_function: Metric
    systems: dict[str, SystemScores]
    benchmark: Benchmark | None = None  # The data set's file, if the manifest names one.
    grouped_by: str = ""  # What items share if they are not independent, such as "document".
    groups: Values | None = None  # The number of each item's group.
    lower_is_better: bool = False  # As the manifest or the logs say.

    def score(self, statistics: Values, mask: Values) -> float:
        """Compute the metric from items x statistics, over the items that `mask` selects."""
        return float(self.metric_function(statistics[mask].sum(axis=0)))

    def mean_score(self, system: str) -> float:
        scores = self.systems[system]
        return self.score(scores.mean_over_runs, scores.is_scored)

    def scored_by_all(self, *systems: str) -> Values:
        """For each item, whether every run of these systems has it."""
        return np.asarray(np.all([self.systems[system].is_scored for system in systems], axis=0))
