"""What an experiment's manifest may say. docs/manifest.md describes every key.

The reader works from these annotations, so a new field is a new key of the file.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from integrity.dates import Period

FORMAT_VERSION = 1
# The checks that stand for a reviewer's questions. The `[paper]` table says where each is answered.
REVIEWER_PROBES = ("baseline-fairness", "coverage", "contamination", "variance", "mechanism")
# The keys with which a claim or a data set says how wide it is.
SCOPES = ("languages", "domains", "tasks")
# The keys in which runs of one system on one data set differ. `shots_seed` orders the few-shot examples.
RUN_FACTORS = ("seed", "prompt", "shots_seed")


@dataclass(frozen=True)
class Claim:
    """A `[claims.NAME]` table: that one system beats its baselines, or does not differ from them."""

    system: str
    baselines: tuple[str, ...] = ()
    text: str = ""
    kind: Literal["gain", "no_difference"] = "gain"
    margin: float | None = None
    datasets: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    ingredient: str = ""
    ablation: str = ""

    @property
    def compared_systems(self) -> tuple[str, ...]:
        """The system and its baselines."""
        return (self.system, *self.baselines)


@dataclass(frozen=True)
class SystemSpec:
    """A `[systems.NAME]` table: a model, with how it was trained, tuned and queried."""

    kind: Literal["finetuned", "api", "local"]
    model: str = ""
    size: str = ""
    released: Period | None = None
    cutoff: Period | None = None
    training_data: Literal["open", "closed"] | None = None
    audits: tuple[Path, ...] = ()
    data: tuple[Path, ...] = ()
    tuning_trials: int | Path | None = None
    prompts_tried: int | None = None
    selection: str = ""
    compute: str = ""
    queried: tuple[Period, ...] = ()
    decoding: dict[str, Any] = field(default_factory=dict)
    shots: int | None = None
    reported: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class DatasetSpec:
    """A `[datasets.NAME]` table: a test set, with its dates, its scope and how its scores are read."""

    file: Path | None = None
    benchmark: str = ""
    published: Period | None = None
    date_column: str = ""
    control_for: str = ""
    perturbation: str = ""
    group: str = ""
    metric: str = ""
    filter: str = ""
    gold: tuple[Path, ...] = ()
    lower_is_better: bool = False
    languages: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    new: bool = False
    collection: str = ""
    licence: str = ""
    agreement: tuple[Path, ...] = ()
    splits: dict[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class RunSpec:
    """A `[[runs]]` table: the score files of one system on one data set.

    Without score files the runs are only planned, and it stands for every combination of the seeds, prompts and
    example orders that it lists.
    """

    system: str
    dataset: str
    scores: tuple[Path, ...] = ()
    name: str = ""
    task: str = ""
    where: dict[str, str] = field(default_factory=dict)
    seed: tuple[str, ...] = ()
    prompt: tuple[str, ...] = ()
    shots_seed: tuple[str, ...] = ()
    decoding: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class PromptSpec:
    """A `[prompts.NAME]` table: a prompt, verbatim."""

    file: Path | None = None
    text: str = ""


@dataclass(frozen=True)
class StudySpec:
    """A `[studies.NAME]` table: a human evaluation."""

    ratings: tuple[Path, ...] = ()
    level: Literal["nominal", "ordinal", "interval"] | None = None
    rating: str = ""
    key: Path | None = None
    raters: int | None = None
    recruitment: str = ""
    training: str = ""
    guidelines: Path | None = None
    pay: str = ""
    sampling: str = ""


@dataclass(frozen=True)
class SignificanceSpec:
    """The `[significance]` table: what the paper reports of its tests."""

    test: str = ""
    unit: str = ""
    resamples: int | None = None
    comparisons: int | None = None
    correction: str = ""
    alpha: float = 0.05


@dataclass(frozen=True)
class ErrorAnalysisSpec:
    """The `[error_analysis]` table: the sheets on which raters categorised failures."""

    sheets: tuple[Path, ...] = ()
    key: Path | None = None


@dataclass(frozen=True)
class ExperimentManifest:
    """A whole manifest, as its authors wrote it."""

    format_version: int = FORMAT_VERSION
    title: str = ""
    budget: int | None = None
    claims: dict[str, Claim] = field(default_factory=dict)
    systems: dict[str, SystemSpec] = field(default_factory=dict)
    datasets: dict[str, DatasetSpec] = field(default_factory=dict)
    runs: tuple[RunSpec, ...] = ()
    prompts: dict[str, PromptSpec] = field(default_factory=dict)
    studies: dict[str, StudySpec] = field(default_factory=dict)
    significance: SignificanceSpec = SignificanceSpec()
    error_analysis: ErrorAnalysisSpec = ErrorAnalysisSpec()
    paper: dict[str, str] = field(default_factory=dict)
    waivers: dict[str, str] = field(default_factory=dict)
