"""The gate of `--fail-above`, with which a pipeline stops on a contaminated corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from integrity.audit.manifest import BenchmarkEntry
from integrity.errors import InputError


@dataclass(frozen=True)
class Gate:
    """The largest share of a benchmark's items that may be contaminated."""

    limit: Fraction  # exact, so that 1 item of 100 is not above 1%
    as_written: str

    @classmethod
    def parse(cls, fail_above: str | float, *, given_as: str = "--fail-above") -> "Gate":
        """Read a percentage such as "1%", or a fraction such as 0.01. A decimal comma is accepted too."""
        text = str(fail_above)
        error = InputError(
            f"{given_as} {text!r} is not a share. Write a percentage such as 1%, or a fraction such as 0.01."
        )
        number = text.strip().replace(",", ".")
        is_percentage = number.endswith("%")
        try:
            limit = Fraction(number.removesuffix("%").strip())
        except (ValueError, ZeroDivisionError):
            raise error from None
        if is_percentage:
            limit /= 100
        is_ambiguous = limit == 1 and not is_percentage  # a bare 1 could mean 1% or everything
        if is_ambiguous or not 0 <= limit <= 1:
            raise error
        return cls(limit, text)


@dataclass(frozen=True)
class Gates:
    """The gates of a scan: one for all of its benchmarks, and those that a suite sets in its place for some."""

    for_all: Gate | None = None
    by_benchmark: Mapping[str, Gate] = field(default_factory=dict)

    def of(self, benchmark: str) -> Gate | None:
        """Return the gate that applies to a benchmark, if any does."""
        return self.by_benchmark.get(benchmark, self.for_all)

    def lifted(self) -> "Gates":
        """Return gates that allow any share of leaks. A benchmark that could not be checked still fails them."""
        everything = Gate(Fraction(1), "100%")
        return Gates(everything if self.for_all else None, dict.fromkeys(self.by_benchmark, everything))

    def failures(self, benchmarks: Sequence[BenchmarkEntry]) -> tuple[str, ...]:
        """Say why each benchmark that fails does so. One that could not be checked at all must not pass as clean."""
        gated = [(benchmark, gate) for benchmark in benchmarks if (gate := self.of(benchmark.name))]
        contaminated = [
            f"{_gated_items(benchmark):,} of the {benchmark.items:,} items of {benchmark.name} are "
            f"{'contaminated' if benchmark.new_leaks is None else 'newly contaminated'}, "
            f"which is above {gate.as_written}."
            for benchmark, gate in gated
            if _gated_items(benchmark) > gate.limit * benchmark.items
        ]
        unchecked = [
            f"no item of {benchmark.name} could be checked."
            for benchmark, _ in gated
            if benchmark.unchecked == benchmark.items
        ]
        return (*contaminated, *unchecked)


def _gated_items(benchmark: BenchmarkEntry) -> int:
    """Count the items that a gate holds against a benchmark. With a baseline, those are only its new leaks."""
    return benchmark.contaminated if benchmark.new_leaks is None else benchmark.new_leaks
