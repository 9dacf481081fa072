"""`integrity scan` and `integrity.scan`, from their arguments to the audit."""

import collections
import gzip
import json
import logging
import os
import pty
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import integrity
from tests.samples import DATA, ITEMS, LEAK, OTHER, SHARED, filler, flagged, lines, needs_data, put

GUID = "1f0e9d8c-7b6a-4c5d-8e4f-3a2b1c0d9e8f"


@pytest.fixture
def corpus(tmp_path):
    """A folder in which the first item stands twice: in row 1 with its answer, and in row 2 without."""
    put(tmp_path / "corpus" / "a.jsonl", lines([filler(20), f"Try this. {LEAK} Answer: 51", LEAK.upper()]))
    return tmp_path / "corpus"


def test_a_scan_prints_its_summary_and_writes_the_audit(cli, bench, corpus, tmp_path):
    outcome = cli("scan", bench, "corpus")
    assert outcome.code == 0
    assert "question = question, answer = answer, id = id" in outcome.err
    assert "1 of 3 items contaminated (33.3%)" in outcome.out
    assert f"«{LEAK} Answer: 51»" in outcome.out
    audit = tmp_path / "audit"
    row = pq.read_table(audit / "items.parquet").to_pylist()[0]
    assert row == {
        "benchmark": "bench",
        "id": "leak",
        "row": 0,
        "verdict": "contaminated",
        "score": 1.0,
        "answer_found": True,
        "documents": 2,
        "reason": None,
        "subject": "",
        "solution_found": False,
        "passage_found": False,
        "new": None,
    }
    assert pq.read_table(audit / "matches.parquet")["row"].to_pylist() == [1, 2]
    assert json.loads((audit / "clean" / "bench.ids.json").read_text()) == ["other", "absent"]
    assert list(map(json.loads, (audit / "clean" / "bench.jsonl").read_text().splitlines())) == ITEMS[1:]
    saved = json.loads((audit / "audit.json").read_text())
    assert (saved["format_version"], saved["complete"], saved["documents"]) == (2, True, 3)
    assert saved["signature"] in outcome.out
    assert cli("scan", bench, "corpus", "--json").json["totals"] == saved["totals"]


@pytest.mark.parametrize(
    ("limit", "code"), [("1%", 1), ("0", 1), ("0.33", 1), ("33,4 %", 0), ("0.5", 0), ("1", 2), ("lots", 2), ("-1%", 2)]
)
def test_the_gate_sets_the_exit_code(cli, bench, corpus, limit, code):
    assert cli("scan", bench, corpus, f"--fail-above={limit}").code == code


@pytest.mark.parametrize(("limit", "passed"), [("1%", False), (0.33, False), (0, False), (0.34, True), (None, True)])
def test_python_has_the_gate_too(limit, passed):
    audit = integrity.scan(ITEMS, [LEAK], fail_above=limit)
    assert audit.passed == passed
    assert ["1 of the 3 items" in failure for failure in audit.gate_failures] == ([] if passed else [True])


def test_a_benchmark_that_cannot_be_checked_fails_the_gate():
    [failure] = integrity.scan([{"question": "Why?"}], [LEAK], fail_above="100%").gate_failures
    assert "could be checked" in failure


def test_an_incomplete_scan_is_reported_once_and_does_not_pass(cli, bench, corpus, recwarn):
    put(corpus / "b.bin", bytes(50))
    assert cli("scan", bench, corpus).err.lower().count("incomplete:") == 1
    assert not recwarn
    with pytest.warns(UserWarning, match="incomplete") as caught:
        audit = integrity.scan(bench, corpus, fail_above="100%")
    assert (audit.passed, audit.gate_failures) == (False, ())
    assert [warning.filename for warning in caught] == [__file__]


def test_python_scans_in_shares_and_merges_them(cli, bench, corpus, tmp_path):
    put(corpus / "b.jsonl", lines([OTHER]))
    shares = [integrity.scan(bench, corpus, tmp_path / "audit", part=part) for part in ("1/2", "2/2")]
    assert [(share.part, share.complete, share.documents) for share in shares] == [("1/2", True, 3), ("2/2", True, 1)]
    assert cli("scan", bench, corpus, "--part", "2/2", "--json").json == vars(shares[1]) | {"unread": []}
    assert flagged(integrity.scan(bench, corpus, tmp_path / "audit", merge=True)) == {"leak", "other"}
    with pytest.raises(integrity.InputError, match="output folder"):
        integrity.scan(bench, corpus, part="1/2")


def test_python_gets_notes_and_warnings_through_logging(bench, corpus, caplog):
    put(corpus / "copy.jsonl", bench.read_bytes())
    with caplog.at_level(logging.INFO, "integrity"):
        audit = integrity.scan(bench, corpus)
    assert "bench: 3 items (question = question, answer = answer, id = id)" in caplog.messages
    assert [record.message for record in caplog.records if record.levelno == logging.WARNING] == list(audit.warnings)
    assert "byte-for-byte copy" in audit.warnings[0]


def test_the_command_never_takes_a_mistyped_path_for_a_document(cli, bench):
    outcome = cli("scan", bench, "my corpus")
    assert outcome.code == 2
    assert "my corpus" in outcome.err


def test_items_of_any_size_are_stored(tmp_path):
    long_item = {"question": LEAK, "context": filler(400_000)}
    audit = integrity.scan([long_item], [LEAK], tmp_path / "audit")
    assert audit.evidence("0")["context"] == long_item["context"]


def test_incomplete_outranks_the_gate(cli, bench, corpus):
    put(corpus / "b.jsonl.gz", gzip.compress(lines([OTHER]))[:30])
    assert cli("scan", bench, corpus, "--fail-above", "0%").code == 3


@pytest.mark.parametrize(
    "arguments",
    [[], ["scan"], ["scan", "a", "b", "--nope"], ["scan", "bench.jsonl", "corpus", "--workers", "0"], ["nope"]],
)
def test_wrong_usage_is_exit_2(cli, bench, corpus, arguments):
    assert cli(*arguments).code == 2


def test_a_crash_is_exit_2_without_a_traceback(cli, bench, corpus, monkeypatch):
    monkeypatch.delenv("INTEGRITY_DEBUG")
    monkeypatch.setattr("integrity.workflows.scan.execute.make_plan", lambda request: 1 / 0)
    outcome = cli("scan", bench, corpus)
    assert outcome.code == 2
    assert "Internal error" in outcome.err


def test_nothing_of_the_users_is_overwritten(cli, bench, corpus, tmp_path):
    put(tmp_path / "mine" / "clean" / "notes.txt", "mine")
    assert cli("scan", bench, corpus, "-o", "mine").code == 2
    assert cli("scan", bench, corpus).code == 0
    assert cli("scan", "missing.jsonl", corpus).code == 2
    assert cli("scan", "audit/clean/bench.jsonl", corpus).code == 2
    assert flagged(integrity.open_audit("audit")) == {"leak"}


def test_a_newer_audit_is_refused_by_name(cli, bench, corpus, tmp_path):
    put(tmp_path / "audit" / "audit.json", '{"format_version": 99}')
    for arguments in (("scan", bench, corpus), ("clean", "audit", "-o", "out")):
        assert "format_version is 99" in cli(*arguments).err


def test_several_benchmarks_and_canaries_are_found_in_one_pass(cli, bench, corpus, tmp_path):
    second = put(
        tmp_path / "more.json", json.dumps({"canary": f"DO NOT TRAIN. GUID {GUID}", "examples": [{"input": LEAK}]})
    )
    put(corpus / "b.txt", f"id:{GUID.upper()}. Violet walrus marker")
    result = cli(
        "scan", bench, corpus, "-b", second, "--canary", "violet walrus", "--canary", "amber walrus", "--json"
    ).json
    assert {totals["name"]: totals["contaminated"] for totals in result["benchmarks"]} == {"bench": 1, "more": 1}
    assert [canary["documents"] for canary in result["canaries"] if not canary["from_registry"]] == [1, 0, 1]


def test_users_text_cannot_drive_the_terminal(cli, tmp_path):
    bench = put(tmp_path / "[red]b.jsonl", lines([{"id": "\x1b[2J[/bold]", "question": LEAK}]))
    outcome = cli("scan", bench, put(tmp_path / "\x1b]0;x.jsonl", lines([f"\x1b[31m\u202e \ud800 {LEAK}"])))
    assert outcome.code == 0
    assert "[/bold]" in outcome.out
    assert not {"\x1b", "\u202e"} & set(outcome.out + outcome.err)


@pytest.mark.parametrize(
    "corpus", [[filler(9), LEAK], [{"a": {"b": LEAK}}], pa.table({"body": [LEAK, None]}), {"text": [LEAK]}]
)
def test_python_takes_lists_tables_and_columns(corpus):
    for benchmark in (ITEMS, pa.Table.from_pylist(ITEMS)):
        assert flagged(integrity.scan(benchmark, corpus)) == {"leak"}


def test_python_takes_a_generator():
    assert flagged(integrity.scan(ITEMS, (text for text in [LEAK]))) == {"leak"}


def test_python_takes_hugging_face_datasets_and_keeps_to_their_selection():
    datasets = pytest.importorskip("datasets")
    corpus = datasets.Dataset.from_dict({"text": [LEAK, OTHER]}).select([1])
    assert flagged(integrity.scan(datasets.Dataset.from_list(ITEMS), corpus)) == {"other"}


def test_python_never_takes_a_mistyped_path_for_a_document(corpus, capsys):
    for wrong in (["corpos/a.jsonl"], "my corpus", []):
        with pytest.raises(integrity.InputError):
            integrity.scan(ITEMS, wrong)
    put(corpus / "b.bin", bytes(50))
    with pytest.warns(UserWarning, match="incomplete"):
        assert not integrity.scan(ITEMS, corpus).complete
    assert capsys.readouterr() == ("", "")


def test_one_worker_and_two_give_the_same_tables(tmp_path):
    for number in range(8):
        put(tmp_path / "c" / f"{number}.jsonl", lines([filler(30 * number), LEAK, OTHER.upper()] * (number + 1)))
    audits = [integrity.scan(ITEMS, tmp_path / "c", tmp_path / f"a{workers}", workers=workers) for workers in (1, 2)]
    for table in audits[0].path.glob("*.parquet"):
        assert pq.read_table(table) == pq.read_table(audits[1].path / table.name)


def test_compressed_standard_input_is_scanned_afresh_each_time(bench, tmp_path):
    for data, expected in ((lines([LEAK]), 1), (lines([filler(9)]), 0)):
        command = [sys.executable, "-m", "integrity", "scan", bench, "-", "-o", tmp_path / "audit", "--json"]
        process = subprocess.run(command, input=gzip.compress(data), capture_output=True, check=True)
        assert json.loads(process.stdout)["totals"]["contaminated"] == expected


def test_a_terminal_gets_a_progress_bar_and_colour(bench, corpus, tmp_path):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "integrity", "scan", bench, corpus, "-o", tmp_path / "audit"]
    subprocess.run(
        command, stdout=terminal, stderr=terminal, check=True, env={**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    )
    os.close(terminal)
    shown = b""
    while b"complete:yes" not in shown:
        shown += os.read(screen, 1 << 16)
    os.close(screen)
    black_on_yellow = b"\x1b[30;43m"
    assert b"Scanning" in shown and b"left" in shown and black_on_yellow in shown


def test_help_loads_nothing_heavy():
    code = "import sys; from integrity.cli.main import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "scan" in loaded
    assert not {"numba", "scipy", "datasketch", "pyarrow", "numpy"} & set(loaded)


def test_a_scan_loads_no_statistics_and_no_model_runtime(bench, tmp_path):
    corpus = put(tmp_path / "corpus.jsonl", lines([{"text": ITEMS[0]["question"]}]))
    arguments = ["scan", str(bench), str(corpus), "-o", str(tmp_path / "audit")]
    code = f"import sys; from integrity.cli.main import run; run({arguments}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "integrity.reporting.page" in loaded
    assert not {"scipy.stats", "torch", "transformers", "onnxruntime", "tokenizers"} & set(loaded)


def test_the_demo_prints_a_command_that_works(cli, tmp_path):
    outcome = cli("demo", "my demo")
    assert outcome.code == 0
    again = cli(*shlex.split(outcome.out.splitlines()[0])[2:])
    assert "16 of 48 items contaminated" in again.out
    assert again.out in outcome.out
    put(tmp_path / "my demo" / "puzzles.jsonl", "mine")
    assert cli("demo", "my demo").code == 2


@needs_data
@pytest.mark.parametrize(
    ("benchmark", "corpus", "least", "most"),
    [
        ("gsm8k", "gsm8k/test_socratic.jsonl.gz", 1319, 1319),
        ("gsm8k", "gsm_hard", 1300, 1319),
        ("gsm8k", "gsm8k/train.jsonl.gz", 2, 6),
        ("math500", "math", 498, 500),
        ("truthfulqa/TruthfulQA.csv", "truthfulqa", 720, 790),
        ("bbh", "prompts/bbh", 0, 5),
    ],
)
def test_known_overlaps_of_public_data_are_found(cli, benchmark, corpus, least, most):
    result = cli("scan", DATA / "benchmarks" / benchmark, DATA / "training" / corpus, "--json").json
    assert least <= result["totals"]["contaminated"] <= most
    assert any(canary["documents"] for canary in result["canaries"]) == (benchmark == "bbh")


@needs_data
def test_the_challenge_passes_and_its_cleaned_corpus_rescans_clean(tmp_path):
    script = [sys.executable, SHARED / "challenge" / "challenge.py"]
    subprocess.run([*script, "make", tmp_path], check=True)
    audit = integrity.scan(tmp_path / "benchmark.jsonl", tmp_path / "corpus", tmp_path / "audit")
    assert subprocess.run([*script, "score", tmp_path, audit.path / "items.parquet"]).returncode == 0
    for cut in (False, True):
        cleaned = integrity.clean(audit, tmp_path / f"cut-{cut}", cut=cut)
        again = integrity.scan(tmp_path / "benchmark.jsonl", cleaned.path)
        assert (flagged(again), again.documents, again.complete) == (set(), cleaned.documents, True)


@pytest.mark.parametrize("holder", [iter, set, collections.deque, np.array, lambda paths: map(Path, paths)])
def test_any_collection_of_paths_is_read_and_not_searched_as_text(bench, tmp_path, holder):
    paths = [str(put(tmp_path / f"page {number}.txt", text)) for number, text in enumerate((LEAK, OTHER))]
    assert flagged(integrity.scan(bench, holder(paths))) == {"leak", "other"}
    assert flagged(integrity.scan(bench, iter([LEAK, OTHER]))) == {"leak", "other"}


def test_a_list_of_paths_is_several_benchmarks(bench, tmp_path):
    second = put(tmp_path / "second.txt", OTHER)
    assert integrity.scan([str(bench), str(second)], [LEAK, OTHER]).totals["contaminated"] == 3
    with pytest.raises(integrity.InputError, match="no such file"):
        integrity.scan(["missing.jsonl"], [LEAK])
