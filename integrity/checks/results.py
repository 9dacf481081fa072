"""What `check` returns. Each class is also an object of its JSON."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

PASS, FAIL, WARN, NOT_RUN, MANUAL = "pass", "fail", "warn", "not_run", "manual"


@dataclass(frozen=True)
class Finding:
    status: str
    detail: str
    rows: tuple[str, ...]
    texts: tuple[str, ...]
    """The evidence: the start of the first rows' text."""
    key: str
    """Made from content, so that it stays the same when rows move."""
    known: bool = False
    """Whether the baseline has it."""


@dataclass(frozen=True)
class Check:
    id: str
    status: str
    detail: str
    remedy: str = ""
    findings: tuple[Finding, ...] = ()
    waived: str | None = None


@dataclass(frozen=True)
class Checked:
    name: str
    passed: bool
    """Whether the gate is open."""
    complete: bool
    """False if part of a corpus that was given could not be read."""
    splits: dict[str, int]
    fields: str
    checks: tuple[Check, ...]
    warnings: tuple[str, ...]


def finding(
    status: str, detail: str, rows: Iterable[str] = (), texts: Iterable[str] = (), about: object = None
) -> Finding:
    """`about` is what makes it the same finding next time; by default, its detail."""
    return Finding(
        status, detail, tuple(rows), tuple(texts), hashlib.sha256(ascii(about or detail).encode()).hexdigest()[:16]
    )


def outcome(findings: Iterable[Finding], sound: str, remedy: str) -> Check:
    """A check's result, still without its id. `sound` is what to say if there are no findings."""
    found = sorted(findings, key=lambda own: own.status != FAIL)
    if not found:
        return Check("", PASS, sound)
    failing = sum(own.status == FAIL for own in found)
    counts = ", ".join(
        f"{number:,} {kind}" for number, kind in ((failing, "failing"), (len(found) - failing, "to look at")) if number
    )
    return Check(
        "",
        found[0].status,
        found[0].detail if len(found) == 1 else f"{len(found):,} findings: {counts}",
        remedy,
        tuple(found),
    )


def skipped(reason: str) -> Check:
    return Check("", NOT_RUN, reason)
