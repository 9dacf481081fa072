"""Shows that the model's work in `scan --reworded` grows with the items, and only the shortlist's with the corpus.

    python perf/reworded_scaling.py SUITE CORPUS_FOLDER [--times 1 10]

SUITE names the benchmarks and no corpus. The folder holds JSON Lines in Zstandard. A corpus that is N times as large is
made of N copies, each with its digits exchanged in another way, so that its problems are new ones. With 0.1, it is
a tenth of the documents. Times are processor seconds of all processes. Memory is the peak of their summed
proportional set sizes.
"""

import argparse
import random
import re
import resource
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import psutil
import pyarrow as pa

import integrity
from integrity.models.embedding import Embedder
from integrity.workflows.scan.reworded.by_meaning import SearchByMeaning

ESCAPE_OR_DIGITS = re.compile(rb"(\\u[0-9a-fA-F]{4})|[2-9]+")
costs = Counter()


def processor_seconds():
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def count_costs():
    """Make the model count its texts, and the steps that do not read the corpus their seconds."""
    run = Embedder._run

    def counted(self, texts):
        costs["texts"] += len(texts)
        return run(self, texts)

    def timed(name, function):
        def call(*arguments):
            started = processor_seconds()
            result = function(*arguments)
            costs[name] += processor_seconds() - started
            return result

        return call

    Embedder._run = counted
    for step in ("__init__", "log_forecast", "shortlister"):
        setattr(SearchByMeaning, step, timed("preparing", getattr(SearchByMeaning, step)))
    SearchByMeaning.find = timed("model", SearchByMeaning.find)


def watch_memory():
    this = psutil.Process()
    while True:
        try:
            held = sum(process.memory_full_info().pss for process in (this, *this.children(recursive=True)))
        except psutil.NoSuchProcess:
            continue
        costs["memory"] = max(costs["memory"], held)
        time.sleep(2)


def write_copies(corpus, times, folder):
    """Write the corpus at another size, and return its size in bytes."""
    size = 0
    for shard in sorted(corpus.glob("*.zst")):
        data = pa.input_stream(shard).read()
        if times < 1:
            data = b"".join(data.splitlines(keepends=True)[:: round(1 / times)])
        for copy in range(max(1, round(times))):
            digits = bytes(random.Random(copy).sample(b"23456789", 8)) if copy else b"23456789"
            table = bytes.maketrans(b"23456789", digits)
            changed = ESCAPE_OR_DIGITS.sub(lambda found, table=table: found[1] or found[0].translate(table), data)
            size += (folder / f"{copy}-{shard.stem}").write_bytes(changed)
    return size


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--times", type=float, nargs="+", default=[1, 10])
    parser.add_argument("--output", type=Path, help="a folder in which to keep the audits")
    arguments = parser.parse_args()
    count_costs()
    threading.Thread(target=watch_memory, daemon=True).start()
    for times in arguments.times:
        with tempfile.TemporaryDirectory() as scratch:
            megabytes = write_copies(arguments.corpus, times, Path(scratch)) / 1e6
            costs.clear()
            started = processor_seconds()
            output = arguments.output and arguments.output / f"times-{times:g}"
            integrity.scan(suite=arguments.suite, corpus=scratch, output=output, reworded=True)
            reading = processor_seconds() - started - costs["preparing"] - costs["model"]
        print(
            f"{megabytes:,.0f} MB: preparing {costs['preparing']:.0f} s; the rest of the scan {reading:.0f} s, "
            f"{megabytes / reading:.2f} MB/s a core; the model {costs['model']:.0f} s for {costs['texts']:,} texts; "
            f"{costs['memory'] / 1e9:.1f} GB",
            flush=True,
        )


if __name__ == "__main__":
    main()
