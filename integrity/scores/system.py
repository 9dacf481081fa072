"""One system's results, in the same form whatever they were read from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from integrity.stats.estimate import Values
from integrity.stats.resampling import Metric, plain_mean

Average = Literal["macro", "micro"]
"""Whether each subject counts alike (macro), or each item (micro)."""
ErrorPolicy = Literal["wrong", "drop"]
"""Whether a sample that ended in an error counts as wrong, or is left out."""


@dataclass(frozen=True)
class ReadOptions:
    """What the caller wants from a file that can be read in several ways."""

    metric: str | None = None
    filter: str | None = None
    """One of lm-eval's filters, or of HELM's splits."""
    gold: tuple[Any, ...] = ()
    """Reference texts, as paths or lists of lines. With these, a file holds a system's outputs, one on each line."""
    reserved: tuple[str, ...] = ()
    """Columns that have another role, and so are no system's scores."""
    conditions: tuple[tuple[str, str], ...] = ()
    """The columns and values by which the caller will choose rows. One of them may name the metric."""
    unscored: bool = False
    """Whether outputs without scores will do, as they do for a human evaluation."""
    average: Average | None = None
    """The way to average over subjects, in place of the log's own."""
    errors: ErrorPolicy | None = None
    lower_is_better: bool = False
    several_tasks: bool = False
    """Whether the caller can take each benchmark of a table for a task of its own."""


@dataclass(frozen=True)
class StatedFigure:
    """A score that a log states for its own run."""

    value: float
    """The score, on the scale of the system's rows."""
    subject: str | None = None
    """The subject that it is the score of, or None if it is that of all the items."""


@dataclass(frozen=True)
class Setup:
    """What a log says of how its run was made. What it does not say is empty or None."""

    task: str = ""
    model: str = ""
    """The model's name, as the provider resolved it if the log has that."""
    hosted: bool = False
    """Whether the model ran behind a provider's API."""
    date: str = ""
    seed: int | None = None
    shots: int | None = None
    """The number of worked examples in the prompt."""
    shots_seed: int | None = None
    """The seed that chose those examples."""
    prompt: str = ""
    """The prompt's template."""
    decoding: dict[str, Any] = field(default_factory=dict)


@dataclass
class System:
    """A system's results, with one row for each. An item may have several rows, from seeds, samples or prompts."""

    name: str
    source: str
    """Where the results were read from, for messages."""
    metric: str
    ids: list[str]
    """The id of each row's item."""
    statistics: Values
    """One row of numbers for each result. The row of a missing result starts with NaN."""
    function: Metric = plain_mean
    """What turns the sum of any rows of `statistics` into a score."""
    records: list[dict[str, Any]] = field(default_factory=list)
    """Each row's other fields, which options such as --group and --where name."""
    texts: dict[str, str] = field(default_factory=dict)
    """Each item's question or prompt, by its id."""
    hashes: dict[str, str] = field(default_factory=dict)
    """The harness's hash of each item, by its id."""
    prompts: list[str] | None = None
    """Each row's prompt variant, if items were asked in several ways."""
    outputs: list[str] = field(default_factory=list)
    """What the system wrote for each row, if the file has that."""
    expected: list[str] = field(default_factory=list)
    """Each row's right answer, if the file has that."""
    setup: Setup = field(default_factory=Setup)
    numbered_by_position: bool = False
    """Whether the file has no ids, so that `ids` only count its rows."""
    notes: list[str] = field(default_factory=list)
    """The guesses that were made in reading it."""
    warnings: list[str] = field(default_factory=list)
    task: str = ""
    """Which of several tasks this is a result of, or an empty string if all that was loaded with it is of one task."""
    lower_is_better: bool = False
    reducer: str = "mean"
    """What makes one score of an item's several rows. `reducers.py` has the names."""
    subjects: list[str] = field(default_factory=list)
    """Each row's subject, if the benchmark has subjects."""
    average: Average = "micro"
    subject_weights: dict[str, float] = field(default_factory=dict)
    """Each subject's weight in a macro average. It is empty if all count alike, as they do unless groups are nested."""
    errored: list[bool] = field(default_factory=list)
    """Whether each row's sample ended in an error. A reader scores those rows as its harness does: NaN or 0."""
    errors: ErrorPolicy | None = None
    """What was done with the rows that are `errored`, or None if there are none."""
    logged_prompts: dict[str, str] = field(default_factory=dict)
    """All that the model was sent for each item, by its id, if the log has that."""
    stated: list[StatedFigure] = field(default_factory=list)
    """The log's own figures for `metric`, which `headline.py` holds the rows against."""
    cut_short: bool = False
    """Whether the log lacks some of its run's samples, so that its own figures cannot be reproduced."""
    limited: bool = False
    """Whether the run was told to stop after some of the benchmark's items."""
    averaged_over: str = ""
    """A column that tells an item's rows apart by a setting, such as `shots`, and whose rows are averaged anyway."""


def statistics_of_scores(scores: Iterable[float]) -> Values:
    """Return the statistics of a system that is scored by `plain_mean`: each score beside a count of 1."""
    column = np.array(scores if isinstance(scores, np.ndarray) else list(scores), np.float64)
    return np.column_stack([column, np.ones(len(column))])
