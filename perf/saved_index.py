"""The saved index: its size and speed on 4 GB, and what it finds in the challenge and in real pairs.

python perf/saved_index.py [speed] [detection] [real]
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from scaling import DATA, GSM8K, corpus, timed

import integrity

SEEDS = range(5)


def speed(folder):
    (folder / "corpus").mkdir()
    corpus(folder / "corpus", 4.1)
    seconds, memory, output = timed("index", folder / "corpus", "-o", folder / "index", "--json")
    built = json.loads(output)
    share = built["index_bytes"] / built["text_bytes"]
    print(
        f"{built['text_bytes'] / 1e9:.1f} GB indexed in {seconds:.1f} s and {memory:.0f} MB, into {share:.1%} of that"
    )
    rounds = [
        [timed("scan", GSM8K, folder / name, "-o", folder / f"{name}-{run}")[0] for name in ("corpus", "index")]
        for run in range(5)
    ]
    streamed, looked_up = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"GSM8K: {streamed:.2f} s streamed, {looked_up:.2f} s from the index, {streamed / looked_up:.1f} times as fast"
    )


def detection(folder):
    counts = {"all": Counter(), "none": Counter()}
    for seed in SEEDS:
        own = folder / str(seed)
        subprocess.run(
            [sys.executable, DATA.parent / "challenge/challenge.py", "make", own, f"--seed={seed}"], check=True
        )
        built, truth = integrity.index(own / "corpus", own / "index"), json.loads((own / "truth.json").read_text())
        for way, tally in counts.items():
            audit = integrity.scan(own / "benchmark.jsonl", built.path, read_back="none" if way == "none" else ())
            found = Counter(
                (true["kind"] if true["leak"] else "no leak", item["verdict"])
                for item in audit.items.to_pylist()
                for true in [truth[item["id"]]]
            )
            tally += found
            flags = {kind: found[kind, "contaminated"] for kind in ("question-only", "code", "no leak")}
            print(f"seed {seed}, text {way}, size {built.index_bytes / built.text_bytes:.1%}: {flags}")
    print("| Kind | Found | Called clean | Without the text: found | Called clean |")
    for kind in sorted({kind for kind, _ in counts["all"]}):
        total = sum(number for (own, _), number in counts["all"].items() if own == kind)
        shares = (tally[kind, verdict] / total for tally in counts.values() for verdict in ("contaminated", "clean"))
        print(f"| {kind} | {' | '.join(f'{own:.2%}' if kind == 'no leak' else f'{own:.1%}' for own in shares)} |")


def real(folder):
    """What becomes of the items that a scan of the text calls contaminated."""
    built = integrity.index(DATA / "training", folder / "index")
    print(f"size {built.index_bytes / built.text_bytes:.1%}")
    for name in ("gsm8k", "humaneval", "mbpp", "math500", "mmlu"):
        streamed, looked_up = (
            integrity.scan(DATA / "benchmarks" / name, own).items["verdict"].to_pylist()
            for own in (DATA / "training", built.path)
        )
        print(name, dict(Counter(b for a, b in zip(streamed, looked_up, strict=True) if a == "contaminated")))


if __name__ == "__main__":
    for name in sys.argv[1:] or ("speed", "detection", "real"):
        with tempfile.TemporaryDirectory() as scratch:
            {"speed": speed, "detection": detection, "real": real}[name](Path(scratch))
