"""Where tasks run: in local processes, on a Ray cluster, or as one part of an array. The job is the same for all."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from integrity.errors import InputError
from integrity.run import parts
from integrity.run.parts import Part
from integrity.run.pool import Crash, Pool, Report, available_cores

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Where:
    workers: int | None = None
    ray: str | None = None
    part: Part | None = None
    merge: bool = False  # gather what the parts have done, and run nothing

    def run(
        self,
        job: Callable[[T, Report], R],
        tasks: Sequence[T],
        sizes: Sequence[int],
        report: Report,
        warn: Callable[[str], None],
    ) -> Iterator[tuple[int, R | Crash]]:
        """(task's index, result) in the order of finishing."""
        if self.ray and tasks:
            from integrity.run import cluster

            return cluster.run(job, tasks, sizes, self.ray, self.workers, report, warn)
        return iter(Pool(job, tasks, sizes, self.workers or available_cores(), report))


def chosen(workers: int | None, ray: str | None = None, part: str | None = None, *, merge: bool = False) -> Where:
    if workers is not None and workers < 1:
        raise InputError(f"--workers is {workers}. Give 1 or more, or leave it out to use every core.")
    if merge and part is not None:
        raise InputError("--merge gathers what every --part has done. Give only one of the two.")
    if ray is not None and not merge:
        from integrity.run import cluster

        cluster.check(ray)
    return Where(workers, ray, None if part is None else parts.parse(part), merge)
