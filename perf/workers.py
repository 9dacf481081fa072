"""How much faster two workers scan than one, start-up aside: that is the time of scanning an almost empty corpus.

python perf/workers.py
"""

import statistics
import tempfile
from pathlib import Path

from scaling import GSM8K, corpus, timed

with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    (folder / "corpus").mkdir()
    corpus(folder / "corpus", 4.1)
    (folder / "empty.txt").write_text("Next to nothing.")
    gains = []
    for run in range(5):
        start, one, two = (
            timed("scan", GSM8K, folder / name, "-o", folder / f"{run}-{name}-{workers}", "--workers", workers)[0]
            for name, workers in (("empty.txt", "1"), ("corpus", "1"), ("corpus", "2"))
        )
        gains.append((one - start) / (two - start))
        print(f"start-up {start:.2f} s, one worker {one:.2f} s, two {two:.2f} s: {gains[-1]:.2f}")
    print(f"median {statistics.median(gains):.2f}")
