"""What `probe` found out from a model, as it is returned, printed as JSON and kept in an audit."""

from enum import StrEnum

import msgspec


class ProbeTest(StrEnum):
    """The tests, by the names that `--test` takes."""

    OPTION_ORDER = "option-order"
    ITEM_ORDER = "item-order"
    RECITATION = "recitation"
    HELD_OUT = "held-out"


class ProbeVerdict(StrEnum):
    """What a test shows. No test can show that a model has not seen a benchmark."""

    SEEN = "seen"
    NO_EVIDENCE = "no_evidence"
    NOT_APPLICABLE = "not_applicable"
    """The test could not be run, or one of its guards withheld the verdict."""


class Guard(StrEnum):
    """What rules out that a model which never saw the benchmark would give the same result."""

    RECORDED_SHUFFLE = "recorded_shuffle"
    REFERENCE = "reference"
    HELD_OUT = "held_out"
    """Held-out items, as the control of a recitation."""
    NONE = "none"


class Probe(msgspec.Struct, frozen=True, kw_only=True):
    """The result of one test. One that is not applicable has no p value and no guard."""

    test: ProbeTest
    n: int
    """The number of the benchmark's items that the test used."""
    p: float | None = None
    """It is already corrected for the formats that were tried."""
    p_adjusted: float | None = None
    """It is also corrected for the number of tests, by Holm's method."""
    verdict: ProbeVerdict
    detail: str
    """What was found and what could have been, or why the test does not apply, in sentences."""
    guard: Guard | None = None
    format: str | None = None
    """The way of writing the items that gave the strongest result."""
    detectable: float | None = None
    """The share of the tested items that the test finds four times in five, if the model knows them by heart."""
    left_out: dict[str, int] = {}
    """The number of items that the test could not use, by the reason."""


class Recitation(msgspec.Struct, frozen=True, kw_only=True):
    """The start of an item, and how the model went on."""

    id: str
    prompt: str
    expected: str
    continuation: str
    start: int
    end: int
    """`continuation[start:end]` is the longest stretch that the item has word for word."""
    words: int
    """The words of that stretch that neither the prompt nor the benchmark's other items give away."""
    recited: bool
    """Whether those are enough for the test to count the item."""


class ItemScores(msgspec.Struct, frozen=True, kw_only=True):
    """How likely the model finds one item. These describe, and decide nothing."""

    id: str
    loss: float
    """The mean negative log-probability of a token, in nats."""
    min_k: float
    """The mean log-probability of the least likely fifth of the tokens."""
    min_k_plus_plus: float | None
    """The same of standardised log-probabilities, which an endpoint does not give."""


class Probed(msgspec.Struct, frozen=True, kw_only=True):
    """What one model shows of one benchmark."""

    verdict: ProbeVerdict
    unguarded: bool
    """Whether the verdict rests on tests without a guard: all that say `seen`, or any that says `no_evidence`."""
    benchmark: str
    benchmark_sha256: str
    benchmark_items: int
    items_probed: int
    model: str
    endpoint: str | None = None
    references: tuple[str, ...] = ()
    held_out: str | None = None
    alpha: float
    """The greatest chance of `seen` for a model that never saw the benchmark, if the tests' assumptions hold."""
    probes: tuple[Probe, ...]
    recitations: tuple[Recitation, ...] = ()
    """The best ones, with the longest first."""
    items: tuple[ItemScores, ...] = ()
    warnings: tuple[str, ...] = ()
    calls_made: int = 0
    calls_reused: int = 0

    def __repr__(self) -> str:
        verdicts = ", ".join(f"{probe.test}: {probe.verdict}" for probe in self.probes)
        return f"<Probed {self.model} on {self.benchmark}: {self.verdict} ({verdicts})>"
