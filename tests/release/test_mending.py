"""What `release` drops, leaves, adds and refuses."""

import datetime
import json

import pytest

import integrity
from tests.release.made_up import configs, failures, header_of, lettered, records_of, repository, snapshot
from tests.samples import put

TEST, TRAIN = lettered(20), lettered(12, seed=1)


def other_answer(record):
    return record | {"id": "conflict", "answer": "B" if record["answer"] == "A" else "A"}


@pytest.fixture
def quiz(tmp_path):
    files = {
        "test.jsonl": [*TEST, TEST[0] | {"id": "again"}, other_answer(TEST[1])],
        "train.jsonl": [TEST[5] | {"id": "leak"}, *TRAIN],
        "LICENSE": "Anyone may use this.",
        ".git/config": "history",
        ".env": "private",
    }
    return repository(tmp_path / "quiz", files, {"license": "mit"})


def test_duplicates_and_leaks_go_and_a_conflict_is_left(quiz, tmp_path, load, croissant):
    before, out = snapshot(quiz), tmp_path / "out"

    result = integrity.release(quiz, out)

    assert snapshot(quiz) == before
    assert [(each.file, each.row, each.id, each.reason) for each in result.dropped] == [
        ("test.jsonl", 20, "again", "duplicate"),
        ("train.jsonl", 0, "leak", "leak"),
    ]
    assert records_of(out / "train.jsonl") == [record | {"canary": result.canary} for record in TRAIN]
    assert set(snapshot(out)) == {
        *("test.jsonl", "train.jsonl", "LICENSE"),
        *("README.md", "SHA256SUMS", "croissant.json", "release-manifest.json"),
    }
    checked = integrity.check(out)
    assert failures(checked) == {(each.check, each.key) for each in result.left if each.status == "fail"}
    (conflict,) = [each for each in result.left if each.check == "conflicting-answers"]
    assert [place.row for place in conflict.places] == [1, 20]
    assert [place.row for place in conflict.source_places] == [1, 21]
    statuses = {check.id: check.status for check in checked.checks}
    assert {statuses[name] for name in ("split-counts", "canary", "checksums", "croissant", "release-date")} == {"pass"}
    assert load(out).num_rows == {"train": 12, "test": 21} == result.subsets["default"]
    assert header_of(out)["release_date"] == datetime.date.today()
    described = list(croissant(out).records("train.jsonl-records"))
    assert [record["train.jsonl-records/choices"][0].decode() for record in described] == [
        record["choices"][0] for record in TRAIN
    ]
    assert str(tmp_path) not in (out / "release-manifest.json").read_text()


def test_datasets_holds_the_files_against_the_cards_counts(quiz, tmp_path, load):
    from datasets.exceptions import NonMatchingSplitsSizesError

    integrity.release(quiz, tmp_path / "out")
    path = tmp_path / "out" / "test.jsonl"
    path.write_text(path.read_text().partition("\n")[2])

    with pytest.raises(NonMatchingSplitsSizesError):
        load(tmp_path / "out")


def test_a_dry_run_shows_the_same_and_writes_nothing(quiz, tmp_path, cli):
    flags = ["--shuffle", "--hold-back", "25%", "--seed", 3, "--json", "-o", "out"]
    before = snapshot(tmp_path)

    planned = cli("release", quiz, "--dry-run", *flags).json
    assert snapshot(tmp_path) == before
    done = cli("release", quiz, *flags).json

    assert (planned["path"], done["path"], done["private_path"]) == (None, "out", "out-private")
    differing = {key for key in done if done[key] != planned[key]}
    assert differing == {"path", "private_path", "canary"}


def test_the_terminal_says_what_went_and_what_is_left(quiz, cli):
    shown = cli("release", quiz, "-o", "out")

    assert shown.code == 0
    assert "Dropped 1 duplicate and 1 record that leaks a test item" in shown.out
    assert "2 different answers: test.jsonl row 1, test.jsonl row 21" in shown.out
    assert "Released 33 records in out. It fails `check`" in shown.out


def test_the_skeleton_warns_until_it_is_filled(quiz, tmp_path):
    def documentation():
        return next(check.status for check in integrity.check(tmp_path / "out").checks if check.id == "documentation")

    integrity.release(quiz, tmp_path / "out")
    card = tmp_path / "out" / "README.md"
    assert documentation() == "warn"
    card.write_text(card.read_text().replace("[More Information Needed]", "We did it.", 3))
    assert documentation() == "warn"
    card.write_text(card.read_text().replace("[More Information Needed]", "We did it."))
    assert documentation() == "pass"


def test_releasing_a_release_changes_nothing(quiz, tmp_path):
    integrity.release(quiz, tmp_path / "first" / "quiz", shuffle=True, seed=1)
    integrity.release(tmp_path / "first" / "quiz", tmp_path / "second")

    first, second = snapshot(tmp_path / "first" / "quiz"), snapshot(tmp_path / "second")
    assert {name for name in first | second if first[name] != second[name]} == {"release-manifest.json"}


def test_the_card_keeps_what_the_authors_wrote(tmp_path, load):
    header = """---
# Ask legal before changing this.
license: "cc-by-4.0"
release_date: 2024-03-01
configs:
- config_name: main
  data_files:
  - {split: test, path: data/test-*}
dataset_info:
  config_name: main
  features:
  - {name: id, dtype: string}
  - {name: question, dtype: string}
  - {name: choices, sequence: string}
  - {name: answer, dtype: string}
  splits:
  - {name: test, num_examples: 25, num_bytes: 9}
language: [no]
"""
    prose = "# Quiz\n\nWe collected it, and our agreement was full.\n"
    files = {"data/test-0.jsonl": TEST, "README.md": f"{header}---\n{prose}"}

    result = integrity.release(repository(tmp_path / "quiz", files), tmp_path / "out")

    card = (tmp_path / "out" / "README.md").read_text()
    assert card.startswith(header.partition("configs")[0] + "language: [no]\n")
    assert prose in card
    assert "data/test-*" in card
    assert "More Information" not in card
    assert load(tmp_path / "out", "main")["test"]["canary"] == [result.canary] * 20
    assert "test has 20 records, and the card says 25" in result.warnings[0]


def test_old_hashes_and_an_old_croissant_file_are_replaced_but_not_in_silence(tmp_path, croissant):
    old = {"@context": {}, "@type": "sc:Dataset", "name": "Old name", "version": "2.0.0", "distribution": []}
    files = {"test.jsonl": TEST, "test.jsonl.sha256": "0" * 64, "metadata.json": json.dumps(old)}

    result = integrity.release(repository(tmp_path / "quiz", files), tmp_path / "out")

    assert "test.jsonl differs from its stated hash" in result.warnings[0]
    assert not {"test.jsonl.sha256", "metadata.json"} & set(snapshot(tmp_path / "out"))
    metadata = croissant(tmp_path / "out").metadata
    assert (metadata.name, metadata.version) == ("Old name", "2.0.0")


def test_an_existing_canary_is_spread_and_not_replaced(tmp_path, load):
    marked = [record | {"canary_string": "our own canary"} for record in TEST]

    result = integrity.release(repository(tmp_path / "q", {"test.jsonl": marked, "train.jsonl": TRAIN}), tmp_path / "o")

    assert result.canary == "our own canary"
    assert load(tmp_path / "o")["train"]["canary_string"] == ["our own canary"] * 12


def test_a_file_that_only_repeats_another_goes_but_no_split_is_emptied(tmp_path, load):
    files = {"a/test.jsonl": TEST, "b/test.jsonl": TEST[:5]}
    everything = {"config_name": "all", "data_files": [{"split": "test", "path": list(files)}]}

    integrity.release(repository(tmp_path / "one", files, {"configs": [everything]}), tmp_path / "out1")
    card = {"configs": [everything, *configs("ab")["configs"]]}
    kept = integrity.release(repository(tmp_path / "two", files, card), tmp_path / "out2")

    assert load(tmp_path / "out1", "all").num_rows == {"test": 20}
    assert (kept.dropped, kept.passes_check) == ((), False)
    assert load(tmp_path / "out2", "b").num_rows == {"test": 5}


def test_rows_stay_in_place_if_another_file_has_their_labels(tmp_path):
    unlabelled = [{"question": record["question"]} for record in [*TEST, TEST[0]]]
    files = {"valid.jsonl": unlabelled, "valid-labels.lst": "0\n1\n1\n" * 7}
    card = {"configs": [{"config_name": "default", "data_files": [{"split": "validation", "path": "valid.jsonl"}]}]}

    result = integrity.release(repository(tmp_path / "quiz", files, card), tmp_path / "out", shuffle=True)

    assert [record["question"] for record in records_of(tmp_path / "out" / "valid.jsonl")] == [
        record["question"] for record in unlabelled
    ]
    assert result.shuffled.orders == ()
    assert "valid-labels.lst has a line for each of its rows" in result.warnings[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name a new folder"),
        (["-o", "quiz"], "is the input"),
        (["-o", "quiz/inner"], "is the input"),
        (["-o", "."], "never overwritten"),
        (["-o", "used-private"], "never overwritten"),
        (["-o", "used", "--hold-back", "0.2"], "used-private: is not empty"),
        (["-o", "used-private/.keep"], "is a file"),
        (["-o", "out", "--hold-back", "100%"], "between none and all"),
        (["-o", "out", "--hold-back", "0"], "between none and all"),
        (["-o", "out", "--hold-back", "many"], "is not a share"),
        (["-o", "out", "--hold-back", "1%"], "comes to none"),
        (["-o", "out", "--seed", "1"], "nothing to draw"),
    ],
)
def test_wrong_arguments_are_refused_and_nothing_is_written(quiz, tmp_path, cli, arguments, message):
    put(tmp_path / "used-private" / ".keep", "mine")
    before = set(tmp_path.rglob("*"))

    refused = cli("release", "quiz", *arguments)

    assert refused.code == 2
    assert message in refused.err
    assert set(tmp_path.rglob("*")) == before


def test_a_copy_that_reads_back_wrongly_is_not_released(quiz, tmp_path, monkeypatch):
    from integrity.workflows.release.stored import LinesFile

    encoded = LinesFile.encoded
    monkeypatch.setattr(LinesFile, "encoded", lambda *arguments: encoded(*arguments).replace(b'"B"', b'"C"'))

    with pytest.raises(integrity.InputError, match="does not read back the same"):
        integrity.release(quiz, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["quiz"]
