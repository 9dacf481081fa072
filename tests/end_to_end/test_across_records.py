"""An item that spans consecutive records: sentences, lines or chunks of one text."""

import csv
import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import integrity
from corpora_adapters import shards
from integrity.reporting.evidence import evidence_lines
from integrity.workflows.scan.spans import neighbours
from tests.samples import filler, lines, put

QUESTION = (
    "A beekeeper on Sorrel Ridge owns 14 painted hives. Each hive yields 9 jars of heather honey in autumn. "
    "She barters 30 jars for winter firewood. Her nephew breaks 4 more on the cellar stairs. "
    "How many jars remain for the solstice market?"
)
SOLUTION = (
    "Fourteen hives giving nine jars apiece fill 126 jars altogether. Trading thirty of them leaves ninety-six. "
    "After the accident downstairs she can still sell ninety-two jars."
)
SHORT = "Who painted the crooked ceiling of Velmora Abbey?"
STEM = "Which of the following is true?"
CHOICES = [
    "Marsh herons nest beneath granite bridges",
    "Copper kettles whistle louder in fog",
    "Juniper berries ripen during the third winter",
    "Tallow candles drip toward the north",
]
ITEMS = [
    {"id": "honey", "question": QUESTION, "answer": "92", "solution": SOLUTION},
    {"id": "abbey", "question": SHORT, "answer": "Ilse Brandvold"},
]
TEXT = f"{filler(40, seed=1)}\n{QUESTION}\n{filler(40, seed=2)}"


def sentences(text):
    return re.split(r"(?<=[.?])\s+|\n", text)


def chunks(text, size, overlap=0):
    return [text[start : start + size] for start in range(0, len(text), size - overlap)]


def spanning(audit):
    return [excerpt for excerpt in audit.excerpts.to_pylist() if excerpt["last_row"] is not None]


def verdict(audit, item="honey"):
    return audit.evidence(item)["verdict"]


CUTS = {
    "sentences": sentences(TEXT),
    "lines": re.findall(r"\S.{0,50}(?=\s|$)", TEXT),
    "chunks": chunks(TEXT, 47),
    "overlapping chunks": chunks(TEXT, 70, overlap=25),
    "with blank records": [text for sentence in sentences(TEXT) for text in (sentence, "")],
}
LAYOUTS = {
    "bare": lambda number, text: text,
    "labelled": lambda number, text: {"title": "Notes of a walk", "body": text, "place": f"piece {number} of many"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("cut", CUTS)
def test_an_item_is_found_whole_however_its_text_was_cut(cut, layout):
    audit = integrity.scan(ITEMS, [LAYOUTS[layout](*numbered) for numbered in enumerate(CUTS[cut])])
    [excerpt] = spanning(audit)
    assert verdict(audit) == "suspect"
    assert excerpt["score"] >= 0.9
    assert f"across rows {excerpt['first_row']} to {excerpt['last_row']}" in audit.evidence("honey")["reason"]


def test_each_field_of_the_records_may_be_a_text_of_its_own():
    records = [{"other": filler(25, seed=row), "english": text} for row, text in enumerate(sentences(QUESTION))]
    assert [excerpt["score"] for excerpt in spanning(integrity.scan(ITEMS, records))] == [1]


def test_each_record_has_a_match_with_its_own_span_and_the_rows_of_the_whole():
    records = ["Nothing here.", *sentences(f"Try this one: {QUESTION}"), "Nor here."]
    audit = integrity.scan(ITEMS, records)
    matches = audit.matches.to_pylist()
    assert [(match["row"], match["first_row"], match["last_row"]) for match in matches] == [
        (row, 1, 5) for row in range(1, 6)
    ]
    assert " ".join(records[match["row"]][match["start"] : match["end"]] for match in matches) == QUESTION
    assert any("rows 1 to 5: score 1.00" in line.plain for line in evidence_lines(audit.evidence("honey")))


@pytest.mark.parametrize("cut", range(20, len(SHORT) - 12, 4))
def test_a_short_question_is_found_wherever_it_is_cut_in_two(cut):
    records = [f"{filler(2000, seed=1)}\n{SHORT[:cut]}", f"{SHORT[cut:]} Ilse Brandvold.\n{filler(2000, seed=2)}"]
    audit = integrity.scan(ITEMS, records)
    assert verdict(audit, "abbey") != "clean"


def test_a_generic_stem_is_found_by_the_choices_on_the_next_lines():
    items = [
        {"id": "true", "question": STEM, "choices": CHOICES, "answer": "C"},
        {"id": "other", "question": STEM, "choices": [filler(5, seed=seed) for seed in range(4)], "answer": "A"},
    ]
    audit = integrity.scan(items, [STEM, *(f"{label}. {text}" for label, text in zip("ABCD", CHOICES, strict=True))])
    assert (verdict(audit, "true"), verdict(audit, "other")) == ("suspect", "clean")


def test_a_solution_across_records_is_found_as_a_solution():
    audit = integrity.scan(ITEMS, sentences(SOLUTION))
    assert [(excerpt["part"], excerpt["last_row"]) for excerpt in spanning(audit)] == [("solution", 2)]
    assert audit.evidence("honey")["solution_found"]


@pytest.mark.parametrize(
    "records",
    [
        pytest.param([filler(30), QUESTION, "Answer: 92"], id="the answer in the next record"),
        pytest.param([QUESTION, QUESTION], id="two copies"),
        pytest.param([QUESTION[:120], QUESTION], id="a chunk that the next one repeats"),
        pytest.param([sentences(QUESTION)[1], filler(30), sentences(QUESTION)[3]], id="two of its sentences"),
    ],
)
def test_records_that_add_nothing_to_each_other_give_no_match_across_them(records):
    audit = integrity.scan(ITEMS, records)
    assert spanning(audit) == []
    assert not audit.evidence("honey")["answer_found"]


def write_parquet(path, texts):
    pq.write_table(pa.table({"text": texts}), path, row_group_size=2, compression="none")


def write_csv(path, texts):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])


WRITERS = {
    "jsonl": lambda path, texts: put(path, lines(texts)),
    "parquet": write_parquet,
    "csv": write_csv,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_edges_of_batches_and_pieces_change_nothing(suffix, tmp_path, monkeypatch):
    path = tmp_path / f"corpus.{suffix}"
    WRITERS[suffix](path, sentences(QUESTION) * 30)
    expected = [(row, row - row % 5, row - row % 5 + 4) for row in range(150)]
    monkeypatch.setattr(neighbours, "_MATCHED_AT_ONCE_CHARACTERS", 500)
    for piece_bytes in (shards.PIECE, 997, 101):
        monkeypatch.setattr(shards, "PIECE", piece_bytes)
        audit = integrity.scan(ITEMS, path, output=tmp_path / f"audit-{piece_bytes}", workers=2)
        whole = [match for match in audit.matches.to_pylist() if match["score"] == 1]
        assert [(match["row"], match["first_row"], match["last_row"]) for match in whole] == expected


@pytest.mark.parametrize("cut", [False, True])
def test_cleaning_with_suspects_takes_the_item_out_of_all_its_records(cut, tmp_path):
    records = ["An opening line.", *sentences(f"Here is a puzzle: {QUESTION} Good luck to you."), "A closing line."]
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text("\n\n".join(json.dumps({"text": text}) for text in records))
    audit = integrity.scan(ITEMS, corpus, output=tmp_path / "audit")
    integrity.clean(audit, tmp_path / "copy", include_suspect=True, cut=cut, margin=0 if cut else None)
    kept = [json.loads(line)["text"] for line in (tmp_path / "copy/corpus.jsonl").read_text().split("\n") if line]
    lead_in = ["Here is a puzzle: "] if cut else []
    assert kept == ["An opening line.", *lead_in, "Good luck to you.", "A closing line."]


def test_an_items_report_gives_the_reason_once(cli, tmp_path):
    integrity.scan(ITEMS, iter(CUTS["with blank records"]), output=tmp_path / "audit")
    assert cli("report", tmp_path / "audit", "--item", "honey").out.count("across rows") == 1


def test_records_that_each_hold_a_short_item_whole_are_not_joined(monkeypatch):
    monkeypatch.setattr(neighbours, "match_across", pytest.fail)
    audit = integrity.scan(ITEMS, [f"Q: {SHORT}\nA: Ilse Brandvold"] * 20, workers=1)
    assert audit.matches["verdict"].to_pylist() == ["contaminated"] * 20
