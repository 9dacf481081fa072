"""Times `check` on 100,000 and a million records, and holds the near-duplicate search against brute force on MMLU.

It also times 20 items that are repeated to 100,000 rows, which may take twice as long as distinct rows at most.

python perf/check_scaling.py [RECORDS]...
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scaling import DATA, pages
from scipy import sparse

from integrity.benchmark.load import load
from integrity.similar.near_duplicates import clusters
from integrity.text.texts import tokenise

SIMILARITY = 0.8
TOKENS_PER_SHINGLE = 3
WORDS_PER_QUESTION = 20
VOCABULARY_PAGES = 600
REPEATED_ITEMS = 20
REPEATED_ROWS = 100_000
MOST_SLOWDOWN_BY_REPEATS = 2
MAX_WORD_CHARACTERS = 19  # Anything longer is rather a URL or the like.


def alike_pairs_by_brute_force(texts):
    """Return all pairs of texts whose sets of shingles have a Jaccard similarity of `SIMILARITY` or more."""
    _, tokens, first_tokens = tokenise(texts)
    column_of_shingle = {}
    cells = set()
    for row, hashes in enumerate(np.split(tokens["hash"], first_tokens[1:-1])):
        for start in range(max(1, len(hashes) - TOKENS_PER_SHINGLE + 1)):
            shingle = hashes[start : start + TOKENS_PER_SHINGLE].tobytes()
            cells.add((row, column_of_shingle.setdefault(shingle, len(column_of_shingle))))
    has_shingle = sparse.csr_matrix((np.ones(len(cells), np.int32), np.array(list(cells)).T))
    sizes = np.diff(has_shingle.indptr)
    intersections = sparse.triu(has_shingle @ has_shingle.T, 1)
    unions = sizes[intersections.row] + sizes[intersections.col] - intersections.data
    is_alike = intersections.data / unions >= SIMILARITY
    return list(zip(intersections.row[is_alike], intersections.col[is_alike], strict=True))


def compare_with_brute_force():
    texts = ["\n".join([item.question, *sorted(item.choices)]) for item in load(DATA / "benchmarks" / "mmlu").items]
    started = time.perf_counter()
    cluster_of = {}
    for number, cluster in enumerate(clusters(texts, SIMILARITY)):
        for pair in cluster:
            cluster_of[pair.first] = cluster_of[pair.second] = number
    seconds = time.perf_counter() - started
    pairs = alike_pairs_by_brute_force(texts)
    together = sum(a in cluster_of and cluster_of[a] == cluster_of.get(b) for a, b in pairs)
    print(f"MMLU: {together} of brute force's {len(pairs)} pairs are in one cluster, in {seconds:.1f} s")


def write_dataset(folder, records, distinct):
    """Write questions of words drawn from real text, with a tenth of them in the test split."""
    rng = np.random.default_rng(0)
    text = " ".join(pages()[:VOCABULARY_PAGES])
    words = np.array([word for word in text.split() if len(word) <= MAX_WORD_CHARACTERS], object)
    questions = [" ".join(words[rng.integers(len(words), size=WORDS_PER_QUESTION)]) + "?" for _ in range(distinct)]
    for split, numbers in (("train", range(records * 9 // 10)), ("test", range(records * 9 // 10, records))):
        with (folder / f"{split}.jsonl").open("w") as file:
            for number in numbers:
                item = number % distinct
                record = {"id": f"{split}{number}", "question": questions[item], "answer": str(item)}
                file.write(json.dumps(record) + "\n")


def time_check(records, distinct):
    """Print what one run takes, and return its processor seconds."""
    with tempfile.TemporaryDirectory() as folder:
        write_dataset(Path(folder), records, distinct)
        process = subprocess.Popen([sys.executable, "-m", "integrity", "check", folder], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    seconds = usage.ru_utime + usage.ru_stime
    print(
        f"{records:,} records of {distinct:,} items: {seconds:.1f} processor seconds, {usage.ru_maxrss / 1024:.0f} MB, "
        f"exit code {os.waitstatus_to_exitcode(status)}"
    )
    return seconds


if __name__ == "__main__":
    time_check(1000, 1000)  # This fills the cache of compiled kernels, which would else slow down the first run.
    sizes = {REPEATED_ROWS, *map(int, sys.argv[1:] or [1_000_000])}
    seconds = {records: time_check(records, distinct=records) for records in sorted(sizes)}
    slowdown = time_check(REPEATED_ROWS, REPEATED_ITEMS) / seconds[REPEATED_ROWS]
    print(f"Repeated rows take {slowdown:.2f} times as long as distinct ones")
    compare_with_brute_force()
    sys.exit(slowdown > MOST_SLOWDOWN_BY_REPEATS)
