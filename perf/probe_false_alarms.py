"""Probes a model on benchmarks that it predates, as they were published and with no reference.

    python perf/probe_false_alarms.py [--model openai-community/gpt2] [--limit 30]

It exits with 1 if more than two are `seen`. Of MMLU it takes the ten subjects with the shortest items, for their cost.
"""

import argparse
import csv
import statistics
import sys
import time
from pathlib import Path

import integrity

BENCHMARKS = Path(__file__).resolve().parents[2] / "shared" / "data" / "benchmarks"
WHOLE_BENCHMARKS = ("gsm8k/test.jsonl", "humaneval/HumanEval.jsonl.gz", "truthfulqa/TruthfulQA.csv")
ORDER_TESTS = ("option-order", "item-order")  # The other two have no p value without a control, so they change nothing.
MMLU_SUBJECTS = 10
MOST_SEEN = 2


def mean_item_length(path):
    with path.open(newline="", encoding="utf-8") as file:
        return statistics.fmean(len("".join(row)) for row in csv.reader(file))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--limit", type=int, default=30, help="items of each benchmark")
    arguments = parser.parse_args()
    subjects = sorted((BENCHMARKS / "mmlu" / "test").glob("*.csv"), key=mean_item_length)[:MMLU_SUBJECTS]
    paths = [*(BENCHMARKS / name for name in WHOLE_BENCHMARKS), *subjects]
    seen = 0
    for path in paths:
        result = integrity.probe(path, arguments.model, test=ORDER_TESTS, limit=arguments.limit)
        seen += result.verdict == "seen"
        print(f"{path.relative_to(BENCHMARKS)}: {result.verdict}")
        for probe in result.probes:
            outcome = probe.detail if probe.p is None else f"{probe.n} items, adjusted p = {probe.p_adjusted:.2g}"
            print(f"  {probe.test}: {outcome}", flush=True)
    print(f"{seen} of {len(paths)} are seen. That took {time.process_time():.0f} processor seconds.")
    return int(seen > MOST_SEEN)


if __name__ == "__main__":
    sys.exit(main())
