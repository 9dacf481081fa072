"""Parallel configurations stay parallel, and what is held back is nowhere in the release."""

import json
import stat

import pytest

import integrity
from tests.release.made_up import configs, lettered, records_of, repository, snapshot

LANGUAGES = ("en", "de", "sw")


def translated(records, language, *, with_ids):
    """Each language has words of its own. The number of the original stands first in the question."""
    words = lettered(len(records), seed=100 * ord(language[0]) + len(records))
    return [
        {
            **({"id": record["id"]} if with_ids else {}),
            "question": f"{record['id']} {own['question']}",
            "choices": [f"{choice}-{language}" for choice in record["choices"]],
            "answer": record["answer"],
        }
        for record, own in zip(records, words, strict=True)
    ]


def originals_of(path):
    """Give each record's original, the order of its options and its key."""
    return [
        (record["question"].split()[0], [choice.split("-")[0] for choice in record["choices"]], record["answer"])
        for record in records_of(path)
    ]


@pytest.mark.parametrize("with_ids", [True, False])
@pytest.mark.parametrize("has_card", [True, False])
def test_every_language_gets_the_same_orders_and_holds_the_same_items_back(tmp_path, with_ids, has_card):
    files = {f"{each}/test.jsonl": translated(lettered(40), each, with_ids=with_ids) for each in LANGUAGES}
    files["de/test.jsonl"][7]["choices"][3] += "-keine, none of the above"
    quiz = repository(tmp_path / "quiz", files, configs(LANGUAGES) if has_card else None)

    result = integrity.release(quiz, tmp_path / "out", shuffle=True, hold_back="25%", seed=1)

    for folder, size in (("out", 30), ("out-private", 10)):
        english, german, swahili = (originals_of(tmp_path / folder / name) for name in files)
        assert english == german == swahili
        assert len(english) == size
    assert sorted(result.shuffled.options_left.values()) == [1, 2]


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_language_that_lacks_an_item_holds_the_same_ones_back(tmp_path, with_ids):
    files = {f"{each}/test.jsonl": translated(lettered(80), each, with_ids=with_ids) for each in LANGUAGES}
    del files["sw/test.jsonl"][30]
    quiz = repository(tmp_path / "quiz", files, configs(LANGUAGES))

    result = integrity.release(quiz, tmp_path / "o", hold_back=0.5, seed=1)

    english, _, swahili = ({each[0] for each in originals_of(tmp_path / "o-private" / name)} for name in files)
    assert english - {"q0-30"} == swahili
    assert any("lacks rows" in warning for warning in result.warnings) is not with_ids


def test_a_language_that_is_cut_into_other_files_stays_parallel(tmp_path):
    english, german = (translated(lettered(40), language, with_ids=False) for language in ("en", "de"))
    files = {"en/test.jsonl": english, "de/test-0.jsonl": german[:15], "de/test-1.jsonl": german[15:]}
    card = {"configs": [{"config_name": name, "data_dir": name} for name in ("en", "de")]}

    integrity.release(repository(tmp_path / "q", files, card), tmp_path / "o", shuffle=True, seed=1)

    whole, first, second = (originals_of(tmp_path / "o" / name) for name in files)
    assert whole == first + second


def test_a_leak_goes_in_every_language_and_a_duplicate_only_if_it_is_one_in_all(tmp_path):
    files = {}
    for language in LANGUAGES:
        test = translated(lettered(30), language, with_ids=False)
        files[f"{language}/test.jsonl"] = [*test, test[0]]
        files[f"{language}/train.jsonl"] = translated(lettered(20, seed=1), language, with_ids=False)
    files["en/train.jsonl"][4] = files["en/test.jsonl"][9]
    files["de/test.jsonl"][12] = files["de/test.jsonl"][11]
    quiz = repository(tmp_path / "quiz", files, configs(LANGUAGES, ("train", "test")))

    result = integrity.release(quiz, tmp_path / "out")

    assert result.subsets == {language: {"train": 19, "test": 30} for language in LANGUAGES}
    assert [(each.file, each.row) for each in result.dropped if each.reason == "parallel"] == [
        ("de/train.jsonl", 4),
        ("sw/train.jsonl", 4),
    ]
    assert [[place.row for place in each.places] for each in result.left if each.check == "duplicates"] == [[11, 12]]


def test_subjects_of_one_size_and_with_the_same_running_ids_are_not_parallel(tmp_path):
    files = {
        f"{name}/test.jsonl": [record | {"id": row} for row, record in enumerate(lettered(30, seed))]
        for seed, name in enumerate("ab")
    }
    files["a/test.jsonl"][5] = files["a/test.jsonl"][4] | {"id": 5}

    result = integrity.release(repository(tmp_path / "q", files, configs("ab")), tmp_path / "o", shuffle=True, seed=1)

    assert result.subsets == {"a": {"test": 29}, "b": {"test": 30}}
    first, second = ([record["id"] for record in records_of(tmp_path / "o" / name)] for name in files)
    assert first != [own_id for own_id in second if own_id != 5]


def test_nothing_in_the_release_gives_a_held_back_item_away(tmp_path, load):
    one, other = lettered(20), lettered(20, seed=1)
    one[0]["question"] = "Quelle est la plus vieille île de l'archipel ?"
    files = {
        "one/test.jsonl": [*one, one[3] | {"id": "again"}],
        "other/test.jsonl": other,
        "all/test.jsonl": [*other, *one],
        "notes/draft.log": json.dumps(one),
        "notes/backup.zip": b"PK\x03\x04\0\0",
        "notes/thanks.md": "Thanks to all.",
    }
    quiz = repository(tmp_path / "quiz", files, configs(["one", "other", "all"]))
    with (quiz / "README.md").open("a") as card:
        card.write("".join(f"\nAn example: {record['question']}\n" for record in other[:8]))

    result = integrity.release(quiz, tmp_path / "out", shuffle=True, hold_back="50%", seed=1)

    private = tmp_path / "out-private"
    held_back = load(private, "all")["test"]["question"]
    assert len(held_back) == 16
    assert sorted(held_back) == sorted(q for name in ("one", "other") for q in load(private, name)["test"]["question"])
    published = b"".join(snapshot(tmp_path / "out").values()).decode()
    assert [question for question in held_back if question in published or json.dumps(question) in published] == []
    assert {name for name in snapshot(private) if name.startswith("notes")} == {"notes/draft.log", "notes/backup.zip"}
    assert (tmp_path / "out" / "notes" / "thanks.md").exists()
    assert (result.private_path, stat.S_IMODE(private.stat().st_mode)) == (private, 0o700)


def test_only_test_items_are_held_back_and_their_faults_are_not_lost(tmp_path):
    conflicts = [record | {"answer": key, "id": record["id"] + key} for record in lettered(8) for key in "BC"]
    test = [*lettered(8, seed=2), *conflicts]
    quiz = repository(tmp_path / "quiz", {"test.jsonl": test, "train.jsonl": lettered(10, seed=1)})

    result = integrity.release(quiz, tmp_path / "out", hold_back="50%", seed=1)

    assert result.subsets["default"]["train"] == 10
    private = json.loads((tmp_path / "out-private" / "release-manifest.json").read_text())
    checks = [*(each.check for each in result.left), *(each["check"] for each in private["left"])]
    assert checks.count("conflicting-answers") == 8
    assert "The held-back items have" in result.warnings[-1]
