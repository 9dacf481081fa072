"""Shares tasks among the jobs of an array, which never talk to one another."""

import heapq
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from integrity.errors import InputError

_MOST = 1_000_000


class Part(NamedTuple):
    number: int  # from 1
    total: int

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"


def parse(text: str) -> Part:
    """0/N is N/N, so that an array may count from 0 or from 1."""
    found = re.fullmatch(r"\s*(\d+)\s*(?:/|of)\s*(\d+)\s*", text)
    if not found or not int(found[1]) <= int(found[2]) <= _MOST or not int(found[2]):
        raise InputError(f"--part {text!r} is not a part. Write I/N, such as 3/8, with I from 1 to N.")
    return Part(int(found[1]) or int(found[2]), int(found[2]))


def owners(sizes: Sequence[int], total: int) -> list[int]:
    """Each task's part. The largest goes first, to the part with the least so far."""
    loads, numbers = [(0, number) for number in range(1, min(total, len(sizes)) + 1)], [0] * len(sizes)
    for task in sorted(range(len(sizes)), key=lambda task: -sizes[task]):
        load, numbers[task] = loads[0]
        heapq.heapreplace(loads, (load + sizes[task] + 1, numbers[task]))
    return numbers


def listed(numbers: Iterable[int]) -> str:
    """As `sbatch --array` takes them: 2,5-7."""
    runs = ([own for _, own in run] for _, run in groupby(enumerate(sorted(set(numbers))), lambda at: at[1] - at[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
