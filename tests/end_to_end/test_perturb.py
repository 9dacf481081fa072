import json
import re

import pyarrow as pa
import pytest

import integrity
from integrity.benchmark.load import load
from integrity.benchmark.options import with_options_apart
from tests.corpora_adapters.files import parquet
from tests.samples import DATA, lines, needs_data, put

ASKED, OPTIONS = "Which bird nests in the old tower?", ["swift", "heron", "2", "owl"]
LABELLED = [{"label": label, "text": text} for label, text in zip("ABCD", OPTIONS, strict=True)]
RECORDS = {
    "index": {"question": ASKED, "choices": OPTIONS, "answer": 1},
    "letter and index": {"question": ASKED, "options": OPTIONS, "answer": "B", "answer_index": 1},
    "text": {"question": ASKED, "choices": OPTIONS, "answer": "heron"},
    "labelled": {"question": {"stem": ASKED, "choices": LABELLED}, "answerKey": "B"},
    "two lists": {"question": ASKED, "choices": {"text": OPTIONS, "label": list("1234")}, "answerKey": "2"},
    "scores": {"question": ASKED, "mc1_targets": {option: int(option == "heron") for option in OPTIONS}},
    "prefixed": {
        "question": ASKED,
        "choices": ["{label}. {text}".format(**entry) for entry in LABELLED],
        "answer": "(b)",
    },
    "inline": {
        "input": "\n".join([ASKED, "Options:", *("({label}) {text}".format(**entry) for entry in LABELLED)]),
        "target": "(B)",
    },
}
FILES = {
    **{f"{name}.jsonl": lines([record] * 9) for name, record in RECORDS.items()},
    "wrapped.json": json.dumps({"canary": "do not train on this", "examples": [RECORDS["index"]] * 9}),
    "columns.csv": "id;question;A;B;C;D;answer\n" + "".join(f"q{n};{ASKED};{';'.join(OPTIONS)};B\n" for n in range(9)),
    "bare.csv": f"{ASKED},{','.join(OPTIONS)},B\n" * 9,
    "table.parquet": parquet(pa.Table.from_pylist([RECORDS["two lists"]] * 9)),
}


@pytest.mark.parametrize("name", FILES)
def test_the_key_moves_with_its_choice_in_every_layout(tmp_path, name):
    original = load(put(tmp_path / name, FILES[name]))
    twins = load(integrity.perturb(tmp_path / name, tmp_path / "out" / name).path)
    assert (twins.fields, twins.canaries, len(twins.items)) == (original.fields, original.canaries, 9)
    for twin, record, item in zip(
        map(with_options_apart, twins.items), twins.parts[0].records, original.items, strict=True
    ):
        assert (twin.answer, sorted(twin.choices)) == ("heron", sorted(OPTIONS))
        assert twin.choices[1] != "heron"
        assert record.get("answer_index", twin.choices.index("heron")) == twin.choices.index("heron")
        assert record.get("original_id") == (None if name == "bare.csv" else item.id)


def test_labels_change_on_request_and_twins_are_seeded(tmp_path):
    first, same, other = (
        integrity.perturb([RECORDS["labelled"]] * 9, tmp_path / f"{at}.jsonl", seed=seed, labels="WXYZ").path
        for at, seed in enumerate((0, 0, 1))
    )
    assert first.read_bytes() == same.read_bytes() != other.read_bytes()
    assert json.loads(first.read_text().splitlines()[0])["answerKey"] in "WYZ"
    assert {item.answer for item in load(first).items} == {"heron"}


@pytest.mark.parametrize(
    "choice",
    [
        "All of the above",
        "none of these",
        "Both A and B",
        "a or c",
        "(A) only",
        "Neither",
        "1 and 2",
        "以上都对",
        "A和B",
        "A und B",
        "The first two",
    ],
)
def test_choices_that_refer_to_others_are_left_out(tmp_path, choice):
    result = integrity.perturb(
        [RECORDS["index"], RECORDS["index"] | {"choices": [*OPTIONS, choice]}], tmp_path / "t.jsonl"
    )
    assert (result.twins, result.left_out) == (1, {"1": "a choice may refer to other choices"})


STORY = {
    "question": "James lends Emily 3 of James' pens. Emily's bag holds 2. How many has she?",
    "answer": "Emily has 5 pens from James.",
}


def test_names_are_swapped_throughout_unless_they_may_be_facts(tmp_path):
    facts = [
        "How many of the 12 tribes did David rule, according to the Bible?",
        "George Washington served 2 terms. How many years?",
        "How many vowels has Anna if she adds 2?",
        "What if you say Bloody Mary 3 times?",
    ]
    result = integrity.perturb(
        [STORY, *({"question": question, "answer": "8"} for question in facts)], tmp_path / "t.jsonl"
    )
    (twin,) = load(result.path).items
    he, _, she = twin.question.split()[:3]
    assert not {he, she} & {"James", "Emily"}
    assert [twin.question, twin.answer] == [
        text.replace("James'", "James's").replace("James", he).replace("Emily", she) for text in STORY.values()
    ]
    assert list(result.left_out) == ["1", "2", "3", "4"]


def test_twins_lead_back_to_their_originals_in_compare(cli, tmp_path):
    put(tmp_path / "quiz.csv", f"{ASKED},a,b,none of the above,c,A\n" + FILES["bare.csv"])
    assert cli("perturb", "quiz.csv", "-o", "quiz.csv").code == 2
    assert "9 twins" in cli("perturb", "quiz.csv", "-o", "twins.csv").out
    put(tmp_path / "model.csv", "id,score\n" + "".join(f"{n},{int(n > 0)}\n" for n in range(10)))
    put(tmp_path / "model-twins.csv", "id,score\n" + "".join(f"{n},0\n" for n in range(9)))
    assert "--originals" in cli("compare", "model.csv", "--twins", "model-twins.csv").err
    (drop,) = cli(
        "compare", "model.csv", "--twins", "model-twins.csv", "--originals", "twins.csv.originals.jsonl", "--json"
    ).json["twins"]
    assert (drop["n"], drop["drop"]) == (9, 1)


@needs_data
@pytest.mark.parametrize("output", ["twins", "twins.jsonl"])
def test_all_of_mmlu(tmp_path, output):
    originals = {item.id: item for item in load(DATA / "benchmarks" / "mmlu").items}
    result = integrity.perturb(DATA / "benchmarks" / "mmlu", tmp_path / output)
    rows = {row["id"]: row for row in map(json.loads, result.originals.read_text().splitlines())}
    twins = load(result.path).items
    assert len(twins) + len(result.left_out) == len(originals) and len(twins) > 12_000
    for twin in twins:
        original = originals[rows[twin.id]["original_id"]]
        assert twin.label != original.label
        assert twin.answer == original.answer
        assert not any(
            re.search(r"(?i:of the above|of these)|\b[A-D] (and|or) [A-D]\b", choice) for choice in twin.choices
        )
