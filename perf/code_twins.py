"""Checks that the reference solution of every twin of a Python benchmark still passes its tests.

    python perf/code_twins.py HumanEval.jsonl.gz mbpp.jsonl

This runs the benchmarks' code, which `integrity` itself never does, so give it only files that you trust. Each program
is put together as the lm-eval task does it: the prompt, the reference solution in place of a reply, and the target.
"""

import argparse
import json
import multiprocessing
import os
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import integrity
from integrity.records.read import read_records

TIME_LIMIT_SECONDS = 120


def run(program: str) -> None:
    """Run a program in silence, in a process whose exit code says whether it passed."""
    warnings.simplefilter("ignore")
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    exec(program, {})


def passes(row: dict[str, str], solution: str) -> bool:
    program = f"{row['prompt']}{solution}\n{row['target']}"
    process = multiprocessing.get_context("fork").Process(target=run, args=(program,))
    process.start()
    process.join(TIME_LIMIT_SECONDS)
    process.kill()
    return process.exitcode == 0


def task_rows(folder: Path, suffix: str) -> dict[str, dict[str, str]]:
    (path,) = folder.glob(f"*_{suffix}.jsonl")
    return {row["id"]: row for row in map(json.loads, path.read_text(encoding="utf-8").splitlines())}


def measure(benchmark: Path, folder: Path) -> int:
    """Print a benchmark's figures, and return the number of twins that fail where their originals pass."""
    result = integrity.perturb(benchmark, folder / "twins.jsonl")
    assert result.task_folder is not None
    id_field, solution_field = result.fields["id"], result.fields.get("solution") or result.fields["answer"]
    original_solutions, twin_solutions = (
        {str(record[id_field]): record[solution_field] for record in read_records(path).records}
        for path in (benchmark, result.path)
    )
    originals, twins = task_rows(result.task_folder, "originals"), task_rows(result.task_folder, "twins")
    failing = [id_ for id_, row in twins.items() if not passes(row, twin_solutions[id_])]
    broken = [id_ for id_ in failing if passes(originals[id_], original_solutions[id_])]
    unchanged = sum(row["prompt"] == originals[id_]["prompt"] for id_, row in twins.items())

    print(f"{benchmark.name}: {result.twins} twins of {len(original_solutions)} items, {len(twins)} in the task")
    print(f"  {len(twins) - len(failing)} pass, and {unchanged} have their original's prompt")
    print(f"  fail: {failing}, of which the original passes: {broken}")
    for reason, items in Counter(result.left_out.values()).most_common():
        print(f"  {items} left out: {reason}")
    return len(broken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", nargs="+", type=Path)
    broken = 0
    for benchmark in parser.parse_args().benchmarks:
        with tempfile.TemporaryDirectory() as folder:
            broken += measure(benchmark, Path(folder))
    raise SystemExit(1 if broken else 0)


if __name__ == "__main__":
    main()
