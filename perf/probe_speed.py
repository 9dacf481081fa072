"""Times `probe --test option-order` on 200 MMLU items with a model of 70M, and fails if it takes three minutes.

The command runs on the CPU with no saved calls, and its time includes loading the model. The first run downloads that.
The limit is for two idle cores, so the processor time is printed too.

    python perf/probe_speed.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MMLU = Path(__file__).resolve().parents[2] / "shared" / "data" / "benchmarks" / "mmlu" / "test"
MODEL = "EleutherAI/pythia-70m"
ITEMS = 200
LIMIT_SECONDS = 180


def main():
    benchmark = sys.argv[1] if len(sys.argv) > 1 else MMLU
    command = [sys.executable, "-m", "integrity", "probe", benchmark, "--model", MODEL, "--json"]
    command += ["--test", "option-order", "--limit", str(ITEMS)]
    with tempfile.TemporaryDirectory() as cache:
        environment = {"OMP_NUM_THREADS": "2", **os.environ, "INTEGRITY_CACHE": cache, "CUDA_VISIBLE_DEVICES": ""}
        started = time.monotonic()
        result = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)
        seconds = time.monotonic() - started
    used = os.times()
    (probe,) = result["probes"]
    print(f"{probe['verdict']}, p = {probe['p']}, on {probe['n']} of {ITEMS} items. {probe['detail']}")
    print(f"{seconds:.0f} s, and {used.children_user + used.children_system:.0f} s of processor time")
    if result["calls_reused"] or probe["p"] is None:
        sys.exit("The model was not asked everything, so the time means nothing.")
    if seconds > LIMIT_SECONDS:
        sys.exit(f"That is more than {LIMIT_SECONDS} s.")


if __name__ == "__main__":
    main()
