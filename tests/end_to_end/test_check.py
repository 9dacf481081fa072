"""`integrity check` on a data set. Most tests start from a sound one, and give it a single flaw."""

import hashlib
import json
import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

import integrity
from integrity.similar.near_duplicates import clusters
from tests.samples import DATA, LEAK, lines, needs_data, put

CARD = """---
license: mit
release_date: 2025-06-01
gated: true
dataset_info: {splits: [{name: train, num_examples: 40}, {name: test, num_examples: 640}]}
---
We collected the items from letters. Two labellers had an agreement of 0.9.
"""
CROISSANT = {
    "@context": {"a": "b"},
    "@type": "sc:Dataset",
    "conformsTo": "http://mlcommons.org/croissant/1.0",
    "name": "n",
    "description": "d",
    "license": "mit",
    "distribution": [{}],
}
RENAMED_LEAK = LEAK.replace("12", "40").replace("ferryman", "boatman").replace(" 3 ", " 9 ")


def made_up_words(rng, count):
    return ["".join(rng.choices("acdeghilmos", k=6)) for _ in range(count)]


def records(split, count):
    rng = random.Random(split)
    return [
        {
            "id": f"{split}{number}",
            "question": " ".join(made_up_words(rng, 30)) + "?",
            "choices": made_up_words(rng, 4),
            "answer": "ABCD"[number % 4],
            "author": split,
            "canary": "keep out of training",
        }
        for number in range(count)
    ]


def put_files(folder, files):
    """Write each text under its name, and each list of records as `<name>.jsonl`."""
    for name, content in files.items():
        if isinstance(content, str):
            put(folder / name, content)
        else:
            put(folder / f"{name}.jsonl", lines(content))
    return folder


def put_dataset(folder, *changes):
    """Write a sound data set, after each of the changes has edited the mapping of its files."""
    files = {
        "train": records("train", 40),
        "test": records("test", 640),
        "README.md": CARD,
        "croissant.json": json.dumps(CROISSANT),
    }
    files["train"][0]["question"] = LEAK
    for change in changes:
        change(files)
    files.setdefault("SHA256SUMS", hashlib.sha256(lines(files["test"])).hexdigest() + "  test.jsonl\n")
    return put_files(folder, files)


def checks_of(path, **options):
    return {check.id: check for check in integrity.check(path, **options).checks}


def edit(split, row, **values):
    return lambda files: files[split][row].update(values)


def copy_item(source, target, **values):
    """Make row 5 of the target split ask what row 1 of the source asks."""

    def change(files):
        item = {key: files[source][1][key] for key in ("question", "choices", "answer")}
        files[target][5].update(item | values)

    return change


def replace_file(name, content):
    return lambda files: files.update({name: content})


def card_without(word):
    return replace_file("README.md", "\n".join(line for line in CARD.split("\n") if word not in line))


def drop_column(column, *splits):
    def change(files):
        for split in splits:
            for record in files[split]:
                del record[column]

    return change


def nearly_repeat_an_item(files):
    original = files["test"][1]
    files["test"][5].update(original, id="another", question="So " + original["question"])


def always_answer_c(files):
    for record in files["test"]:
        record["answer"] = "C"


def lengthen_a_quarter_of_the_right_choices(files):
    for number, record in enumerate(files["test"]):
        if record["answer"] == "A":
            record["choices"][0] = f"a longer one {number}"


FLAWS = {
    "a record too few": ("split-counts", "fail", lambda files: files["train"].pop()),
    "a number among texts": ("schema", "fail", edit("train", 2, author=7)),
    "a column in one split": ("schema", "fail", edit("train", 2, extra="x")),
    "withheld answers": ("schema", "warn", drop_column("answer", "test")),
    "a repeated id": ("unique-ids", "fail", edit("test", 2, id="test3")),
    "an empty id": ("unique-ids", "fail", edit("test", 2, id="")),
    "a blank question": ("empty-fields", "fail", edit("test", 2, question=" ")),
    "a blank choice": ("empty-fields", "fail", edit("test", 2, choices=["w", " ", "y", "z"])),
    "a blank answer": ("empty-fields", "fail", edit("test", 2, answer="")),
    "a key outside the choices": ("empty-fields", "fail", edit("test", 2, answer="E")),
    "a choice twice": ("repeated-choices", "warn", edit("test", 2, choices=["w", "w", "y", "z"])),
    "a stated key": ("answer-in-question", "fail", edit("test", 2, question="Which is it? Answer: C")),
    "a repeated item": ("duplicates", "fail", copy_item("test", "test")),
    "a nearly repeated item": ("duplicates", "warn", nearly_repeat_an_item),
    "two answers": ("conflicting-answers", "fail", copy_item("test", "test", answer="D")),
    "a test item in train": ("split-leakage", "fail", copy_item("test", "train")),
    "a renamed copy in train": ("split-leakage", "fail", edit("test", 2, question=RENAMED_LEAK)),
    "an author on both sides": ("group-leakage", "fail", edit("train", 2, author="test")),
    "one position always right": ("answer-balance", "fail", always_answer_c),
    "long choices often right": ("answer-balance", "warn", lengthen_a_quarter_of_the_right_choices),
    "a small test split": ("precision", "warn", replace_file("test", records("test", 100))),
    "no canary": ("canary", "warn", drop_column("canary", "train", "test")),
    "no gate": ("plain-text", "warn", card_without("gated")),
    "no licence": ("licence", "warn", card_without("license")),
    "an unnamed licence": ("licence", "manual", replace_file("README.md", CARD.replace("mit", "other"))),
    "no date": ("release-date", "warn", card_without("release_date")),
    "no word on collection": ("documentation", "warn", card_without("collected")),
    "no Croissant file": ("croissant", "warn", lambda files: files.pop("croissant.json")),
    "a bare Croissant file": ("croissant", "warn", replace_file("croissant.json", '{"@type": "sc:Dataset"}')),
    "a wrong hash": ("checksums", "fail", replace_file("SHA256SUMS", "0" * 64 + "  test.jsonl")),
    "a hash of a missing file": ("checksums", "fail", replace_file("SHA256SUMS", "0" * 64 + "  gone.jsonl")),
    "no hashes": ("checksums", "not_run", replace_file("SHA256SUMS", "")),
}


def test_a_sound_data_set_passes_every_check(tmp_path):
    result = integrity.check(put_dataset(tmp_path / "set"), corpus=[LEAK], model="gpt2", strict=True)
    check_ids = [check_id for check_id, _, _ in FLAWS.values()] + ["overlap", "cutoff"]
    run = {check.id: check.status for check in result.checks if check.status != "not_run"}
    assert run == dict.fromkeys(check_ids, "pass")
    assert result.passed


@pytest.mark.parametrize(("check_id", "status", "change"), FLAWS.values(), ids=FLAWS)
def test_each_flaw_is_caught_by_its_check(tmp_path, check_id, status, change):
    check = checks_of(put_dataset(tmp_path / "set", change))[check_id]
    assert check.status == status
    assert check.remedy or status == "not_run"


def test_a_copy_with_other_names_and_numbers_is_reported_with_both_rows(tmp_path):
    files = {"train": [*records("train", 2), {"question": LEAK}], "test": [{"question": RENAMED_LEAK}]}
    (finding,) = checks_of(put_files(tmp_path, files))["split-leakage"].findings
    assert finding.detail.startswith("a test item is in train")
    assert finding.rows == ("test.jsonl row 0", "train.jsonl row 2")


@needs_data
def test_gsm8ks_renamed_copy_is_found(cli, tmp_path):
    for path in (DATA / "benchmarks" / "gsm8k" / "test.jsonl", DATA / "training" / "gsm8k" / "train.jsonl.gz"):
        put(tmp_path / "gsm8k" / path.name, path.read_bytes())
    assert "test.jsonl row 632, train.jsonl.gz row 20" in cli("check", "gsm8k").out


@pytest.mark.parametrize("name", ["train_more.pkl", "extra.jsonl"])
def test_leakage_does_not_pass_beside_a_file_that_was_not_read(tmp_path, name):
    put_files(tmp_path, {"train": records("train", 3), "test": records("test", 3), "train.py": "print()"})
    put(tmp_path / name, lines(records("test", 1)))
    result = integrity.check(tmp_path)
    leakage = next(check for check in result.checks if check.id == "split-leakage")
    assert (leakage.status, leakage.findings[0].rows) == ("warn", (name,))
    assert name in result.warnings[0]


def test_a_passage_or_a_named_column_is_the_group(tmp_path):
    shared = {"context": "The ferry of Elm Quay sails twice a day.", "Chapter": "ferries"}
    files = {"train": [{"question": "How often?", **shared}], "test": [{"question": "From where?", **shared}]}
    put_files(tmp_path, files)
    assert checks_of(tmp_path)["group-leakage"].detail == "one context is in both test and train"
    assert checks_of(tmp_path, group="chapter")["group-leakage"].detail == "one Chapter is in both test and train"
    assert checks_of(tmp_path, group="village")["group-leakage"].status == "not_run"


def test_one_label_for_most_items_fails(tmp_path):
    test = [{"question": f"Is {number} small?", "answer": "yes" if number < 10 else "no"} for number in range(100)]
    check = checks_of(put_files(tmp_path, {"test": test}))["answer-balance"]
    assert (check.status, check.detail) == ("fail", "always giving the commonest answer scores 90.0%, and chance 50.0%")


def test_a_missing_folder_and_one_with_only_a_baseline_are_refused(tmp_path):
    with pytest.raises(integrity.InputError, match="no such folder"):
        integrity.check(tmp_path / "gone")
    with pytest.raises(integrity.InputError, match="holds no data files"):
        integrity.check(put_files(tmp_path, {"baseline.json": "{}"}))


def test_a_saved_index_as_the_corpus_is_no_pass(tmp_path):
    integrity.index(put(tmp_path / "corpus.jsonl", lines([LEAK])), tmp_path / "index")
    overlap = checks_of(put_files(tmp_path / "set", {"test": records("test", 2)}), corpus=tmp_path / "index")["overlap"]
    assert overlap.status == "warn"
    assert "is an index, which can miss changed copies" in overlap.detail


def test_long_answers_that_differ_only_warn(tmp_path):
    test = [{"question": LEAK, "answer": f"{opening} {LEAK}"} for opening in ("First,", "To begin,")]
    assert checks_of(put_files(tmp_path, {"test": test}))["conflicting-answers"].status == "warn"


@pytest.mark.parametrize(
    ("names", "status"),
    [(("test/law", "test/art"), "pass"), (("test-00000-of-00002", "test-00001-of-00002"), "fail")],
)
def test_running_ids_may_start_again_in_each_subject_but_not_in_a_split_that_was_cut_up(tmp_path, names, status):
    files = {name: [{"id": 0, "question": f"What is in {name}?"}] for name in names}
    assert checks_of(put_files(tmp_path, files))["unique-ids"].status == status


@pytest.mark.parametrize(
    ("data_files", "splits"),
    [
        ("[{split: test, path: '*.jsonl'}]", {"test": 5}),
        ("{train: a.jsonl, test: [b.jsonl]}", {"train": 2, "test": 3}),
        ("a.jsonl", {"train": 2}),
    ],
)
def test_the_card_declares_splits_in_any_of_its_forms(tmp_path, data_files, splits):
    card = f"---\nconfigs: [{{data_dir: held, data_files: {data_files}}}]\n---\n"
    put_files(tmp_path, {"README.md": card, "held/a": records("a", 2), "held/b": records("b", 3)})
    assert integrity.check(tmp_path).splits == splits


def test_splits_go_by_the_words_of_a_path(tmp_path):
    card = "---\ndataset_info: {splits: [{name: dev, num_examples: 2}]}\n---\n"
    put_files(tmp_path, {"README.md": card, "contest/quiz_dev": records("dev", 2)})
    assert integrity.check(tmp_path).splits == {"validation": 2}
    assert checks_of(tmp_path)["split-counts"].status == "pass"
    assert integrity.check(put(tmp_path / "quiz.jsonl", lines(records("quiz", 3)))).splits == {"data": 3}


@pytest.mark.parametrize(
    ("card", "message"),
    [
        ("A quiz.", "set: holds no "),
        ("---\nlicense: [mit\n---\n", "its metadata is not YAML"),
        ("---\nconfigs: [{data_files: gone.jsonl}]\n---\n", "no benchmark file matches gone.jsonl"),
        ("---\nconfigs: [{data_files: ../outside.jsonl}]\n---\n", "../outside.jsonl lies outside the folder"),
    ],
)
def test_a_data_set_that_cannot_be_opened_is_refused_with_the_cause(tmp_path, card, message):
    put_files(tmp_path, {"set/README.md": card, "outside": records("test", 1)})
    with pytest.raises(integrity.InputError, match=message):
        integrity.check(tmp_path / "set")


def test_a_card_in_prose_is_understood_but_an_unfilled_template_is_not(tmp_path):
    card = (
        "It was first released on 17 May 2024, under the CC BY licence.\n"
        "Its canary is 01234567-0123-0123-0123-0123456789ab.\n"
        "## Collection\n<!-- Say how far the labellers' agreement goes. -->\n[More Information Needed]\n"
    )
    checks = checks_of(put_files(tmp_path, {"README.md": card, "test": [{"question": LEAK}]}))
    assert checks["release-date"].detail == "released 2024-05-17"
    assert checks["licence"].detail == "the licence is stated (CC BY)"
    assert checks["canary"].detail.startswith("only the card has a canary")
    assert len(checks["documentation"].findings) == 2


def test_hashes_are_read_from_the_croissant_file_and_from_beside_a_file(tmp_path):
    test = records("test", 2)
    distribution = [
        {"contentUrl": "test.jsonl", "sha256": hashlib.sha256(lines(test)).hexdigest()},
        {"contentUrl": "https://example.invalid/test.jsonl", "sha256": "0" * 64},
    ]
    files = {
        "test": test,
        "test.jsonl.md5": hashlib.md5(lines(test)).hexdigest(),
        "croissant.json": json.dumps(CROISSANT | {"distribution": distribution}),
    }
    assert checks_of(put_files(tmp_path, files))["checksums"].detail == "all 2 stated hashes match"


def test_a_corpus_with_a_test_item_fails_and_one_that_cannot_be_read_is_incomplete(cli, tmp_path):
    put(tmp_path / "corpus" / "a.txt", records("test", 3)[2]["question"])
    arguments = ["check", put_dataset(tmp_path / "set"), "--corpus", "corpus", "--json"]
    outcome = cli(*arguments)
    overlap = next(check for check in outcome.json["checks"] if check["id"] == "overlap")
    assert (outcome.code, overlap["status"]) == (1, "fail")
    assert overlap["findings"][0]["rows"] == ["test.jsonl row 2", "corpus/a.txt row 0"]
    assert "640 items" not in outcome.err  # The inner scan does not announce its benchmark.
    put(tmp_path / "corpus" / "b.bin", bytes(99))
    assert cli(*arguments).code == 3


@pytest.mark.parametrize(
    ("card", "model_release", "status"),
    [(CARD, "2024-01-01", "pass"), (CARD, "2026-01-01", "warn"), (CARD, "2025", "manual"), ("", "2025", "not_run")],
)
def test_the_cards_date_is_held_against_a_models_release(tmp_path, card, model_release, status):
    registry = put(tmp_path / "models.toml", f'[models.wren]\nrelease_date = "{model_release}"')
    folder = put_files(tmp_path / "set", {"README.md": card, "test": records("test", 2)})
    assert checks_of(folder, model="wren", registry=registry)["cutoff"].status == status


def test_a_short_card_passes_unless_strict(cli, tmp_path):
    put_files(tmp_path / "set", {"README.md": "A quiz.", "test": records("test", 30)})
    assert cli("check", "set").code == 0
    assert cli("check", "set", "--strict").code == 1


def test_a_baseline_lets_its_findings_pass_when_rows_move_but_no_new_ones(cli, tmp_path):
    folder = put_dataset(tmp_path / "set", copy_item("test", "test"))
    assert cli("check", folder, "-o", "baseline.json").code == 1
    put_dataset(folder, copy_item("test", "test"), lambda files: files["test"].reverse())
    assert cli("check", folder, "--baseline", "baseline.json", "--strict").code == 0
    put_dataset(folder, copy_item("train", "train"))
    assert cli("check", folder, "--baseline", "baseline.json").code == 1


def test_a_waived_check_passes_and_shows_its_reason(cli, tmp_path):
    waiver = replace_file("integrity.toml", '[waivers]\nduplicates = "kept on purpose"')
    outcome = cli("check", put_dataset(tmp_path / "set", copy_item("train", "train"), waiver))
    assert outcome.code == 0
    assert "waived: kept on purpose" in outcome.out


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('[waivers]\nduplicate = "x"', "Did you mean 'duplicates'"),
        ("[thresholds]\nsimilarity = 80", "similarity"),
        ('[waivers]\ncanary = ""', "reason"),
    ],
)
def test_faulty_settings_are_refused(cli, tmp_path, settings, message):
    put_files(tmp_path / "set", {"integrity.toml": settings, "test": records("test", 2)})
    assert message in cli("check", "set").err


def test_every_format_keeps_text_as_text(cli, tmp_path):
    markup = "<script>\x1b&]]>"
    item = {"id": markup, "question": f"{markup} secret", "choices": list("wxyz"), "answer": "A"}
    folder = put_dataset(tmp_path / "set", edit("test", 0, **item), edit("test", 1, **item))
    assert "\x1b" not in cli("check", folder, "-o", "a.xml", "-o", "a.html", "-o", "a.md").out
    cases = ElementTree.parse(tmp_path / "a.xml").iter("testcase")
    assert [case.get("name") for case in cases if case.find("failure") is not None] == ["unique-ids", "duplicates"]
    page, section = (tmp_path / "a.html").read_text(), (tmp_path / "a.md").read_text()
    assert "<script>" not in page + section
    assert "secret" in page
    assert "secret" not in section
    assert "secret" not in cli("check", folder, "--redact", "--json").out
    assert cli("check", folder, "-o", folder / "README.md").code == 2


def runs_of_three(words):
    """Return a text's runs of three words. A shorter text is its own only run, and an empty one has none."""
    return {tuple(words[start : start + 3]) for start in range(max(len(words) - 2, 1))} - {()}


@pytest.mark.parametrize("seed", range(3))
def test_near_duplicates_equal_brute_force(seed):
    rng = random.Random(seed)
    originals = [made_up_words(rng, rng.randint(1, 40)) for _ in range(40)]
    originals.append(list("渡船每天清晨载着十二位乘客过河然后返回码头休息"))
    texts = [[word if rng.random() > 0.02 else "other" for word in words] for words in originals for _ in range(4)]
    texts += [[], []]
    runs = [runs_of_three(words) for words in texts]
    jaccard = {
        (a, b): len(runs[a] & runs[b]) / len(runs[a] | runs[b])
        for a, b in combinations(range(len(texts)), 2)
        if runs[a] & runs[b]
    }
    cluster_of = {}
    for number, cluster in enumerate(clusters([" ".join(words) for words in texts], 0.8)):
        for pair in cluster:
            assert pair.jaccard >= 0.8
            assert pair.jaccard == pytest.approx(jaccard[pair.first, pair.second])
            cluster_of[pair.first] = cluster_of[pair.second] = number
    assert all(cluster_of[a] == cluster_of[b] for (a, b), similarity in jaccard.items() if similarity >= 0.8)
