"""The results of `check`. Each class is also an object of its JSON, so the names and order of the fields are fixed."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

_KEY_HEX_DIGITS = 16  # Baselines store these keys, so their length can never change.


class Status(StrEnum):
    """How a check or a finding came out. The members are listed with the gravest first."""

    FAIL = "fail"
    WARN = "warn"
    MANUAL = "manual"  # It rests on the authors' word, so a person must confirm it.
    NOT_RUN = "not_run"
    PASS = "pass"

    @property
    def is_problem(self) -> bool:
        """Whether there is something to mend."""
        return self in (Status.FAIL, Status.WARN)


_COUNTED_AS = {
    Status.FAIL: "failing",
    Status.WARN: "to look at",
    Status.MANUAL: "to confirm",
    Status.NOT_RUN: "not run",
    Status.PASS: "sound",
}


@dataclass(frozen=True)
class Place:
    """Where a record stands."""

    file: str
    row: int | None
    """Its position in the file, from 0."""
    id: str | None
    """Its own id, if it has one."""


@dataclass(frozen=True)
class Finding:
    """One thing that a check found."""

    status: Status
    detail: str
    rows: tuple[str, ...]
    """The rows of the data set that it concerns."""
    texts: tuple[str, ...]
    """The evidence: the start of the first rows' text."""
    key: str
    """What a baseline knows it by. It is made from content, so that it stays the same when rows move."""
    known: bool = False
    """Whether the baseline has it."""
    waived: str | None = None
    """The reason that was given for waiving this one finding."""
    subset: str | None = None
    """The configuration that it is in, unless it concerns several or the whole repository."""
    file: str | None = None
    """With `row` and `id`, the first of `places`."""
    row: int | None = None
    id: str | None = None
    places: tuple[Place, ...] = ()
    """The same as `rows`, as fields."""


@dataclass(frozen=True)
class Check:
    """The result of one check, with its gravest findings first."""

    id: str
    status: Status
    detail: str
    remedy: str = ""
    findings: tuple[Finding, ...] = ()
    waived: str | None = None
    """The reason that was given for waiving it."""
    paper: str | None = None
    """For a reviewer's probe, where in the paper its answer stands."""


@dataclass(frozen=True)
class Section:
    """A heading in the report on an experiment, with the ids of the checks under it."""

    title: str
    checks: tuple[str, ...]


@dataclass(frozen=True)
class Gain:
    """How much better system `a` is than system `b`, against the noise of items, seeds and prompts together."""

    dataset: str
    a: str
    b: str
    n: int
    """The number of items that every run of both systems scored."""
    units: int
    """The number of independent units: items, or groups of items that share a document."""
    score_a: float
    score_b: float
    difference: float
    """Positive when `a` is better, even where lower scores are the better ones."""
    ci_low: float
    ci_high: float
    test: str
    sources: tuple[str, ...]
    """The sources of noise that the test accounts for, such as items and seeds."""
    p: float
    p_adjusted: float
    minimum_detectable: float
    """The smallest difference that the design detects with 80% power."""
    equivalent_within: float
    """The smallest margin at which two one-sided tests call the systems equivalent."""


@dataclass(frozen=True)
class Checked:
    """The results of all checks of one data set or experiment."""

    name: str
    passed: bool
    """True if no check failed and everything could be read."""
    complete: bool
    """False if some of a corpus that was given could not be read."""
    splits: dict[str, int]
    """The number of items in each split or, for an experiment, in each data set."""
    fields: str
    """The fields that were read from the data set or, for an experiment, each data set's metric."""
    checks: tuple[Check, ...]
    warnings: tuple[str, ...]
    sections: tuple[Section, ...] = ()
    """The sections of an experiment's report. A data set has none."""
    comparisons: tuple[Gain, ...] = ()
    """The comparisons on which an experiment's claims rest."""
    subsets: dict[str, dict[str, int]] = field(default_factory=dict)
    """The number of items in each split of each configuration. In `splits` they are summed, each file once."""


@dataclass(frozen=True)
class Drafted:
    """The first manifest of an experiment, which `check` wrote from a folder of result logs."""

    manifest: Path
    systems: list[str]
    datasets: list[str]
    runs: int
    warnings: list[str]


def finding(
    status: Status,
    detail: str,
    rows: Iterable[str] = (),
    texts: Iterable[str] = (),
    about: object = None,
    places: Sequence[Place] = (),
) -> Finding:
    """Make a finding. `about` is what makes it the same finding in a later run, and is its detail by default."""
    return Finding(
        status=status,
        detail=detail,
        rows=tuple(rows),
        texts=tuple(texts),
        key=key_of(about or detail),
        file=places[0].file if places else None,
        row=places[0].row if places else None,
        id=places[0].id if places else None,
        places=tuple(places),
    )


def key_of(about: object) -> str:
    """Hash a value's `ascii()`. It must be plain: an enum or a named tuple would give another key than its content."""
    return hashlib.sha256(ascii(about).encode()).hexdigest()[:_KEY_HEX_DIGITS]


def outcome(findings: Iterable[Finding], sound: str, remedy: str) -> Check:
    """Sum up findings as a check's result, still without its id. `sound` is what to say if there are none."""
    gravest_first = sorted(findings, key=lambda finding: list(Status).index(finding.status))
    if not gravest_first:
        return Check(id="", status=Status.PASS, detail=sound)
    gravest = gravest_first[0]
    detail = gravest.detail
    if len(gravest_first) > 1:
        counts = Counter(finding.status for finding in gravest_first)
        tally = ", ".join(f"{count:,} {_COUNTED_AS[status]}" for status, count in counts.items())
        detail = f"{len(gravest_first):,} findings: {tally}"
    return Check(
        id="",
        status=gravest.status,
        detail=detail,
        remedy=remedy if gravest.status.is_problem else "",
        findings=tuple(gravest_first),
    )


def skipped(reason: str) -> Check:
    """Make the result of a check that had nothing to work on, still without its id."""
    return Check(id="", status=Status.NOT_RUN, detail=reason)
