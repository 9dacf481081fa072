"""Runs a probe, or a scan for rewordings, on the GPU and on the CPU, and says how far the results differ.

python perf/gpu_agreement.py probe BENCHMARK --model MODEL [FLAGS]
python perf/gpu_agreement.py scan BENCHMARK CORPUS... --reworded [FLAGS]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

ENVIRONMENTS = {"GPU": {}, "CPU": {"CUDA_VISIBLE_DEVICES": ""}}


def run(place, arguments, **variables):
    """Run the command, check that it says where its model ran, and return what it printed."""
    command = [sys.executable, "-m", "integrity", *arguments]
    environment = {**os.environ, **ENVIRONMENTS[place], **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode or f"on the {place}" not in " ".join(done.stderr.split()):
        sys.exit(f"The run on the {place} failed, or its model ran elsewhere:\n{done.stderr}")
    return done.stdout


def probe_on(place, arguments):
    with tempfile.TemporaryDirectory() as cache:  # Saved calls would answer in the model's place.
        return json.loads(run(place, [*arguments, "--json"], INTEGRITY_CACHE=cache))


def compare_probes(on_gpu, on_cpu):
    print(f"verdict: {on_gpu['verdict']} on the GPU, {on_cpu['verdict']} on the CPU")
    for pair in zip(on_gpu["probes"], on_cpu["probes"], strict=True):
        print(f"{pair[0]['test']}: " + " and ".join(f"{test['verdict']} (p = {test.get('p')})" for test in pair))
    gpu_losses, cpu_losses = (np.array([item["loss"] for item in result["items"]]) for result in (on_gpu, on_cpu))
    gaps = abs(gpu_losses - cpu_losses)
    print(f"loss of {len(gaps)} items: differs by {gaps.mean():.2g} nats a token, and by {gaps.max():.2g} at most")


def scan_on(place, arguments):
    """Return the items' verdicts, and the score of each match by its item and its place in the corpus."""
    with tempfile.TemporaryDirectory() as scratch:
        audit = Path(scratch, "audit")
        run(place, [*arguments, "-o", str(audit)])
        verdicts = pq.read_table(audit / "items.parquet")["verdict"].to_pylist()
        matches = pq.read_table(audit / "matches.parquet").to_pylist()
    return verdicts, {(match["id"], match["shard"], match["row"], match["start"]): match["score"] for match in matches}


def compare_scans(on_gpu, on_cpu):
    (gpu_verdicts, gpu_scores), (cpu_verdicts, cpu_scores) = on_gpu, on_cpu
    differing = sum(one != other for one, other in zip(gpu_verdicts, cpu_verdicts, strict=True))
    print(f"{differing} of {len(cpu_verdicts)} verdicts differ; {cpu_verdicts.count('suspect')} are suspect on the CPU")
    gaps = [abs(gpu_scores[match] - cpu_scores[match]) for match in gpu_scores.keys() & cpu_scores.keys()]
    print(f"{len(gpu_scores.keys() ^ cpu_scores.keys())} matches are found by one run alone")
    print(f"{len(gaps)} are found by both, and their scores differ by {max(gaps, default=0):.2g} at most")


def main():
    arguments = sys.argv[1:]
    if arguments[:1] == ["probe"]:
        compare_probes(probe_on("GPU", arguments), probe_on("CPU", arguments))
    elif arguments[:1] == ["scan"]:
        compare_scans(scan_on("GPU", arguments), scan_on("CPU", arguments))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
