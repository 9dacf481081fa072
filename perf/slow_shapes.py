"""Times scans of the shapes of input that cost most for their size, each at one size and at ten times that.

    python perf/slow_shapes.py [--integrity COMMAND] [--times 1 10] [SHAPE...]

Times are processor seconds of the whole command, with one worker. It exits with 1 if a time grows faster than
its input.
"""

import argparse
import itertools
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parents[2] / "shared" / "data" / "benchmarks"
MOST_GROWTH_PER_SIZE = 1.2
NAMES = ["Ansa", "Borin", "Cleo", "Dovan", "Esme", "Fenn", "Gilda", "Hakon", "Ilse", "Jory"]
GOODS = ["lanterns", "baskets", "candles", "ropes", "kettles"]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def templates(folder, times):
    """One document of 300 kB holds 2,000 instances of a template with few words of its own. All are items."""
    rng = random.Random(0)

    def instance():
        return (
            f"{rng.choice(NAMES)} buys {rng.randint(20, 60)} {rng.choice(GOODS)} at the harbour market in the morning, "
            f"and then gives {rng.randint(2, 19)} of them to the ferry crew. How many are left after the crossing?"
        )

    instances = [instance() for _ in range(2000 * times)]
    items = ({"question": question, "answer": "7"} for question in instances[:2000])
    corpus = write_lines(folder / "corpus.jsonl", [{"text": "\n".join(instances)}])
    return write_lines(folder / "test.jsonl", items), corpus


def puzzles(folder, times):
    """The corpus is a copy of the files of BIG-Bench Hard, so each document has all the items of a task."""
    for copy in range(times):
        shutil.copytree(BENCHMARKS / "bbh", folder / "corpus" / str(copy))
    return BENCHMARKS / "bbh", folder / "corpus"


def leaks(folder, times):
    """Each of 66,000 documents is an item of GSM8K with its solution."""
    benchmark = BENCHMARKS / "gsm8k" / "test.jsonl"
    items = map(json.loads, benchmark.read_text().splitlines())
    texts = [{"text": f"{item['question']}\n{item['answer']}"} for item in items]
    return benchmark, write_lines(folder / "corpus.jsonl", itertools.islice(itertools.cycle(texts), 66_000 * times))


SHAPES = {"templates": templates, "puzzles": puzzles, "leaks": leaks}


def processor_seconds(command, shape, times):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        benchmark, corpus = shape(folder, times)
        scan = [*shlex.split(command), "scan", benchmark, corpus, "-o", folder / "audit", "--workers", "1"]
        before = os.times()
        subprocess.run(scan, capture_output=True, check=True)
        after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", default=list(SHAPES), help=", ".join(SHAPES))
    parser.add_argument("--integrity", default="integrity", help="the command to time")
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10], help="the sizes")
    arguments = parser.parse_args()
    is_linear = True
    for name in arguments.shapes:
        seconds = [processor_seconds(arguments.integrity, SHAPES[name], times) for times in arguments.times]
        print(f"| {name} | {' | '.join(f'{taken:.1f} s' for taken in seconds)} |", flush=True)
        is_linear &= seconds[-1] / seconds[0] <= MOST_GROWTH_PER_SIZE * arguments.times[-1] / arguments.times[0]
    return int(not is_linear)


if __name__ == "__main__":
    sys.exit(main())
