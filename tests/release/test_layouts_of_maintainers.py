"""Layouts that maintainers really publish are checked rightly, and are released whole and without a leak."""

import json
import random

import pytest

import integrity
from integrity.errors import InputError
from tests.end_to_end.test_check import checks_of
from tests.release.made_up import as_table, configs, header_of, items, lettered, records_of, repository, snapshot


def free_text(size, seed=0):
    return [{"question": item["question"], "answer": item["options"][item["right"]]} for item in items(size, seed)]


def card(suffix, **settings):
    files = [{"split": split, "path": f"{split}.{suffix}"} for split in ("train", "test")]
    return {"configs": [{"config_name": "default", "data_files": files, **settings}]}


def public_text(folder):
    return b"".join(snapshot(folder).values()).decode()


@pytest.mark.parametrize("size", [40, 30])
@pytest.mark.parametrize("wording", ["{}", "Answer briefly. {} Your answer:"])
def test_an_item_is_held_back_with_its_other_forms_in_any_order(tmp_path, size, wording):
    asked = [record | {"question": wording.format(record["question"])} for record in free_text(40)]
    files = {"choice/test.jsonl": lettered(40), "open/test.jsonl": random.Random(0).sample(asked, size)}
    quiz = repository(tmp_path / "quiz", files, configs(["choice", "open"]))

    integrity.release(quiz, tmp_path / "out", shuffle=True, hold_back="25%", seed=1)

    private = records_of(tmp_path / "out-private" / "choice" / "test.jsonl")
    assert len(private) == 10
    assert not any(record["question"] in public_text(tmp_path / "out") for record in private)


def test_an_item_that_stays_public_as_an_example_is_not_drawn(tmp_path):
    test = free_text(20)
    test[19]["shots"] = " ".join(record["question"] for record in test[:16])
    quiz = repository(tmp_path / "quiz", {"test.json": json.dumps({"data": test, "note": test[16]["question"]})})

    result = integrity.release(quiz, tmp_path / "out", hold_back="50%", seed=1)

    private = json.loads((tmp_path / "out-private" / "test.json").read_text())["data"]
    assert len(private) == 2
    assert not any(record["question"] in public_text(tmp_path / "out") for record in private)
    assert any("Held back 2 of 20 test records" in warning for warning in result.warnings)


def test_a_stock_question_does_not_tie_items_together(tmp_path):
    test = [record | {"question": "Which of these words is the odd one out?"} for record in lettered(40)]
    assert integrity.release(repository(tmp_path, {"test.jsonl": test}), dry_run=True, hold_back=0.25).held_back == 10


def test_a_file_of_worked_solutions_goes_with_the_held_back_items(tmp_path):
    solutions = [" so ".join(record["question"] for record in free_text(3, seed)) for seed in range(1, 13)]
    test = [record | {"solution": solution} for record, solution in zip(free_text(12), solutions, strict=True)]
    quiz = repository(tmp_path / "quiz", {"test.jsonl": test, "worked.md": "\n".join(solutions)})

    integrity.release(quiz, tmp_path / "out", hold_back=0.25)

    assert [(tmp_path / name / "worked.md").exists() for name in ("out", "out-private")] == [False, True]


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
@pytest.mark.usefixtures("load")
def test_a_folder_of_images_still_loads_with_its_images(tmp_path, suffix):
    datasets = pytest.importorskip("datasets")
    files = {}
    for split in ("train", "test"):
        rows = [{"file_name": f"{n}.png", "question": "What is shown?", "answer": f"{split} {n}"} for n in range(8)]
        files |= {f"{split}/{row['file_name']}": row["answer"] for row in rows}
        files[f"{split}/metadata.{suffix}"] = (
            rows if suffix == "jsonl" else as_table([rows[0], *map(dict.values, rows)])
        )

    integrity.release(repository(tmp_path / "quiz", files), tmp_path / "out", shuffle=True, hold_back=0.25)

    for name, size in (("out", 6), ("out-private", 2)):
        # Making the rows would need Pillow. The choice of the loader and of its files does not.
        builder = datasets.load_dataset_builder(str(tmp_path / name), cache_dir=str(tmp_path / "cache"))
        assert builder.name == "imagefolder"
        assert sum(path.endswith(".png") for path in builder.config.data_files["test"]) == size


def test_media_without_records_are_refused_with_a_remedy(tmp_path):
    with pytest.raises(InputError, match=r"holds media, but no records.*metadata\.csv"):
        integrity.check(repository(tmp_path, {"test/cat/1.png": "x"}))


def test_options_that_refer_to_others_stay_in_any_language(tmp_path):
    references = [
        "Sowohl A als auch B",
        "Nenhuma das anteriores",
        "上記のすべて",
        "위의 모든 것",
        "جميع ما سبق",
        "B ja C",
    ]
    references += ["उपरोक्त सभी", "Les deux premières", "Semua jawaban di atas benar", *["Pob un ohonynt"] * 3]
    test = lettered(20)
    for record, reference in zip(test, references, strict=False):
        record["choices"][3] = reference

    integrity.release(repository(tmp_path / "quiz", {"test.jsonl": test}), tmp_path / "out", shuffle=True, seed=1)

    left = header_of(tmp_path / "out")["shuffled"]["options_left"]
    assert set(left) == {record["id"] for record in test[: len(references)]}


@pytest.mark.parametrize("setting", ["sep", "delimiter", "field"])
def test_the_card_says_how_the_files_are_read(tmp_path, load, setting):
    test = [record | {"answer": f"{record['answer']}, or so"} for record in free_text(12)]
    splits = {"test": test, "train": [*free_text(5, 1), test[0]]}
    if setting == "field":
        files = {
            f"{split}.json": json.dumps({"examples": free_text(3, len(split)), "rows": rows})
            for split, rows in splits.items()
        }
        quiz = repository(tmp_path / "quiz", files, card("json", field="rows"))
    else:
        files = {f"{split}.csv": as_table([rows[0], *map(dict.values, rows)], "~") for split, rows in splits.items()}
        quiz = repository(tmp_path / "quiz", files, card("csv", **{setting: "~"}))

    assert checks_of(quiz)["split-leakage"].status == "fail"
    assert integrity.scan(quiz, [test[3]["question"]], output=tmp_path / "audit").items.num_rows == 12
    integrity.release(quiz, tmp_path / "out")

    released = load(tmp_path / "out")
    assert list(released["test"]["answer"]) == [record["answer"] for record in test]
    assert len(released["train"]) == 5


def test_a_field_that_is_absent_or_one_of_two_is_refused(tmp_path):
    files = {"all.json": json.dumps({"test": free_text(5), "train": free_text(5, 1)})}
    entries = [{"config_name": name, "data_files": "all.json", "field": name} for name in ("test", "train", "dev")]
    quiz = repository(tmp_path, files, {"configs": entries})

    with pytest.raises(InputError, match="read it with a different `field`"):
        integrity.check(quiz)
    with pytest.raises(InputError, match="has no records under 'dev'"):
        integrity.check(quiz, subset="dev")


def test_nested_articles_are_said_to_be_unmended_and_still_load(tmp_path, load):
    qas = [{"id": item["id"], "question": item["question"], "answers": [{"text": "x"}]} for item in items(6)]
    squad = json.dumps({"data": [{"title": "T", "paragraphs": [{"context": "x marks the spot.", "qas": qas}]}]})
    quiz = repository(tmp_path / "quiz", {"test.json": squad})

    integrity.release(quiz, tmp_path / "out")

    manifest = json.loads((tmp_path / "out" / "release-manifest.json").read_text())
    assert "Copied test.json unmended, since its questions are nested in articles." in manifest["changes"]
    assert load(tmp_path / "out")["test"].to_list() == [json.loads(squad)]
    with pytest.raises(InputError, match="nothing can be held back, since its questions are nested"):
        integrity.release(quiz, dry_run=True, hold_back=0.5)


@pytest.mark.parametrize(("padding", "status"), [("", "pass"), (" and a good deal more", "fail")])
def test_a_right_answer_in_its_own_column_has_no_position_but_a_length(tmp_path, padding, status):
    header = ["Question", "Correct Answer", *(f"Incorrect Answer {number}" for number in (1, 2, 3))]
    rows = [[item["question"], item["options"][0] + padding, *item["options"][1:]] for item in items(60)]
    balance = checks_of(repository(tmp_path, {"main.csv": as_table([header, *rows])}))["answer-balance"]
    assert balance.status == status
    assert "position A" not in balance.detail


def test_splits_in_a_column_are_said_to_be_uncompared(tmp_path):
    rows = [record | {"split": ("train", "test")[number % 2]} for number, record in enumerate(free_text(8))]
    leakage = checks_of(repository(tmp_path, {"all.jsonl": rows}))["split-leakage"]
    assert (leakage.status, leakage.detail) == (
        "warn",
        "a column names the splits test, train, which were not compared",
    )


def test_an_unnamed_file_is_checked_as_a_test_split_and_keeps_its_baseline(tmp_path):
    records = [record | {"answer": "A"} for record in lettered(40)]
    records[1] = records[0] | {"answer": "B"}
    named = checks_of(repository(tmp_path / "named", {"test.jsonl": records}))
    quiz = repository(tmp_path / "quiz", {"questions.jsonl": records})
    assert {name: check.status for name, check in checks_of(quiz).items()} == {
        name: check.status for name, check in named.items()
    }

    # A single file's split is still called `data`, so its baseline has the keys that a folder's once had.
    earlier = integrity.check(quiz / "questions.jsonl")
    assert earlier.splits == {"data": 40}
    checks = [{"id": check.id, "findings": [{"key": each.key} for each in check.findings]} for check in earlier.checks]
    repository(tmp_path, {"earlier.json": json.dumps({"checks": checks})})
    assert not integrity.check(quiz).passed
    assert integrity.check(quiz, baseline=tmp_path / "earlier.json").passed
