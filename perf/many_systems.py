"""Times `integrity compare` on 100 systems and 14,000 items, from starting the command to its last line.

    python perf/many_systems.py [--systems 100] [--items 14000] [CASE...]

A fifth of the items are contaminated, so every pair is tested on three slices, and for a change in its lead. It exits
with 1 if a case takes 20 seconds or more.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.special import expit

MOST_SECONDS = 20
SUBJECTS = 57


def write_table(path, header, rows):
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
    return [str(path)]


def write_wide(folder, scores):
    header = ["id", *(f"system-{system}" for system in range(scores.shape[1]))]
    return write_table(folder / "wide.csv", header, ([f"q{item}", *row] for item, row in enumerate(scores.tolist())))


def write_long(folder, scores):
    rows = ((f"q{item}", f"system-{system}", score) for (item, system), score in np.ndenumerate(scores))
    return write_table(folder / "long.csv", ["id", "system", "score"], rows)


def write_files(folder, scores):
    (folder / "systems").mkdir()
    for system, column in enumerate(scores.T.tolist()):
        lines = (json.dumps({"id": f"q{item}", "score": score}) + "\n" for item, score in enumerate(column))
        (folder / "systems" / f"system-{system}.jsonl").write_text("".join(lines))
    return [str(folder / "systems")]


# Each case has a way to write the scores, whether they are 0 or 1, and further flags.
CASES = {
    "wide": (write_wide, True, []),
    "long": (write_long, True, []),
    "files": (write_files, True, []),
    "continuous": (write_wide, False, []),
    "macro": (write_wide, True, ["--average", "macro"]),
}


def measure(case, systems, items):
    """Return the wall-clock and the CPU seconds of one case."""
    write, is_binary, flags = CASES[case]
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(items, 1)) + np.linspace(-1, 1, systems) + rng.logistic(size=(items, systems))
    scores = (logits > 0).astype(int) if is_binary else expit(logits).round(4)
    subjects = (SUBJECTS * rng.random(items) ** 2).astype(int)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        verdicts = ((f"q{item}", "clean" if item % 5 else "contaminated", subjects[item]) for item in range(items))
        slices = write_table(folder / "slices.csv", ["id", "verdict", "subject"], verdicts)
        command = [sys.executable, "-m", "integrity", "compare", *write(folder, scores), "--slices", *slices, *flags]
        cpu_before, start = children_cpu_seconds(), time.perf_counter()
        finished = subprocess.run([*command, "--json"], capture_output=True, check=True)
        seconds = time.perf_counter() - start, children_cpu_seconds() - cpu_before
    comparisons = json.loads(finished.stdout)["comparisons"]
    assert len(comparisons) == 3 * systems * (systems - 1) // 2
    assert any(comparison["verdict"] == "b_better" for comparison in comparisons)
    return seconds


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--systems", type=int, default=100)
    parser.add_argument("--items", type=int, default=14_000)
    arguments = parser.parse_args()
    slowest = 0
    for case in arguments.cases:
        wall_seconds, cpu_seconds = measure(case, arguments.systems, arguments.items)
        print(f"| {case} | {wall_seconds:.1f} s | {cpu_seconds:.1f} s of CPU |", flush=True)
        slowest = max(slowest, wall_seconds)
    sys.exit(1 if slowest >= MOST_SECONDS else 0)


if __name__ == "__main__":
    main()
