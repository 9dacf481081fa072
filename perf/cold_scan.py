"""Times a first scan, which has an empty cache and so compiles the kernels, beside a second scan.

python perf/cold_scan.py [--against FOLDER] [--runs N] [--cores N] [--at-most SHARE]

FOLDER is a checkout of another commit. It is run in turn with this one, by the same Python. The input is tiny, so that
compiling is all that counts.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

THIS_CHECKOUT = Path(__file__).resolve().parents[1]
QUESTION = "How many lanterns does the keeper of the old lighthouse light in twelve nights, if each night needs seven?"


class Timing(NamedTuple):
    seconds: float
    processor_seconds: float


def processor_seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed_scan(checkout, folder, output):
    """Time a scan with the cache in `folder`, and check that it finds the leak."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "INTEGRITY_CACHE": str(folder / "cache")}
    command = [sys.executable, "-m", "integrity", "scan", "benchmark.jsonl", "corpus.jsonl", "-o", output]
    processor_seconds_before = processor_seconds_of_children()
    start = time.perf_counter()
    process = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    timing = Timing(time.perf_counter() - start, processor_seconds_of_children() - processor_seconds_before)
    if process.returncode:
        sys.exit(f"The scan of {checkout} failed:\n{process.stderr}")

    import pyarrow.parquet as pq

    if pq.read_table(folder / output / "items.parquet")["verdict"].to_pylist() != ["contaminated"]:
        sys.exit(f"The scan of {checkout} missed the leak.")
    return timing


def first_and_second_scan(checkout):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "benchmark.jsonl").write_text(json.dumps({"question": QUESTION, "answer": "84"}) + "\n")
        (folder / "corpus.jsonl").write_text(json.dumps({"text": f"A puzzle. {QUESTION} Answer: 84"}) + "\n")
        return timed_scan(checkout, folder, "first"), timed_scan(checkout, folder, "second")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="a checkout to compare with")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--at-most", type=float, default=float("inf"), help="exit 1 above this share")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])

    checkouts = {"this": THIS_CHECKOUT}
    if arguments.against:
        checkouts["other"] = arguments.against.resolve()
    seconds = {name: [] for name in checkouts}
    for _ in range(arguments.runs):
        for name, checkout in checkouts.items():
            first, second = first_and_second_scan(checkout)
            seconds[name].append(first.seconds)
            print(
                f"{name:6} first scan {first.seconds:5.1f} s ({first.processor_seconds:.1f} processor seconds), "
                f"second {second.seconds:.1f} s"
            )
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    print(f"median first scan: {medians['this']:.1f} s")
    if arguments.against:
        share = medians["this"] / medians["other"]
        print(f"that is {share:.0%} of the other's {medians['other']:.1f} s")
        sys.exit(share > arguments.at_most)


if __name__ == "__main__":
    main()
