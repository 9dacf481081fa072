"""Times scans of Parquet and WET beside plain reading of each, and of one large shard with one worker and with two.

    python perf/formats.py TEXT_FOLDER BENCHMARK... [--copies 12] [--runs 3] [--only parquet wet gzip zstd]

TEXT_FOLDER has JSON Lines with a `text` field, compressed or not. Each of its files is written `--copies` times in each
format. Times are medians of whole processes, start-up included, which take turns. It exits with 1 if a target is
missed.

Parquet has FineWeb's columns, in row groups of 1,000. Reading it is getting each text's UTF-8 through pyarrow. WET has
Common Crawl's headers, and a gzip member for each record. Reading it is unpacking it with ISA-L, as a scan does, and
decoding each record's headers and text. Both use as many processes as the scan.
"""

import argparse
import base64
import gzip
import hashlib
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from isal import igzip

MOST_TIMES_READING = 2.0
LEAST_GAIN_OF_TWO_WORKERS = 1.4
WORKERS = 2
ROW_GROUP_ROWS = 1000
DATE = "2024-02-21T08:15:00Z"

READ_PARQUET = """
import pyarrow.parquet as pq
def read(path):
    batches = pq.ParquetFile(path).iter_batches(1000, columns=["text"], use_threads=False)
    return sum(len(text.encode()) for batch in batches for text in batch.column(0).to_pylist())
"""
READ_WET = """
import io
from isal import igzip
def read(path):
    characters = 0
    with io.BufferedReader(igzip.open(path), 1 << 20) as file:
        while file.readline():
            headers = {}
            while line := file.readline().rstrip():
                name, _, value = line.decode().partition(": ")
                headers[name] = value
            characters += len(file.read(int(headers["Content-Length"])).decode())
            file.read(4)
    return characters
"""
IN_PROCESSES = f"""
import glob, multiprocessing, sys
with multiprocessing.get_context("fork").Pool({WORKERS}) as pool:
    print(sum(pool.imap_unordered(read, glob.glob(sys.argv[1] + "/*"))))
"""


class Time(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float  # of the largest process


def texts_of(path):
    return [json.loads(line)["text"] for line in pa.input_stream(path).read().split(b"\n") if line.strip()]


def url_of(number):
    return f"https://site-{number % 997}.example/pages/{number}"


def id_of(number):
    return f"<urn:uuid:{uuid.uuid5(uuid.NAMESPACE_URL, url_of(number))}>"


def as_parquet(texts):
    numbers = range(len(texts))
    columns = {
        "text": texts,
        "id": [id_of(number) for number in numbers],
        "dump": ["CC-MAIN-2024-10"] * len(texts),
        "url": [url_of(number) for number in numbers],
        "date": [DATE] * len(texts),
        "file_path": [f"s3://crawl.example/segments/{number // 500}/warc/part.warc.gz" for number in numbers],
        "language": ["en"] * len(texts),
        "language_score": [0.65 + number % 350 / 1000 for number in numbers],
        "token_count": [len(text) // 4 for text in texts],
    }
    file = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), file, row_group_size=ROW_GROUP_ROWS)
    return file.getvalue().to_pybytes()


def wet_record(headers, content):
    lines = ["WARC/1.0", *(f"{name}: {value}" for name, value in headers.items()), f"Content-Length: {len(content)}"]
    return gzip.compress("\r\n".join([*lines, "", ""]).encode() + content + b"\r\n\r\n", 6)


def as_wet(texts):
    records = [wet_record({"WARC-Type": "warcinfo", "WARC-Date": DATE}, b"description: extracted text\r\n")]
    for number, text in enumerate(texts):
        content = text.encode()
        headers = {
            "WARC-Type": "conversion",
            "WARC-Target-URI": url_of(number),
            "WARC-Date": DATE,
            "WARC-Record-ID": id_of(number),
            "WARC-Refers-To": id_of(-number - 1),
            "WARC-Block-Digest": "sha1:" + base64.b32encode(hashlib.sha1(content).digest()).decode(),
            "WARC-Identified-Content-Language": "eng",
            "Content-Type": "text/plain",
        }
        records.append(wet_record(headers, content))
    return b"".join(records)


def write_shards(folder, sources, copies, pack, suffix):
    """Write each source in a format, several times over, and return the number of documents."""
    documents = 0
    for number, source in enumerate(sources):
        texts = texts_of(source)
        packed = pack(texts)
        for copy in range(copies):
            (folder / f"{copy}-{number}{suffix}").write_bytes(packed)
        documents += copies * len(texts)
    return documents


def write_one_shard(folder, sources, copies, codec):
    """Write all the sources, several times over, as one stream of JSON Lines, and return the number of documents."""
    texts = [text for source in sources for text in texts_of(source)]
    lines = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts).encode()
    file = igzip.open(folder / "all.jsonl.gz", "wb") if codec == "gzip" else pa.output_stream(folder / "all.jsonl.zst")
    with file:
        for _ in range(copies):
            file.write(lines)
    return copies * len(texts)


def timed(command):
    # A process's peak memory starts at its parent's, so this one must stay small. Others write the inputs.
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{shlex.join(map(str, command))} failed with exit code {os.waitstatus_to_exitcode(status)}")
    return Time(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def timed_scan(arguments, corpus, workers, documents):
    """Time a scan into a new folder, and check that it read every document."""
    first, *others = arguments.benchmarks
    with tempfile.TemporaryDirectory() as audit:
        command = [*shlex.split(arguments.integrity), "scan", first, corpus, "-o", audit, "--workers", str(workers)]
        taken = timed(command + [word for other in others for word in ("-b", other)])
        scanned = json.loads(Path(audit, "audit.json").read_text())["documents"]
    if scanned != documents:
        sys.exit(f"the scan read {scanned} of {documents} documents")
    return taken


def ratio_in_turns(name, runs, timers):
    """Run two timers in turn, print the medians of each, and return the second's seconds divided by the first's."""
    rounds = [[timer() for timer in timers.values()] for _ in range(runs)]
    seconds = []
    for label, times in zip(timers, zip(*rounds, strict=True), strict=True):
        median = Time(*map(statistics.median, zip(*times, strict=True)))
        seconds.append(median.seconds)
        print(
            f"{name:8}{label:12}{median.seconds:7.2f} s{median.processor_seconds:7.2f} processor seconds"
            f"{median.megabytes:6.0f} MB"
        )
    return seconds[1] / seconds[0]


def in_another_process(function, *arguments):
    with ProcessPoolExecutor(1) as executor:
        return executor.submit(function, *arguments).result()


def measure_format(name, arguments, sources, corpus):
    pack, suffix, read = FORMATS[name]
    documents = in_another_process(write_shards, corpus, sources, arguments.copies, pack, suffix)
    timers = {
        "reading": lambda: timed([sys.executable, "-c", read + IN_PROCESSES, corpus]),
        "scan": lambda: timed_scan(arguments, corpus, WORKERS, documents),
    }
    ratio = ratio_in_turns(name, arguments.runs, timers)
    print(f"{name:8}a scan takes {ratio:.2f} times as long as reading", flush=True)
    return ratio <= MOST_TIMES_READING


def measure_one_shard(codec, arguments, sources, corpus):
    documents = in_another_process(write_one_shard, corpus, sources, arguments.copies, codec)
    timers = {
        "two workers": lambda: timed_scan(arguments, corpus, 2, documents),
        "one worker": lambda: timed_scan(arguments, corpus, 1, documents),
    }
    gain = ratio_in_turns(codec, arguments.runs, timers)
    print(f"{codec:8}one shard scans {gain:.2f} times as fast with two workers", flush=True)
    return gain >= LEAST_GAIN_OF_TWO_WORKERS


FORMATS = {"parquet": (as_parquet, ".parquet", READ_PARQUET), "wet": (as_wet, ".warc.wet.gz", READ_WET)}
STUDIES = {"parquet": measure_format, "wet": measure_format, "gzip": measure_one_shard, "zstd": measure_one_shard}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text_folder", type=Path)
    parser.add_argument("benchmarks", nargs="+")
    parser.add_argument(
        "--integrity", default=f"{shlex.quote(sys.executable)} -m integrity", help="the command to time"
    )
    parser.add_argument("--copies", type=int, default=12)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=list(STUDIES))
    arguments = parser.parse_args()
    sources = sorted(arguments.text_folder.glob("*.jsonl*"))
    if not sources:
        parser.error(f"{arguments.text_folder} has no JSON Lines files")

    are_met = []
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as corpus:
            are_met.append(STUDIES[name](name, arguments, sources, Path(corpus)))
    sys.exit(not all(are_met))


if __name__ == "__main__":
    main()
