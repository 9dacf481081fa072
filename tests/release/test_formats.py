"""A released file keeps its format, its columns and their types."""

import datetime
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import integrity
from tests.release.made_up import as_table, items, lettered, repository, snapshot
from tests.samples import lines

RECORDS = lettered(16)
REPEATED = [*RECORDS, RECORDS[0] | {"id": "again"}]
RIGHT = {item["question"]: item["options"][item["right"]] for item in items(16)}
CELLS = [[record["question"], *record["choices"], record["answer"]] for record in REPEATED]
HEADER = ["question", "A", "B", "C", "D", "answer"]


def right_options(rows):
    return {
        row["question"]: row["choices"]["ABCD".index(row["answer"])] if "choices" in row else row[row["answer"]]
        for row in rows
    }


@pytest.mark.parametrize(
    ("name", "content", "start"),
    [
        ("test.jsonl.gz", gzip.compress(lines(REPEATED)), b"\x1f\x8b"),
        ("test.jsonl", b"\xef\xbb\xbf" + lines(REPEATED).replace(b"\n", b"\r\n\r\n"), b'{"id"'),
        ("test.json", json.dumps(REPEATED, indent=4), b"[\n"),
        ("test.json", json.dumps({"version": 2, "examples": REPEATED}), b'{"version": 2, "examples": [{'),
        ("test.csv", as_table([HEADER, *CELLS]), b"question,A,B,C,D,answer,canary\n"),
        ("test.csv", as_table([["Our quiz"], [], HEADER, *CELLS], ";").encode("utf-16"), b"question;A;"),
        ("test.csv", as_table([["", *HEADER], *([row, *cells] for row, cells in enumerate(CELLS))]), b",question,"),
        ("test.csv", as_table(CELLS), b""),
        ("test.tsv", as_table(CELLS, "\t"), b""),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_datasets_loads_each_format_with_its_answers_right(tmp_path, load, croissant, name, content, start):
    out = tmp_path / "out"

    result = integrity.release(repository(tmp_path / "quiz", {name: content}), out, shuffle=True, seed=1)

    assert (out / name).read_bytes().startswith(start)
    assert (result.shuffled.options_shuffled, result.passes_check, result.warnings) == (16, True, ())
    loaded = load(out)["test"]
    assert right_options(loaded) == RIGHT
    assert loaded["canary"] == [result.canary] * 16
    assert "canary" not in {each.check for each in result.left}
    assert not croissant(out).metadata.issues.errors


def test_a_table_without_a_header_stays_so_and_gets_one_canary(tmp_path, load):
    first = integrity.release(repository(tmp_path / "quiz", {"test.csv": as_table(CELLS)}), tmp_path / "first")
    integrity.release(tmp_path / "first", tmp_path / "second")

    assert (tmp_path / "second" / "test.csv").read_text() == as_table([*cells, first.canary] for cells in CELLS[:16])
    assert load(tmp_path / "second")["test"].column_names == [*HEADER, "canary"]


def test_tables_load_although_their_columns_look_different_in_each_file(tmp_path, load):
    numbers = [[cells[0], 1, 2, 3, number + 4, cells[5]] for number, cells in enumerate(CELLS[:8])]
    words = [[cells[0], "None", "007", *cells[3:]] for cells in CELLS[8:16]]
    files = {"test/sums.csv": as_table(numbers), "test/words.csv": as_table(words)}

    integrity.release(repository(tmp_path / "quiz", files), tmp_path / "out")

    loaded = load(tmp_path / "out")["test"]
    assert (loaded["A"], loaded["B"]) == (["1"] * 8 + ["None"] * 8, ["2"] * 8 + ["007"] * 8)


@pytest.mark.parametrize(
    "shape",
    [
        lambda records: {record["id"]: {key: record[key] for key in list(record)[1:]} for record in records},
        lambda records: {key: [record[key] for record in records] for key in records[0]},
        lambda records: {key: {str(row): record[key] for row, record in enumerate(records)} for key in records[0]},
    ],
    ids=["by id", "columns", "pandas"],
)
def test_json_keeps_its_shape(tmp_path, shape):
    result = integrity.release(repository(tmp_path / "q", {"test.json": json.dumps(shape(REPEATED))}), tmp_path / "o")

    marked = [record | {"canary": result.canary} for record in RECORDS]
    assert json.loads((tmp_path / "o" / "test.json").read_text()) == shape(marked)


def test_a_line_keeps_its_spelling(tmp_path):
    line = '{"question":"How  much is caf\\u00e9 au lait?","answer":"3.10","weight":1.10,"big":123456789012345678901}'

    result = integrity.release(repository(tmp_path / "q", {"test.jsonl": f"{line}\n{line}\n"}), tmp_path / "o")

    assert (tmp_path / "o" / "test.jsonl").read_text() == f'{line[:-1]}, "canary": "{result.canary}"}}\n'


def test_plain_questions_and_nested_articles_keep_their_form(tmp_path):
    questions = [record["question"] + "\n" for record in REPEATED]
    qas = [{"id": record["id"], "question": record["question"], "answers": [{"text": "x"}]} for record in REPEATED]
    squad = json.dumps({"data": [{"title": "T", "paragraphs": [{"context": "x marks the spot.", "qas": qas}]}]})

    plain = integrity.release(repository(tmp_path / "a", {"test.txt": "".join(questions)}), tmp_path / "a2")
    nested = integrity.release(repository(tmp_path / "b", {"test.json": squad}), tmp_path / "b2", shuffle=True)

    assert (tmp_path / "a2" / "test.txt").read_text() == "".join(questions[:16])
    assert (tmp_path / "b2" / "test.json").read_text() == squad
    assert (plain.canary, nested.canary, nested.shuffled.orders) == (None, None, ())
    assert "duplicates" in {each.check for each in nested.left}


def test_parquet_keeps_its_types_and_no_trace_of_held_back_rows(tmp_path):
    table = pa.table(
        {
            "question": pa.array(RIGHT).dictionary_encode(),
            "choices": pa.array([record["choices"] for record in RECORDS], pa.large_list(pa.large_string())),
            "answer": pa.array([item["right"] for item in items(16)], pa.int8()),
            "written": pa.array([datetime.datetime(2024, 1, day + 1) for day in range(16)], pa.timestamp("ms", "UTC")),
            "weight": pa.array([float("nan"), None, *[0.1] * 14], pa.float32()),
        }
    )
    (tmp_path / "quiz").mkdir()
    pq.write_table(table, tmp_path / "quiz" / "test.parquet", compression="none")

    integrity.release(tmp_path / "quiz", tmp_path / "out", shuffle=True, hold_back=0.25, seed=1)

    public, private = (pq.read_table(tmp_path / name / "test.parquet") for name in ("out", "out-private"))
    assert public.schema == private.schema == table.schema.append(pa.field("canary", pa.string()))
    rows = [*public.to_pylist(), *private.to_pylist()]
    assert {row["question"]: row["choices"][row["answer"]] for row in rows} == RIGHT
    assert {row["question"]: row["written"].day for row in rows} == dict(zip(RIGHT, range(1, 17), strict=True))
    published = b"".join(snapshot(tmp_path / "out").values())
    assert [question.encode() in published for question in private["question"].to_pylist()] == [False] * 4
    assert public["question"][0].as_py().encode() in published


def test_what_datasets_saved_opens_as_before(tmp_path, load):
    import datasets

    records = [record | {"answer": "ABCD".index(record["answer"])} for record in REPEATED]
    saved = datasets.Dataset.from_list(records).cast_column("answer", datasets.ClassLabel(names=list("ABCD")))
    datasets.DatasetDict(test=saved).save_to_disk(tmp_path / "arrow")
    saved.to_parquet(tmp_path / "parquet" / "test.parquet")

    for name in ("arrow", "parquet"):
        integrity.release(tmp_path / name, tmp_path / f"{name}-out", shuffle=True, seed=1)

    for loaded in (datasets.load_from_disk(tmp_path / "arrow-out")["test"], load(tmp_path / "parquet-out")["test"]):
        assert loaded.features["answer"].names == list("ABCD")
        assert {row["question"]: row["choices"][row["answer"]] for row in loaded} == RIGHT


def test_media_go_where_their_records_go(tmp_path):
    records = [{"question": "What is shown here?", "image": f"img/{n}.png", "answer": f"thing {n}"} for n in range(9)]
    images = {record["image"]: f"picture {number % 8}" for number, record in enumerate(records)}
    records[8]["answer"] = "thing 0"

    integrity.release(repository(tmp_path / "q", {"test.jsonl": records, **images}), tmp_path / "o", hold_back="25%")

    for name, size in (("o", 6), ("o-private", 2)):
        files = snapshot(tmp_path / name)
        used = {json.loads(line)["image"] for line in files["test.jsonl"].splitlines()}
        assert {name: files[name].decode() for name in files if name.endswith(".png")} == {n: images[n] for n in used}
        assert len(used) == size
