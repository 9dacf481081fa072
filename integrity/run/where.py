"""Where tasks run: in local processes or on a Ray cluster, and all of them or one share. The job is always the same."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TypeVar

from integrity.errors import InputError
from integrity.progress import Advance
from integrity.run import cluster
from integrity.run.pool import Pool, available_cores
from integrity.run.shares import Share, parse_share
from integrity.run.tasks import Crash

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Where:
    """The flags `--workers`, `--ray`, `--part` and `--merge`, once they have been checked."""

    workers: int | None = None
    """The most tasks that run at a time. None means one for each core."""
    ray: str | None = None
    """The address of a Ray cluster, or None to run in local processes."""
    share: Share | None = None
    """The share of the tasks to run, or None for all of them."""
    merge: bool = False
    """Whether to run nothing, and only gather what the shares have done."""

    @classmethod
    def from_flags(
        cls, workers: int | None = None, ray: str | None = None, part: str | None = None, *, merge: bool = False
    ) -> "Where":
        """Check the flags as the user gave them, and that the cluster can be reached."""
        if workers is not None and (not isinstance(workers, Integral) or workers < 1):
            raise InputError(f"--workers is {workers!r}. Give 1 or more, or leave it out to use every core.")
        if merge and part is not None:
            raise InputError("--merge gathers what every --part has done. Give only one of the two.")
        if ray is not None and not merge:
            cluster.check_reachable(ray)
        share = None if part is None else parse_share(part)
        return cls(workers=workers, ray=ray, share=share, merge=merge)

    @property
    def local_workers(self) -> int:
        """How many processes of this machine may share the work that comes before the tasks."""
        return min(self.workers or available_cores(), available_cores())

    def run(
        self,
        job: Callable[[Task, Advance], Result],
        tasks: Sequence[Task],
        sizes: Sequence[int],
        advance: Advance,
        meanwhile: Callable[[], bool] | None = None,
    ) -> Iterator[tuple[int, Result | Crash]]:
        """Call `job` on every task, and yield each task's place in `tasks` with its result, as they finish.

        `sizes` has each task's bytes. The job tells its second argument of the bytes it has done, and `advance` hears
        of them in this process. `meanwhile` is what this process does while it waits for local workers; see `Pool`.
        """
        if self.ray and tasks:
            return cluster.run(job, tasks, sizes, advance, address=self.ray, max_running=self.workers)
        return iter(Pool(job, tasks, sizes, self.workers or available_cores(), advance, meanwhile))
