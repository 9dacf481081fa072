"""The examples of docs/pipelines.md, run with the real libraries."""

import gzip
import json
import os
import re
import subprocess
import sys

import pytest

from integrity import Scanner
from tests.registry.imitated_hub import hub  # noqa: F401
from tests.samples import ABSENT, ITEMS, LEAK, OTHER, filler, lines, put
from tests.walkthrough import ROOT

RECORDS = [
    {"id": "plain", "text": filler(50), "note": ""},
    {"id": "in-text", "text": f"Homework. {LEAK}", "note": ""},
    {"id": "in-note", "text": filler(50, seed=1), "note": OTHER},
    {"id": "suspect", "text": LEAK[:130], "note": ""},
]


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    put(tmp_path / "evals" / "test.jsonl", lines(ITEMS))
    put(tmp_path / "mix" / "0.jsonl", lines(RECORDS[:2]))
    put(tmp_path / "mix" / "1.jsonl", lines(RECORDS[2:]))
    monkeypatch.chdir(tmp_path)


def run_example(folder, heading, ending=""):
    """Run the first Python block under a heading as a user's script, and return what it prints."""
    section = (ROOT / "docs" / "pipelines.md").read_text().split(f"\n## {heading}\n")[1]
    script = put(folder / "example.py", re.search(r"```python\n(.*?)```", section, re.DOTALL)[1] + ending)
    offline = os.environ | {"HF_HOME": str(folder / "cache"), "HF_HUB_OFFLINE": "1", "PYTHONPATH": str(ROOT)}
    finished = subprocess.run([sys.executable, script], env=offline, capture_output=True, text=True, timeout=300)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def written_to(folder):
    paths = sorted(folder.glob("*.gz"))
    return [json.loads(line) for path in paths for line in gzip.decompress(path.read_bytes()).splitlines()]


def test_datasets_drops_the_leaks_and_has_one_fingerprint_in_every_process(tmp_path):
    fingerprint = pytest.importorskip("datasets.fingerprint").Hasher.hash
    ending = "print(*kept['id'], datasets.fingerprint.Hasher.hash(scanner))"
    *kept, printed = run_example(tmp_path, "Hugging Face datasets", ending).split()
    assert kept == ["plain", "suspect"]
    assert printed == fingerprint(Scanner("evals/test.jsonl"))
    assert printed != fingerprint(Scanner("evals/test.jsonl", text_field="text"))


def test_a_dataset_is_filtered_by_one_column_streamed_or_whole():
    mix = pytest.importorskip("datasets").Dataset.from_list([*RECORDS, {"id": "blank", "text": None, "note": None}])
    scanner = Scanner("evals/test.jsonl")
    assert scanner.flags(mix) == [False, True, True, False, False]
    for dataset in (mix, mix.to_iterable_dataset()):
        kept = dataset.filter(lambda batch: [not flag for flag in scanner.flags(batch["text"])], batched=True)
        assert [row["id"] for row in kept] == ["plain", "in-note", "suspect", "blank"]


def test_datatrove_drops_the_leaks_and_says_why(tmp_path):
    pytest.importorskip("datatrove")
    run_example(tmp_path, "datatrove")
    assert [document["id"] for document in written_to(tmp_path / "kept")] == ["plain", "suspect"]
    removed = {document["id"]: document["metadata"] for document in written_to(tmp_path / "removed")}
    assert {name: metadata["contamination_matches"][0]["id"] for name, metadata in removed.items()} == {
        "in-text": "leak",
        "in-note": "other",
    }
    assert removed["in-text"]["filter_reason"] == "contaminated"
    counts = json.loads((tmp_path / "logs" / "stats.json").read_text())[1]["stats"]
    benchmark = removed["in-text"]["contamination_matches"][0]["benchmark"]
    assert counts[f"contaminated_by_{benchmark}"] == 2
    assert counts["forwarded_suspect"] == 1


def test_a_name_of_the_catalogue_is_fetched_from_the_hub(hub):  # noqa: F811
    hub.publish("openai/gsm8k", {"main/test-00000-of-00001.parquet": [{"question": ABSENT, "answer": "#### 7"}]})
    scanner = Scanner(["gsm8k", "evals/test.jsonl"])
    assert "gsm8k" in {match.benchmark for match in scanner.match(ABSENT)}
    assert scanner.flags([LEAK, "Nothing here."]) == [True, False]
