"""Measures `Scanner` beside a scan on one core, and the time that it takes for one short text.

python perf/scanner.py

Times are processor seconds. A scan's start-up, taken as its time on an almost empty corpus, is left out of its rate.
"""

import json
import pickle
import resource
import statistics
import tempfile
import time
from pathlib import Path

import pyarrow as pa
from scaling import ALL_SHARDS_GIGABYTES, DATA, GSM8K, SHARDS, corpus

import integrity

BENCHMARKS = [GSM8K, DATA / "benchmarks" / "mmlu"]
BATCH_DOCUMENTS = 1000
SCANNED_COPIES = 4
SHORT_TEXT_CHARACTERS = 300
SHORT_TEXTS = 500


def processor_seconds():
    """Count the processes that have ended too, because even a single worker of a scan is one."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(function, *arguments, **keywords):
    started = processor_seconds()
    function(*arguments, **keywords)
    return processor_seconds() - started


def scan_seconds():
    """Return the time that a scan takes for each copy of the shards."""
    with tempfile.TemporaryDirectory() as folder:
        corpus(Path(folder), SCANNED_COPIES * ALL_SHARDS_GIGABYTES)
        start_up = seconds(integrity.scan, BENCHMARKS, ["Next to nothing."], workers=1)
        return (seconds(integrity.scan, BENCHMARKS, folder, workers=1) - start_up) / SCANNED_COPIES


def batches_seconds(scanner, documents):
    firsts = range(0, len(documents), BATCH_DOCUMENTS)
    return sum(seconds(scanner.flags, documents[first : first + BATCH_DOCUMENTS]) for first in firsts)


def print_latency(scanner, label, texts):
    milliseconds = [1000 * seconds(scanner.match, text) for text in texts[:SHORT_TEXTS]]
    median, slow = statistics.median(milliseconds), statistics.quantiles(milliseconds, n=100)[-1]
    print(f"{label}: median {median:.2f} ms, 99th percentile {slow:.2f} ms")


def main():
    records = [json.loads(line) for shard in SHARDS for line in pa.input_stream(shard).read().split(b"\n") if line]
    pages = [record["text"] for record in records]
    megabytes = sum(len(page.encode()) for page in pages) / 1e6
    questions = [json.loads(line)["question"] for line in GSM8K.read_text().splitlines()]
    integrity.scan(GSM8K, questions[:10], workers=1)  # This loads the modules and the kernels.

    started = processor_seconds()
    scanner = integrity.Scanner(BENCHMARKS)
    print(f"made in {processor_seconds() - started:.1f} s, pickle of {len(pickle.dumps(scanner)) / 1e6:.0f} MB")
    scan = scan_seconds()
    print(f"scan: {megabytes / scan:.0f} MB/s")
    for label, documents in (("strings", pages), ("whole records", records)):
        batches = batches_seconds(scanner, documents)
        print(f"batches of {label}: {megabytes / batches:.0f} MB/s, {scan / batches:.2f} of the scan's rate")
    print_latency(scanner, "short web text", [page[:SHORT_TEXT_CHARACTERS] for page in pages])
    print_latency(scanner, "a leaked question", questions)


if __name__ == "__main__":
    main()
