"""Sets the similarity for `scan --reworded` on GSM8K's even items, and reports it on the odd ones.

    python perf/reworded.py

Downloads the default model. An item counts as flagged whenever it is not clean.
"""

import sys
import time
from pathlib import Path

import numpy as np

import integrity
from integrity.workflows.scan.plan import SIMILARITY

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def similarities(corpus):
    """Each item's; above 1 where the usual matcher already flags it."""
    started = time.perf_counter()
    rows = integrity.scan(DATA / "benchmarks" / "gsm8k", DATA / corpus, reworded=True, similarity=0.5).items.to_pylist()
    print(f"{corpus}: {time.perf_counter() - started:.0f} s")
    return np.array(
        [row["score"] if row["verdict"] == "clean" or "reworded" in (row["reason"] or "") else 2 for row in rows]
    )


def main():
    reworded, unrelated = similarities("rephrased"), similarities("training/gsm8k/train.jsonl.gz")
    chosen = next(least for least in np.arange(50, 100) / 100 if np.mean(unrelated[::2] >= least) <= 0.01)
    print(f"the lowest threshold that flags at most 1% of the even items: {chosen}; the default: {SIMILARITY}")
    for least in sorted({chosen, SIMILARITY}):
        found, false = np.mean(reworded[1::2] >= least), np.mean(unrelated[1::2] >= least)
        print(
            f"at {least}, odd items: {found:.1%} of the rewordings found, {false:.2%} flagged against the "
            "training split"
        )
    sys.exit(int(np.mean(reworded[1::2] >= SIMILARITY) < 0.85 or np.mean(unrelated[1::2] >= SIMILARITY) > 0.01))


if __name__ == "__main__":
    main()
