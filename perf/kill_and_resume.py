"""Kills scans with SIGKILL at random moments, resumes them, and compares their tables with an undisturbed run's.

python perf/kill_and_resume.py BENCHMARK CORPUS [--runs 20]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--runs", type=int, default=20)
    arguments = parser.parse_args()
    rng = random.Random(0)

    def start(audit):
        command = ["integrity", "scan", *arguments.inputs, "-o", audit, "--workers", str(rng.randint(1, 3))]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def tables(audit):
        return {path.name: pq.read_table(path) for path in audit.glob("*.parquet")}

    with tempfile.TemporaryDirectory() as scratch:
        started = time.perf_counter()
        start(Path(scratch, "undisturbed")).communicate()
        duration, expected = time.perf_counter() - started, tables(Path(scratch, "undisturbed"))
        killed = same = reused = 0
        while killed < arguments.runs:
            audit = Path(tempfile.mkdtemp(dir=scratch))
            process = start(audit)
            time.sleep(rng.uniform(0, duration))
            process.kill()
            process.communicate()
            if process.returncode < 0:
                resumed = start(audit)
                reused += "Resuming" in resumed.communicate()[1]
                killed, same = killed + 1, same + (resumed.returncode == 0 and tables(audit) == expected)
    print(f"{same} of {killed} killed runs resumed to the same {len(expected)} tables; {reused} reused saved work")
    sys.exit(same != killed or not expected)


if __name__ == "__main__":
    main()
