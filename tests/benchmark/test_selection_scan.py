"""--split and --subset in a whole scan, and the names and ids that must go on resolving."""

import json

import pytest

import integrity
from integrity.audit.folder import manifest_of
from integrity.benchmark.selection.by_path import name_by_path
from integrity.comparison import slices
from integrity.comparison.remarks import Remarks
from integrity.scores.join import Side

QUESTIONS = [
    "Which lighthouse keeper painted the northern stairs green during the long winter storm?",
    "How many baskets of plums did the ferryman carry across the river before the market closed?",
    "Why does the old observatory on the hill keep its copper dome shut on windy evenings?",
    "What did the travelling clockmaker leave behind in the attic of the village bakery?",
]
CORPUS = [{"text": f"From a quiz night. {QUESTIONS[3]} A brass key."}]


def put(path, numbers, splits=None, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    records = [{"question": QUESTIONS[number], "answer": f"reply {number}", **fields} for number in numbers]
    if splits:
        records = [record | {"split": split} for record, split in zip(records, splits, strict=True)]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def scan(benchmark, output=None, **flags):
    return integrity.scan(benchmark, CORPUS, output, workers=1, **flags)


def verdicts_of_scored(audit, ids, benchmark=None):
    listed = slices.from_audit(audit, benchmark, None, Remarks())
    return slices.for_scored_items(listed, Side("scores", ids), ids, Remarks()).verdicts


def test_a_leak_of_the_labelled_split_fails_the_gate(tmp_path):
    put(tmp_path / "quiz/test.jsonl", [0, 1], answer="")
    put(tmp_path / "quiz/validation.jsonl", [2, 3])
    audit = scan(tmp_path / "quiz", fail_above="0%")
    (entry,) = json.loads((audit.path / "audit.json").read_text())["benchmarks"]
    assert (audit.passed, entry["split"]) == (False, "validation")
    assert entry["split_reason"] == "validation, since the test split has no labels"
    assert scan(tmp_path / "quiz", split="test", fail_above="0%").passed


def test_a_flag_applies_to_the_benchmarks_that_have_the_name(tmp_path):
    put(tmp_path / "quiz/test.jsonl", [0])
    put(tmp_path / "quiz/train.jsonl", [1, 2])
    riddles = put(tmp_path / "riddles.jsonl", [3])
    audit = scan(tmp_path / "quiz", more_benchmarks=[riddles], split="train")
    assert {name: totals["items"] for name, totals in audit.benchmarks.items()} == {"quiz": 2, "riddles": 1}
    assert "riddles.jsonl: has no split 'train'" in " ".join(manifest_of(audit).warnings)
    with pytest.raises(integrity.InputError, match=r"Its splits are test, train.*not divided into splits"):
        scan(tmp_path / "quiz", more_benchmarks=[riddles], split="trian")


def test_former_names_and_ids_resolve(tmp_path):
    put(tmp_path / "quiz/plain_text/train.jsonl", [0, 1])
    put(tmp_path / "quiz/plain_text/validation.jsonl", [2, 3])
    audit = scan(tmp_path / "quiz/plain_text")
    assert list(audit.benchmarks) == ["quiz"]
    for name in ("1", "quiz:1", "plain_text:1", "validation/1", "plain_text:validation/1"):
        assert audit.evidence(name)["question"] == QUESTIONS[3]
    assert verdicts_of_scored(audit, ["validation/0", "validation/1"], "plain_text") == ["clean", "contaminated"]


def test_a_new_name_does_not_displace_that_of_another_benchmark(tmp_path):
    audit = scan([put(tmp_path / "quiz/test.jsonl", [0]), put(tmp_path / "quiz/train.jsonl", [1])])
    assert list(audit.benchmarks) == ["quiz", "train"]


def test_scores_may_number_the_rows_of_the_file_or_of_the_split(tmp_path):
    audit = scan(put(tmp_path / "quiz.jsonl", [0, 1, 2, 3], ["train", "test", "train", "test"]))
    assert audit.items.select(["id", "row"]).to_pydict() == {"id": ["1", "3"], "row": [1, 3]}
    assert verdicts_of_scored(audit, ["1", "3"]) == ["clean", "contaminated"]
    assert verdicts_of_scored(audit, ["0", "1"]) == ["clean", "contaminated"]
    assert verdicts_of_scored(audit, ["0", "1", "2", "3"]) == ["unchecked", "clean", "unchecked", "contaminated"]


def test_row_numbers_resolve_where_ids_start_again_in_each_split(tmp_path):
    labels = [("a", "train"), ("b", "train"), ("a", "test"), ("b", "test")]
    lines = (
        json.dumps({"id": item_id, "question": question, "split": split})
        for question, (item_id, split) in zip(QUESTIONS, labels, strict=True)
    )
    (tmp_path / "quiz.jsonl").write_text("\n".join(lines))
    audit = scan(tmp_path / "quiz.jsonl")
    assert audit.evidence("b")["question"] == audit.evidence("3")["question"] == QUESTIONS[3]


def test_a_review_under_the_former_name_survives_a_rescan(tmp_path, monkeypatch):
    benchmark = put(tmp_path / "quiz/plain_text/test.jsonl", [2, 3])
    with monkeypatch.context() as patch:
        patch.setattr("integrity.benchmark.load.name_of", name_by_path)
        audit = scan(benchmark, tmp_path / "audit")
    integrity.review(audit, item="plain_text:1", overrule="clean", reason="It is a common saying.")
    assert scan(benchmark, tmp_path / "audit").benchmarks["quiz"]["clean"] == 2
