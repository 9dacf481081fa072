"""Readers of evaluation harnesses' logs, one module for each harness.

To add a harness, write a module with the two functions that `Harness` describes, and list it in `HARNESSES`.
docs/scores.md goes through the steps.
"""

from typing import Protocol

from integrity.scores.harnesses import (
    bigcode,
    evalplus,
    helm,
    inspect_ai,
    lighteval,
    lm_eval,
    opencompass,
    promptfoo,
    simple_evals,
    swe_bench,
)
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, System


class Harness(Protocol):
    """The functions that a harness's module has."""

    def recognises(self, file: ScoreFile) -> bool:
        """Say whether this harness wrote the file."""

    def read(self, file: ScoreFile, options: ReadOptions) -> list[System]:
        """Read the systems in the file, or in the run that it belongs to. There are none if that was read before."""


# A file is read by the first harness that recognises it. HELM and Inspect come first because they recognise folders
# and archives by their paths, while the others parse the file.
HARNESSES: tuple[Harness, ...] = (
    helm, inspect_ai, lm_eval, lighteval, evalplus, swe_bench, simple_evals, promptfoo, bigcode, opencompass,
)  # fmt: skip
