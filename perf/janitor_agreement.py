"""Holds the 13gram rule to lm-eval's own Python janitor on a challenge folder. Needs `pip install --no-deps lm-eval`.

python perf/janitor_agreement.py CHALLENGE_DIR
"""

import importlib.util
import json
import runpy
import sys
from pathlib import Path

import pyarrow as pa

import integrity


def main():
    folder = Path(sys.argv[1])
    # By its path, since importing the package would need all of the harness's dependencies.
    module = runpy.run_path(Path(importlib.util.find_spec("lm_eval").origin).parent / "decontamination" / "janitor.py")
    janitor = module["Janitor"]()

    def grams(text):
        return module["word_ngrams"](janitor.normalize_string(text), 13)

    items = {row["id"]: set(grams(row["question"])) for row in map(json.loads, (folder / "benchmark.jsonl").open())}
    wanted, seen = set().union(*items.values()), set()
    for shard in (folder / "corpus").iterdir():
        for line in pa.input_stream(shard).read().splitlines():
            seen |= wanted.intersection(grams(json.loads(line)["text"]))
    theirs = {item for item, own in items.items() if own & seen}
    rules = integrity.scan(folder / "benchmark.jsonl", folder / "corpus", rules="13gram").rules
    ours = {row["id"] for row in rules.to_pylist() if row["verdict"] == "contaminated"}
    print(f"janitor {len(theirs)}, integrity {len(ours)}, differing {len(ours ^ theirs)}")
    sys.exit(int(ours != theirs))


if __name__ == "__main__":
    main()
