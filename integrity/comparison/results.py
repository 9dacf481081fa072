"""What `compare` returns. Each class is also an object of its JSON, where NaN and infinity are null."""

import math
from dataclasses import dataclass
from enum import StrEnum


class Slice(StrEnum):
    """A set of items on which the systems are scored. Suspect and unchecked items are in `ALL` only."""

    ALL = "all"
    CLEAN = "clean"
    CONTAMINATED = "contaminated"
    QUESTION_ONLY = "question_only"
    """Contaminated items whose answer was not found. This and the next are in `Analysis.finer` alone."""
    QUESTION_WITH_ANSWER = "question_with_answer"


class PairTest(StrEnum):
    """A test of two systems on the same items."""

    MCNEMAR = "mcnemar"
    RANDOMISATION = "randomisation"
    BOOTSTRAP = "bootstrap"
    T = "t"
    WILCOXON = "wilcoxon"
    CROSSED = "crossed"
    """The default where both systems had the same several prompts. It cannot be asked for by name."""


class Correction(StrEnum):
    """A correction of the p-values of a family of tests."""

    HOLM = "holm"
    BENJAMINI_HOCHBERG = "bh"
    NONE = "none"


class PairVerdict(StrEnum):
    """Which of two systems is better on a slice."""

    A_BETTER = "a_better"
    B_BETTER = "b_better"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"


class RankingVerdict(StrEnum):
    """What the clean items say of the order that two systems have on all items."""

    HOLDS = "holds"
    REVERSED = "reversed"
    INCONCLUSIVE = "inconclusive"


class EffectVerdict(StrEnum):
    """Whether a system did better on the items that it may have seen than reference systems lead one to expect."""

    ADVANTAGE = "advantage"
    NO_EVIDENCE = "no_evidence"
    NOT_IDENTIFIABLE = "not_identifiable"


@dataclass(frozen=True)
class Settings:
    """The flags that govern the tests."""

    test: PairTest | None = None
    """None picks the test that suits the scores."""
    correction: Correction = Correction.HOLM
    alpha: float = 0.05
    margin: float | None = None
    """The difference, in the scores' own unit, within which two systems count as equivalent."""
    resamples: int = 9999
    seed: int = 0
    group: str | None = None
    """The column or file that says which items belong together."""


@dataclass(frozen=True)
class SliceScore:
    """One system's score on one slice of `n` items."""

    system: str
    slice: Slice
    n: int
    score: float
    ci_low: float
    ci_high: float
    llama2_z: float
    """How many standard errors the score lies from that on all items, as the Llama 2 paper reports it."""
    benchmark: str = ""


@dataclass(frozen=True)
class Gap:
    """One system's contaminated score less its clean one. It only describes, since the slices hold different items."""

    system: str
    difference: float
    ci_low: float
    ci_high: float
    naive_p: float
    all_minus_clean: float
    gpt3_relative: float
    """The clean score less that on all items, as a share of the latter, as the GPT-3 paper reports it."""
    benchmark: str = ""


@dataclass(frozen=True)
class Comparison:
    """System `a` against system `b` on one slice of `n` items."""

    a: str
    b: str
    slice: Slice
    n: int
    units: int
    """The number of independent units: groups where items are grouped, and otherwise items."""
    difference: float
    ci_low: float
    ci_high: float
    test: PairTest
    p: float
    p_adjusted: float
    verdict: PairVerdict
    correlation: float
    minimum_detectable: float
    """The true difference that the test finds four times in five, before correction."""
    benchmark: str = ""


@dataclass(frozen=True)
class Standing:
    """One system's place among the others on one slice."""

    system: str
    slice: Slice
    rank: int
    """One more than the number of systems with a better score."""
    score: float
    groups: tuple[int, ...]
    """The groups that it is in, numbered from the best. No two systems of a group differ significantly."""


@dataclass(frozen=True)
class ErroredSamples:
    """The samples of one system that ended in an error or have no score."""

    system: str
    samples: int
    counted_as: str
    """`wrong` or `drop`, as `--errors` names them."""


@dataclass(frozen=True)
class Ranking:
    """Whether the order of two systems survives on the clean items."""

    a: str
    b: str
    clean_difference: float
    change: float
    """The lead of `a` on contaminated items less its lead on clean ones. The interval and the p are of this."""
    ci_low: float
    ci_high: float
    p: float
    p_adjusted: float
    changed: bool
    verdict: RankingVerdict
    benchmark: str = ""


@dataclass(frozen=True)
class Effect:
    """Whether contamination helped one system, judged against reference systems."""

    system: str
    verdict: EffectVerdict
    detail: str
    """What limits the result or what to supply, if anything."""
    references: int = 0
    odds_ratio: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    p: float = math.nan
    """That of the one-sided test which decides. `mantel_haenszel_p` and `panel_p` are two-sided, and only describe."""
    p_adjusted: float = math.nan
    mantel_haenszel_p: float = math.nan
    panel_t: float = math.nan
    panel_p: float = math.nan
    inflation: float = math.nan
    """How much of the score on all items is owed to the advantage. That is negative where lower is better."""
    suggestive: bool = False
    """True where there were too few references, or the flagged items are whole subjects. `detail` says which."""
    slice: Slice = Slice.CONTAMINATED
    """The items that were held against the clean ones."""
    benchmark: str = ""


@dataclass(frozen=True)
class FinerSlices:
    """The contaminated items parted by whether their answer leaked too. Each list is corrected by itself."""

    family_size: int = 0
    scores: tuple[SliceScore, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    effects: tuple[Effect, ...] = ()


@dataclass(frozen=True)
class ReportedScore:
    """The score to report for one system: that on the `n` clean items, with its interval."""

    system: str
    n: int
    score: float
    ci_low: float
    ci_high: float
    without_leak: float = math.nan
    """The score on all items that the references lead one to expect had none leaked. It is NaN without references."""
    without_leak_low: float = math.nan
    without_leak_high: float = math.nan
    references: int = 0


@dataclass(frozen=True)
class TwinDrop:
    """How far one system's score falls from the original items to their perturbed twins."""

    system: str
    n: int
    drop: float
    drop_p: float
    reference: str | None
    excess: float
    """The drop less that of the reference. The interval and the p that follow are of this."""
    ci_low: float
    ci_high: float
    p: float
    p_adjusted: float
    verdict: EffectVerdict
    benchmark: str = ""


@dataclass(frozen=True)
class PromptSpread:
    """One system's score under each prompt."""

    system: str
    scores: dict[str, float]
    mean: float
    sd: float
    rank_flips: tuple[str, ...]
    """The systems that it beats under one prompt and loses to under another."""
    benchmark: str = ""


@dataclass(frozen=True)
class Analysis:
    """The result of `compare`, which docs/compare.md explains."""

    metric: str
    settings: Settings
    family_size: int
    """The number of comparisons over which the p-values were corrected."""
    scores: tuple[SliceScore, ...]
    gaps: tuple[Gap, ...]
    comparisons: tuple[Comparison, ...]
    rankings: tuple[Ranking, ...]
    effects: tuple[Effect, ...]
    twins: tuple[TwinDrop, ...]
    prompts: tuple[PromptSpread, ...]
    sentences: tuple[str, ...]
    """The findings, worded for a paper."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    lower_is_better: bool = False
    average: str | None = None
    """`macro` or `micro`, or None where the items have no subjects to average over."""
    subjects: int = 0
    errors: tuple[ErroredSamples, ...] = ()
    standings: tuple[Standing, ...] = ()
    """The ranking on each slice, the best system first."""
    finer: FinerSlices = FinerSlices()
    to_report: tuple[ReportedScore, ...] = ()
    """One for each system, if there is a clean slice."""
    benchmark: str = ""
    """The benchmark's name in the audit, or else its task's in the logs. It is empty if nothing names it."""
    rule: str | None = None
    """The published rule by which the items were sliced, if any."""
    caveats: tuple[str, ...] = ()
    """Sentences on what limits the meaning of the scores or the slices, such as an incomplete log or scan."""
    items_scored: int = 0
    """The most items that one system was run on. It exceeds the slice `all` where items were left out."""
    tasks: "tuple[Analysis, ...]" = ()
    """The analysis of each task, if there are several. The lists above then hold their rows, one task after another."""
    table: str | None = None
    """The table for a paper, if one was asked for."""
