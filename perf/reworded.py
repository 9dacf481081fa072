"""Measures how many restated items `scan --reworded` finds, and how many absent ones it flags.

    python perf/reworded.py BENCHMARK COPIES OTHER_TEXT... [--seed N] [--embedding-model NAME]

COPIES is JSON Lines, in which the `text` of each row restates the benchmark's item of that row, or is empty. A seeded
half of them is scanned together with OTHER_TEXT, which should be on the same subjects. An item counts as flagged if it
is contaminated or suspect. The weights were fitted to even items, so the odd ones are given by themselves.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

import integrity


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark")
    parser.add_argument("copies", type=Path)
    parser.add_argument("other_text", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--embedding-model")
    arguments = parser.parse_args()

    copies = arguments.copies.read_bytes().splitlines(keepends=True)
    copied = [row for row, line in enumerate(copies) if (json.loads(line)["text"] or "").strip()]
    planted = set(random.Random(arguments.seed).sample(copied, len(copied) // 2))
    with tempfile.TemporaryDirectory() as scratch:
        planted_file = Path(scratch, "planted.jsonl")
        planted_file.write_bytes(b"".join(copies[row] for row in sorted(planted)))
        corpora = [planted_file, *arguments.other_text]
        audit = integrity.scan(arguments.benchmark, corpora, reworded=True, embedding_model=arguments.embedding_model)
        verdicts = audit.items["verdict"].to_pylist()

    flagged = {row for row, verdict in enumerate(verdicts) if verdict in ("contaminated", "suspect")}
    for name, first in (("even", 0), ("odd", 1)):
        rows = set(range(first, len(verdicts), 2))
        present, absent = rows & planted, rows - planted
        print(
            f"{name} items: {len(present & flagged)} of {len(present)} planted ones found, "
            f"{len(absent & flagged)} of {len(absent)} absent ones flagged"
        )


if __name__ == "__main__":
    main()
