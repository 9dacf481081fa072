"""`integrity.perturb`."""

import logging
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from integrity.benchmark.fields import Fields
from integrity.benchmark.item import Benchmark
from integrity.errors import InputError
from integrity.records.write import refuse_overwriting
from integrity.workflows.arguments import as_tuple
from integrity.workflows.benchmark_source import load_whole
from integrity.workflows.perturb.lm_eval_tasks import Tasks, write_tasks
from integrity.workflows.perturb.output import formula_warnings, write_originals, write_twins
from integrity.workflows.perturb.twins import make_twins

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Perturbed:
    """What `perturb` wrote, and what it left out."""

    path: Path
    """The file or folder of twins."""
    originals: Path
    """A table of every item: its twin's id and what was changed, or why it has none."""
    twins: int
    left_out: dict[str, str] = field(repr=False)
    """Why an item has no twin, by its id."""
    fields: dict[str, str] = field(repr=False)
    """The benchmark's field for each part of an item, whether given or guessed."""
    warnings: tuple[str, ...] = ()
    task_folder: Path | None = None
    """The folder of the lm-eval tasks, or None if the items have no answers that a task could score."""
    command: str = ""
    """The lm-eval command that runs the originals and the twins, with MODEL in place of a model's name."""


def perturb(
    benchmark: Any,
    output: "str | os.PathLike[str]",
    *,
    seed: int = 0,
    labels: str | None = None,
    question: str | None = None,
    answer: str | None = None,
    choices: str | Sequence[str] = (),
    context: str | None = None,
    id: str | None = None,
) -> Perturbed:
    """Write twins of a benchmark's items, with choices reordered and people or functions renamed, and lm-eval tasks.

    The keywords are the flags of `integrity perturb`.
    """
    if labels is not None:
        _check_labels(labels)
    fields = Fields(question=question, answer=answer, choices=as_tuple(choices, split=True), context=context, id=id)
    loaded = load_whole(benchmark, fields)
    _refuse_guesses(loaded)
    target = Path(output).expanduser()
    refuse_overwriting(target, Path(loaded.path) if loaded.path else None)
    logger.info("Fields: %s", ", ".join(f"{part} = {column}" for part, column in loaded.fields.items()))
    for warning in loaded.warnings:
        logger.warning(warning)

    twins_by_file, left_out = make_twins(loaded, seed, labels)
    twins = [twin for file_twins in twins_by_file for twin in file_twins]
    if not twins:
        first_reason = next(iter(left_out.values()))
        raise InputError(
            f"{loaded.path or 'the benchmark'}: no item can be changed safely; of the first, {first_reason}."
        )
    twin_ids = write_twins(loaded, twins_by_file, target)
    tasks = write_tasks(loaded, twins_by_file, twin_ids, labels, target)
    warnings = formula_warnings(twins_by_file, loaded, target)
    if tasks is None:
        warnings.append("no lm-eval task was written, since the items have no key, short answer or asserting tests.")
    elif tasks.twins < len(twins):
        warnings.append(f"the lm-eval task lacks {len(twins) - tasks.twins:,} twins, whose answers it could not score.")
    for warning in warnings:
        logger.warning(warning)
    return Perturbed(
        path=target,
        originals=write_originals(twins, twin_ids, left_out, target),
        twins=len(twins),
        left_out=left_out,
        fields=dict(loaded.fields),
        warnings=(*loaded.warnings, *warnings),
        task_folder=tasks.folder if tasks else None,
        command=_command(tasks) if tasks else "",
    )


def _command(tasks: Tasks) -> str:
    words = ["lm_eval", "--model_args", "pretrained=MODEL", "--include_path", str(tasks.folder)]
    words += ["--tasks", ",".join(tasks.names), "--log_samples", "--output_path", "logs"]
    if tasks.runs_code:
        return f"HF_ALLOW_CODE_EVAL=1 {shlex.join(words)} --confirm_run_unsafe_code"
    return shlex.join(words)


def _check_labels(labels: str) -> None:
    are_different = len(set(labels.upper())) == len(labels)
    if not (labels.isascii() and labels.isalnum() and are_different):
        raise InputError(f"--labels {labels!r}: give one different letter or digit for each choice, such as WXYZ.")


def _refuse_guesses(benchmark: Benchmark) -> None:
    """Refuse a benchmark whose fields or keys are unsure, since a wrong guess would spoil every twin."""
    for fields in benchmark.guesses:
        if fields.doubts:
            raise InputError(f"{fields.doubts[0]} No item can be changed safely until then.")
    if benchmark.guessed_keys:
        raise InputError(
            f"{benchmark.guessed_keys[0]}: the answers are numbers that could count the choices from 0 or from 1, "
            "so no key can be moved safely. Write the answers as letters, or as the choices' text."
        )
