"""What the caller of `compare` asked for, checked before any score is read."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from integrity.audit.folder import Audit
from integrity.comparison.items import Condition
from integrity.comparison.results import Correction, PairTest, Settings, Slice
from integrity.errors import InputError
from integrity.scores.system import Average, ErrorPolicy, ReadOptions

_OTHER_TEST_SPELLINGS = {
    "randomization": PairTest.RANDOMISATION,
    "permutation": PairTest.RANDOMISATION,
    "ttest": PairTest.T,
    "t-test": PairTest.T,
    "paired-t": PairTest.T,
    "paired-bootstrap": PairTest.BOOTSTRAP,
}
_Choice = TypeVar("_Choice", bound=str)


@dataclass(frozen=True, kw_only=True)
class Sources:
    """Where the scores come from, and which of them to take."""

    scores: Sequence[Any]
    references: Sequence[Any]
    """Sources of scores, or names of systems among `scores`."""
    twins: Sequence[Any]
    originals: Any
    """The table that names each twin's original, or None."""
    system_patterns: Sequence[str]
    conditions: Sequence[Condition]
    options: ReadOptions


@dataclass(frozen=True, kw_only=True)
class Slicing:
    """Where the slices come from: an audit, a table or a date, or none of them."""

    audit: Audit | None
    benchmark: str | None
    rule: str | None
    table: Any
    date_column: str | None
    date: Any
    suspects_count_as: Slice | None

    def __post_init__(self) -> None:
        if (self.date is None) != (self.date_column is None):
            raise InputError("--date-column and --date go together. Give both.")
        if sum(source is not None for source in (self.audit, self.table, self.date)) > 1:
            raise InputError("slices come from one of --audit, --slices and --date. Give only one.")
        if self.rule and not self.audit:
            raise InputError("--rule slices by an audit's published rule. Give --audit too.")


def checked_settings(
    *,
    test: str | None,
    correction: str,
    alpha: float,
    margin: float | None,
    resamples: int,
    seed: int,
    group: "str | os.PathLike[str] | None",
) -> Settings:
    """Turn the flags that govern the tests into settings, or refuse them."""
    settings = Settings(
        test=None if test is None else _parse_test(test.lower()),
        correction=_one_of(Correction, correction.lower(), "--correction"),
        alpha=alpha,
        margin=margin,
        resamples=resamples,
        seed=seed,
        group=os.fspath(group) if group else None,
    )
    if not 0 < alpha < 0.5:
        raise InputError("--alpha must lie between 0 and 0.5, such as 0.05.")
    if margin is not None and not margin > 0:
        raise InputError("--margin must be above 0, in the scores' own unit: 0.02 for two points of accuracy.")
    if not 99 <= resamples <= 1_000_000:
        raise InputError("--resamples must lie between 99 and 1,000,000.")
    if seed < 0:
        raise InputError("--seed must be 0 or more.")
    return settings


def _parse_test(name: str) -> PairTest:
    choices = [test for test in PairTest if test != PairTest.CROSSED]
    return _OTHER_TEST_SPELLINGS.get(name) or _one_of(choices, name, "--test")


def parse_suspect(name: str | None) -> Slice | None:
    """Return the slice in which `--suspect` counts suspect items, if any."""
    return None if name is None else _one_of([Slice.CLEAN, Slice.CONTAMINATED], name, "--suspect")


def parse_average(name: str | None) -> Average | None:
    """Return the way of averaging over subjects that `--average` asks for, if any."""
    choices: tuple[Average, ...] = ("macro", "micro")
    return None if name is None else _one_of(choices, name.lower(), "--average")


def parse_errors(name: str | None) -> ErrorPolicy | None:
    """Return what `--errors` asks to be done with samples that ended in an error, if anything."""
    choices: tuple[ErrorPolicy, ...] = ("wrong", "drop")
    return None if name is None else _one_of(choices, name.lower(), "--errors")


def parse_condition(text: str) -> Condition:
    """Split one `--where` into its column and its value."""
    column, equals_sign, value = text.partition("=")
    if not equals_sign:
        raise InputError("--where takes COLUMN=VALUE, such as platform=leetcode.")
    return column.strip(), value.strip()


def _one_of(choices: Iterable[_Choice], name: str, flag: str) -> _Choice:
    by_name = {str(choice): choice for choice in choices}
    if name not in by_name:
        raise InputError(f"{flag} {name!r} is unknown. Choose among {', '.join(by_name)}.")
    return by_name[name]
