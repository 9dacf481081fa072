"""`integrity check` on repositories with several configurations, with media and with code."""

import base64
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

import integrity
from integrity.workflows.check.dataset.removable import removable_rows
from integrity.workflows.check.dataset.suite import read_repository
from tests.end_to_end.test_check import (
    CARD,
    CROISSANT,
    RENAMED_LEAK,
    checks_of,
    drop_column,
    put_dataset,
    put_files,
    records,
    replace_file,
)
from tests.samples import LEAK, put

PNG = b"\x89PNG\r\n\x1a\n"


def card(configs, **metadata):
    return f"---\n{yaml.safe_dump({'configs': configs, **metadata})}---\n"


def put_repository(folder, configurations, **metadata):
    """Write each configuration's splits into a folder of its name, and a card that lists them."""
    configs = [
        {"config_name": name, "data_files": [{"split": split, "path": f"{name}/{split}.jsonl"} for split in splits]}
        for name, splits in configurations.items()
    ]
    files = {f"{name}/{split}": rows for name, splits in configurations.items() for split, rows in splits.items()}
    return put_files(folder, {"README.md": card(configs, **metadata), **files})


def sums(language, count=12, *, with_ids=True):
    """Make problems whose words depend on the language, and whose answers do not."""
    return [
        {"question": record["question"], "answer": str(1000 + 37 * n)} | ({"id": n} if with_ids else {})
        for n, record in enumerate(records(language, count))
    ]


def found(check):
    return [(finding.status, finding.file, finding.row) for finding in check.findings]


def check_of(folder, check_id, test):
    return checks_of(put_files(folder, {"test": test}))[check_id]


def test_translations_with_the_same_ids_are_sound(tmp_path):
    result = integrity.check(put_repository(tmp_path, {name: {"test": sums(name, 2)} for name in ("en", "de")}))
    assert result.passed
    assert (result.subsets, result.splits) == ({"en": {"test": 2}, "de": {"test": 2}}, {"test": 4})


@pytest.mark.parametrize("ending", ["#### {}", "It comes to {}"])
def test_the_same_questions_with_other_solutions_are_sound(tmp_path, ending):
    def version(opening):
        return {
            split: [row | {"answer": opening + ending.format(row["answer"])} for row in sums(split, with_ids=False)]
            for split in ("train", "test")
        }

    checks = checks_of(put_repository(tmp_path, {"main": version("Add. "), "socratic": version("What is asked? ")}))
    assert [check.id for check in checks.values() if check.status == "fail"] == []
    assert checks["parallel-items"].status == "pass"


def test_precision_and_counts_are_those_of_each_configuration(tmp_path):
    names = ("de", "en", "fr", "sw")
    stated = [{"config_name": name, "splits": [{"name": "test", "num_examples": 200}]} for name in names]
    stated[0]["splits"][0]["num_examples"], stated[1]["splits"][0]["num_examples"] = 199, 201
    checks = checks_of(
        put_repository(tmp_path, {name: {"test": sums(name, 200)} for name in names}, dataset_info=stated)
    )
    assert [finding.detail[:13] for finding in checks["precision"].findings] == [f"{name}: 200 items" for name in names]
    assert len({finding.key for finding in checks["precision"].findings}) == 4
    assert [finding.subset for finding in checks["split-counts"].findings] == ["de", "en"]


def test_subset_picks_a_configuration_though_the_others_were_not_fetched(cli, tmp_path):
    put_repository(tmp_path / "set", {"en": {"test": sums("en")}, "de": {"test": sums("de")}})
    (tmp_path / "set" / "de" / "test.jsonl").unlink()
    assert cli("check", "set", "--subset", "en", "--json").json["subsets"] == {"en": {"test": 12}}
    assert "Did you mean 'en'" in cli("check", "set", "--subset", "eng").err
    assert "no benchmark file matches de/test.jsonl" in cli("check", "set").err


def test_subset_picks_a_subject_where_there_is_no_card(tmp_path):
    put_files(tmp_path, {"test/art": sums("a", 2), "test/law": sums("b", 3), "dev/law": sums("c", 4)})
    assert integrity.check(tmp_path, subset="law").subsets == {"law": {"validation": 4, "test": 3}}
    put(tmp_path / "README.md", "---\ndataset_info: {splits: [{name: test, num_examples: 5}]}\n---\n")
    assert checks_of(tmp_path, subset="law")["split-counts"].status == "not_run"  # The card counts all subjects.


def test_a_folders_name_outranks_a_files(tmp_path):
    put_files(tmp_path, {"train/a": sums("a", 3), "test/b": sums("b", 3), "test/dev_tools": sums("a", 1)})
    assert found(checks_of(tmp_path)["split-leakage"]) == [("fail", "test/dev_tools.jsonl", 0)]


def test_a_configuration_with_only_a_data_dir_is_read(tmp_path):
    configs = [{"config_name": "a", "data_files": "a.jsonl"}, {"config_name": "b", "data_dir": "b"}]
    put_files(tmp_path, {"README.md": card(configs), "a": sums("a"), "b/train": sums("b"), "b/test": sums("b", 1)})
    assert found(checks_of(tmp_path)["split-leakage"]) == [("fail", "b/test.jsonl", 0)]


@pytest.mark.parametrize(("pattern", "size"), [("train/**", 5), ("train/*", 2)])
def test_a_pattern_takes_records_and_no_readme(tmp_path, pattern, size):
    files = {"train/a": sums("a", 2), "train/deep/b": sums("b", 3), "train/README.md": "What is here?\nSums."}
    put_files(tmp_path, {"README.md": card([{"config_name": "a", "data_files": pattern}]), **files})
    assert integrity.check(tmp_path).splits == {"train": size}


@pytest.mark.parametrize("other", [{"train": None}, {"train": None, "test": sums("c")}])
def test_a_test_item_in_the_train_split_of_another_configuration_fails(tmp_path, other):
    train = [*sums("b", 2), {"id": 2, "question": RENAMED_LEAK, "answer": "4"}]
    quiz = {"test": [{"id": "q", "question": LEAK, "answer": "9"}]}
    put_repository(tmp_path, {"quiz": quiz, "drill": other | {"train": train}})
    (finding,) = checks_of(tmp_path)["split-leakage"].findings
    assert finding.detail.startswith("quiz: a test item is in train of drill")
    assert [(place.file, place.row, place.id) for place in finding.places] == [
        ("quiz/test.jsonl", 0, "q"),
        ("drill/train.jsonl", 2, "2"),
    ]
    assert [removal.row.place for removal in removable_rows(read_repository(tmp_path))] == ["drill/train.jsonl row 2"]


def test_a_configuration_that_gathers_the_others_adds_no_finding(tmp_path):
    configs = [{"config_name": name, "data_files": [{"split": "test", "path": f"{name}.jsonl"}]} for name in "ab"]
    configs.append({"config_name": "all", "data_files": "*.jsonl"})
    put_files(tmp_path, {"README.md": card(configs), "a": sums("a") + sums("a", 1), "b": sums("b", 5)})
    checks = checks_of(tmp_path)
    assert found(checks["duplicates"]) == [("fail", "a.jsonl", 0)]
    assert checks["split-leakage"].status == "pass"


def test_a_split_of_an_unusual_name_beside_train_is_tested_on(tmp_path):
    put_repository(tmp_path, {"a": {"train": sums("a"), "challenge": sums("a", 1)}})
    assert checks_of(tmp_path)["split-leakage"].status == "fail"


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_parallel_item_that_is_missing_or_answered_differently_is_found(tmp_path, with_ids):
    english, french, german = (sums(name, with_ids=with_ids) for name in ("en", "fr", "de"))
    french[0]["answer"], german[0]["answer"] = "1 000", "1.000"
    french[7]["answer"] = "5"
    del german[3]
    put_repository(tmp_path, {"english": {"test": english}, "french": {"test": french}, "german": {"test": german}})
    check = checks_of(tmp_path)["parallel-items"]
    assert found(check) == [("fail", "french/test.jsonl", 7), ("warn", "english/test.jsonl", 3)]
    assert check.findings[1].detail == "a test item of english is missing from german"


def test_translated_answers_are_not_compared_but_their_items_are_counted(tmp_path):
    def version(language, count):
        return {"test": [row | {"answer": f"{language} word {row['id']}"} for row in sums(language, count)]}

    put_repository(tmp_path, {"en": version("en", 12), "de": version("de", 11)})
    assert found(checks_of(tmp_path)["parallel-items"]) == [("warn", "en/test.jsonl", 11)]
    put_repository(tmp_path, {"en": version("en", 12), "de": version("de", 12)})
    assert "the answers of 12 pairs cannot be compared" in checks_of(tmp_path)["parallel-items"].detail


def test_subjects_that_share_only_their_running_numbers_are_not_parallel(tmp_path):
    def subject(name, keys):
        return {"test": [row | {"id": n, "answer": keys[n]} for n, row in enumerate(records(name, len(keys)))]}

    subjects = {"art": subject("art", "ABCDA"), "law": subject("law", "ABCDB"), "zoo": subject("zoo", "ABCD")}
    assert checks_of(put_repository(tmp_path, subjects))["parallel-items"].status == "not_run"


def test_a_selection_lacks_nothing_and_may_reorder_choices_but_not_change_an_answer(tmp_path):
    full = records("test", 24)
    hard = [row | {"choices": row["choices"][::-1], "answer": "DCBA"[n % 4]} for n, row in enumerate(full[:8])]
    hard[2]["answer"] = "A"
    put_repository(tmp_path, {"full": {"test": full}, "hard": {"test": hard}})
    assert found(checks_of(tmp_path)["parallel-items"]) == [("fail", "hard/test.jsonl", 2)]


@pytest.mark.parametrize("ending", ["\n#### {}", r" So it is $\boxed{{{}}}$.", " The answer is {} sheep."])
@pytest.mark.parametrize(("other", "status"), [("1300", "fail"), ("1,200", "warn")])
def test_long_solutions_conflict_if_their_results_differ(tmp_path, ending, other, status):
    test = [{"question": LEAK, "answer": RENAMED_LEAK + ending.format(result)} for result in ("1200", other)]
    assert check_of(tmp_path, "conflicting-answers", test).status == status


@pytest.mark.parametrize(
    ("choices", "key", "status"),
    [(["oak", "elm", "oak "], "A", "fail"), (["oak", "elm", "oak"], "B", "warn"), (["AA", "Aa", "aa"], "A", "pass")],
)
def test_a_choice_that_stands_twice_fails_if_it_is_the_key(tmp_path, choices, key, status):
    test = [{"question": LEAK, "choices": choices, "answer": key}]
    assert check_of(tmp_path, "repeated-choices", test).status == status


def test_a_question_that_states_its_answer_is_found(tmp_path):
    test = sums("en", 5)
    for row in test[:2]:
        row["question"] += rf" Solution: the answer is \boxed{{{row['answer']}}}."
    assert found(check_of(tmp_path, "answer-in-question", test)) == [("fail", "test.jsonl", n) for n in (0, 1)]


@pytest.mark.parametrize(
    ("question", "answer", "status"),
    [
        ("How many oars are left? Answer: 1,200", "Count them.\n#### 1200", "fail"),
        ("Which river is longest? (The answer is Velm.)", "Velm", "fail"),
        (r"How many oars? The answer is 12. Put it in \boxed{}.", "12", "fail"),
        ("渡船上有几位乘客？答案：十二。", "十二", "fail"),
        ("Which river flows through Velm Valley?", "Velm", "warn"),
        ("Is the Velm or the Orl longer?", "Velm", "pass"),
        ("3 of 6 rowers leave. How many stay?", "3", "pass"),
        ("Her answer is 30, which is ten times too much. What is right?", "3", "pass"),
        ("Q: 1 + 2? Answer: 3\nQ: 5 - 2? Answer:", "3", "pass"),
    ],
)
def test_an_answer_in_a_question_is_told_from_a_coincidence(tmp_path, question, answer, status):
    assert check_of(tmp_path, "answer-in-question", [{"question": question, "answer": answer}]).status == status


def test_an_instructions_example_is_no_giveaway(tmp_path):
    instruction = " Reply with one letter only, in this form. Answer: A"
    test = [row | {"question": row["question"] + instruction} for row in records("test", 8)]
    assert check_of(tmp_path, "answer-in-question", test).status == "pass"


def pictures(images, **columns):
    return [{"image": image, "question": LEAK, "answer": str(n), **columns} for n, image in enumerate(images)]


def test_one_question_on_different_images_is_no_repeat_and_no_leak(tmp_path):
    put_files(tmp_path, {"train": pictures(["img/t0.png"]), "test": pictures(["img/0.png", "img/1.png"])})
    checks = checks_of(tmp_path)
    assert {checks[name].status for name in ("duplicates", "conflicting-answers", "split-leakage")} == {"pass"}
    assert checks["media-leakage"].detail.endswith("compared by name alone")


def test_images_that_are_in_both_splits_fail(tmp_path):
    files = {split: [row | {"image": f"img/{row['id']}.png"} for row in sums(split, 5)] for split in ("train", "test")}
    assert found(checks_of(put_files(tmp_path, files))["media-leakage"]) == [
        ("fail", "test.jsonl", n) for n in range(5)
    ]


@pytest.mark.parametrize("suffix", ["png", "wav"])
def test_media_in_folders_are_the_same_by_their_bytes_and_not_by_their_names(tmp_path, suffix):
    for split, contents in {"train": b"ab", "test": b"ca"}.items():
        rows = [row | {"file_name": f"{row['id']}.{suffix}"} for row in sums(split, 2)]
        put_files(tmp_path, {f"{split}/metadata": rows})
        for row, content in zip(rows, contents, strict=True):
            put(tmp_path / split / row["file_name"], PNG + bytes([content]))
    (finding,) = checks_of(tmp_path)["media-leakage"].findings
    assert finding.texts == (f"test/1.{suffix}", f"train/0.{suffix}")


@pytest.mark.parametrize(
    "stored",
    [
        lambda content: {"bytes": content, "path": "image.png"},
        lambda content: [content],
        lambda content: base64.b64encode(content).decode(),
        lambda content: "data:image/png;base64," + base64.b64encode(content).decode(),
        lambda content: f"https://example.invalid/{content.hex()}.jpg?size=2",
        lambda content: content[-1],
    ],
)
def test_media_are_known_however_a_record_holds_them(tmp_path, stored):
    for split, contents in {"train": b"ab", "test": b"cda"}.items():
        rows = pictures([stored(PNG + bytes([content]) * 50) for content in contents])
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / f"{split}.parquet")
    checks = checks_of(tmp_path)
    assert found(checks["media-leakage"]) == found(checks["split-leakage"]) == [("fail", "test.parquet", 2)]
    assert checks["duplicates"].status == "pass"


def test_media_outside_the_folder_are_not_opened(tmp_path):
    for name in ("a.png", "b.png"):
        put(tmp_path / name, PNG)
    put_files(tmp_path / "set", {"train": pictures(["../a.png"]), "test": pictures([str(tmp_path / "b.png")])})
    assert checks_of(tmp_path / "set")["media-leakage"].detail.endswith("compared by name alone")


def task(name, body="    return x\n", **columns):
    prompt = f'def {name}(x: int) -> int:\n    """Give {name} of x."""\n'
    return {"prompt": prompt, "canonical_solution": body, "entry_point": name, **columns}


def test_reference_code_must_parse_and_have_its_entry_point_and_is_never_run(tmp_path):
    test = [
        task("same", f"    return x\nopen({str(tmp_path / 'ran')!r}, 'w')\n"),
        task("twice", "    return (x * 2\n"),
        task("half", entry_point="halve"),
        task("whole", "```python\nclass Solution:\n    def go(self):\n        pass\n```", entry_point="Solution().go"),
        task("null", "    return '\0'"),
    ]
    check = check_of(tmp_path, "reference-code", test)
    assert found(check) == [("fail", "test.jsonl", row) for row in (1, 2, 4)]
    assert check.findings[1].detail.endswith("its entry point 'halve'")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "code",
    ["function half(x) {\n  return x / 2;\n}", "def half(x)\n  x / 2\nend", "def half(x: Int): Int = {\n  x / 2\n}"],
)
def test_code_in_another_language_is_not_judged(tmp_path, code):
    test = [{"question": "Halve a number.", "canonical_solution": code, "entry_point": "half"}]
    assert check_of(tmp_path, "reference-code", test).status == "not_run"


def test_a_canary_in_the_test_split_alone_is_no_fault(tmp_path):
    checks = checks_of(put_dataset(tmp_path, drop_column("canary", "train")))
    assert (checks["schema"].status, checks["canary"].status) == ("pass", "pass")


def test_the_report_pasted_into_the_card_does_not_document_it(tmp_path):
    folder = put_files(tmp_path / "set", {"README.md": "A quiz.\n\n", "test": sums("en")})
    integrity.check(folder, output=tmp_path / "checks.md")
    put(folder / "README.md", "A quiz.\n\n" + (tmp_path / "checks.md").read_text())
    assert len(checks_of(folder)["documentation"].findings) == 2


def test_a_section_that_is_not_filled_in_warns(tmp_path):
    text = CARD + "\n## Known limits\n\n<!-- What can it not measure? -->\n\n[More Information Needed]\n"
    check = checks_of(put_dataset(tmp_path, replace_file("README.md", text)))["documentation"]
    assert (check.status, check.detail) == ("warn", "these sections of the card are not filled in: Known limits")


def test_a_request_form_is_no_gate(tmp_path):
    text = CARD.replace("gated: true", "extra_gated_prompt: Keep it out of training data.")
    assert checks_of(put_dataset(tmp_path, replace_file("README.md", text)))["plain-text"].status == "warn"


def test_croissant_needs_its_version_and_may_hash_a_file_in_an_archive(tmp_path):
    member = {"contentUrl": "inner/test.jsonl", "containedIn": {"@id": "archive"}, "sha256": "0" * 64}
    croissant = json.dumps(CROISSANT | {"conformsTo": None, "distribution": [member]})
    checks = checks_of(put_dataset(tmp_path, replace_file("croissant.json", croissant)))
    assert (checks["croissant"].detail, checks["checksums"].status) == ("the Croissant file lacks conformsTo", "pass")


def test_a_waiver_can_cover_one_finding(cli, tmp_path):
    rows = sums("en", 3, with_ids=False)
    put_files(tmp_path / "set", {"test": rows + rows[:2]})
    first, second = next(each for each in cli("check", "set", "--json").json["checks"] if each["id"] == "duplicates")[
        "findings"
    ]
    assert first["places"] == [{"file": "test.jsonl", "row": row, "id": None} for row in (0, 3)]

    def waive(*keys):
        put(tmp_path / "set" / "integrity.toml", "[waivers]\n" + "".join(f'"duplicates:{k}" = "meant"\n' for k in keys))
        return cli("check", "set")

    assert waive(first["key"]).code == 1
    assert [removal.row.number for removal in removable_rows(read_repository(tmp_path / "set"))] == [4]
    outcome = waive(first["key"], second["key"], "0" * 16)
    assert (outcome.code, outcome.out.count("(waived: meant)")) == (0, 2)
    assert "covers no finding" in outcome.err
    assert "names no finding" in waive("row 3").err


def test_every_leaking_row_and_every_plain_copy_can_be_dropped(tmp_path):
    test = [*sums("test", 2, with_ids=False), {"question": LEAK, "answer": "9"}]
    train = [*sums("train", 1, with_ids=False), test[0], test[0], {"question": RENAMED_LEAK, "answer": "4"}]
    put_files(tmp_path, {"train": train, "test": [*test, test[1], test[1] | {"answer": "7"}]})
    removals = removable_rows(read_repository(tmp_path))
    assert [(each.row.place, each.reason, each.original.number) for each in removals] == [
        ("test.jsonl row 3", "duplicate", 1),
        ("train.jsonl row 1", "leak", 0),
        ("train.jsonl row 2", "leak", 0),
        ("train.jsonl row 3", "leak", 2),
    ]


def test_folds_are_left_to_a_person(tmp_path):
    first, second = sums("a"), sums("b")
    put_repository(tmp_path, {"one": {"train": first, "test": second}, "two": {"train": second, "test": first}})
    assert checks_of(tmp_path)["split-leakage"].status == "fail"
    assert removable_rows(read_repository(tmp_path)) == []
