"""Runs the tasks of a scan or of an index build, each either in this process or on the workers."""

from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

from corpora_adapters.shards import Piece, Shard
from integrity.progress import Advance, tracked
from integrity.run.pool import available_cores
from integrity.run.tasks import Crash
from integrity.run.threads import granting
from integrity.run.where import Where

TaskT = TypeVar("TaskT")
ResultT = TypeVar("ResultT")

_WORTH_A_WORKER_BYTES = 1 << 20  # a lone task that is smaller is done before a worker would have started


def is_local_only(shard: Shard) -> bool:
    """Tell whether only this process can read a shard, and only once: standard input, a pipe or a Python object."""
    return shard.size is None and not shard.is_remote


def run_tasks(
    job: Callable[[TaskT, Advance], ResultT],
    tasks: Sequence[TaskT],
    pieces: Sequence[Sequence[Piece]],
    where: Where,
    action: str,
    meanwhile: Callable[[], bool] | None = None,
) -> Generator[tuple[int, ResultT | Crash], None, None]:
    """Run `job` on every task, and yield each task's position and result as it finishes.

    `pieces` gives the pieces that each task reads, and `action` names the step in the progress display.
    `meanwhile` takes a step of other work while the workers run, and returns False once there is none left.
    """
    sizes = [sum(piece.size for piece in task_pieces) for task_pieces in pieces]
    sizes_are_known = all(piece.shard.size is not None for task_pieces in pieces for piece in task_pieces)
    is_one_small_task = sizes_are_known and len(tasks) == 1 and sizes[0] < _WORTH_A_WORKER_BYTES and not where.ray
    in_process, on_workers = [], []
    for position, task_pieces in enumerate(pieces):
        if is_one_small_task or any(is_local_only(piece.shard) for piece in task_pieces):
            in_process.append(position)
        else:
            on_workers.append(position)

    with tracked(action, sum(sizes) if sizes_are_known else None) as advance:
        for position in in_process:
            with granting(lambda: where.workers or available_cores()):
                result_here = job(tasks[position], advance)
            yield position, result_here
        worker_tasks = [tasks[position] for position in on_workers]
        worker_sizes = [sizes[position] for position in on_workers]
        for number, result in where.run(job, worker_tasks, worker_sizes, advance, meanwhile):
            yield on_workers[number], result
