"""How time and memory grow with the corpus, a document, an item's matches, and the benchmark.

python perf/scaling.py [corpus] [document] [matches] [benchmark] [row-group]
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
GSM8K = DATA / "benchmarks" / "gsm8k" / "test.jsonl"
SHARDS = sorted((DATA / "corpus").glob("*.zst"))  # 170 MB in all
QUESTION = json.loads(GSM8K.read_text().split("\n")[0])["question"]


def pages():
    import pyarrow as pa

    return [json.loads(line)["text"] for line in pa.input_stream(SHARDS[0]).read().split(b"\n") if line]


def corpus(folder, gigabytes):
    for copy in range(round(gigabytes / 0.17)):
        for shard in SHARDS:
            shutil.copy(shard, folder / f"{copy}-{shard.name}")


def document(folder, megabytes):
    text = "\n".join(pages()).encode()
    long = (text * 11)[: megabytes * 10**6].decode(errors="ignore")
    (folder / "long.jsonl").write_text(json.dumps({"text": f"{long}\n{QUESTION}"}) + "\n")


def matches(folder, documents):
    with (folder / "copies.jsonl").open("w") as file:
        for number in range(documents):
            file.write(json.dumps({"text": f"Page {number}. {QUESTION}"}) + "\n")


def benchmark(folder, items):
    rng, words = random.Random(0), [word for word in " ".join(pages()).split() if len(word) < 20]
    questions = [" ".join(rng.choices(words, k=40)) + "?" for _ in range(items)]
    (folder.parent / "items.jsonl").write_text("".join(json.dumps({"question": text}) + "\n" for text in questions))
    (folder / "leaks.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in questions[::100]))
    corpus(folder, 0.17)


def row_group(folder, megabytes):
    import pyarrow as pa
    import pyarrow.parquet as pq

    texts = pages()
    table = pa.table({"text": [f"{copy} {text}" for copy in range(megabytes // 20) for text in texts] + [QUESTION]})
    pq.write_table(table, folder / "group.parquet", row_group_size=len(table))


STUDIES = {
    "corpus": (corpus, "GB", (1, 10)),
    "document": (document, "MB", (50, 200)),
    "matches": (matches, "documents", (250_000, 1_000_000)),
    "benchmark": (benchmark, "items", (37_500, 150_000)),
    "row-group": (row_group, "MB", (160, 600)),
}


def timed(*arguments):
    """A command's seconds, its largest process's megabytes, and its output."""
    started = time.perf_counter()
    process = subprocess.Popen(["integrity", *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"integrity {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024, output


def measure(name, size):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "corpus").mkdir()
        # In a process of its own, since a child's peak memory starts at its parent's.
        subprocess.run([sys.executable, __file__, "--write", name, str(size), root / "corpus"], check=True)
        items = root / "items.jsonl" if name == "benchmark" else GSM8K
        seconds, memory, _ = timed("scan", items, root / "corpus", "-o", root / "audit", "--workers", "2")
        found = json.loads((root / "audit" / "audit.json").read_text())["totals"]["contaminated"]
    print(f"{name:10}{size:>10,} {STUDIES[name][1]:10}{seconds:7.1f} s{memory:7.0f} MB{found:7,} contaminated")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        STUDIES[sys.argv[2]][0](Path(sys.argv[4]), int(sys.argv[3]))
    else:
        for name in sys.argv[1:] or STUDIES:
            for size in STUDIES[name][2]:
                measure(name, size)
