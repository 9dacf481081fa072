import csv
import io
import json
from collections import Counter
from pathlib import Path

import pytest

import integrity
from tests.samples import DATA, needs_data, put

KINDS = {"good": {0: "slip"}, "poor": {0: "slip", 1: "plan", 2: "plan"}}  # by an item's last digit


def results(output=None):
    return [
        {"id": n, "system": system, "question": f"What is item {n}?", "subject": "law" if n < 300 else "art"}
        | {"output": output or f"{kinds.get(n % 10, 'right')} {n}", "score": int(n % 10 not in kinds)}
        for system, kinds in KINDS.items()
        for n in range(400)
    ]


def rows_of(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_text("utf-8-sig"), newline="")))


def fill(source, target, change, separator=","):
    rows = [row | change(row) for row in rows_of(source)]
    with Path(target).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)
    return target


def categorise(row):
    return {"category": row["output"].split()[0]}


def test_failures_are_stratified_seeded_and_read_back_as_rates(tmp_path):
    drawn = integrity.sample(results(), output=tmp_path / "errors.csv", size=40)
    entries = json.loads(drawn.key.read_text())["rows"].values()
    assert Counter((own["system"], own["stratum"]) for own in entries) == {
        (system, subject): count for system in KINDS for subject, count in (("law", 30), ("art", 10))
    }
    for name, seed, same in (("again.csv", 0, True), ("other.csv", 1, False)):
        integrity.sample(results(), output=tmp_path / name, size=40, seed=seed)
        assert ((tmp_path / name).read_bytes() == drawn.sheets[0].read_bytes()) == same
    read = integrity.agreement(
        [fill(drawn.sheets[0], tmp_path / f"{name}.csv", categorise, ";") for name in ("ana", "ben")]
    )
    rates = {own.name: own.rates for own in read.categories}
    assert (read.alpha, [own.name for own in read.raters], read.warnings) == (1, ["ana", "ben"], ())
    assert rates["slip"]["good"] == pytest.approx(0.1) and rates["plan"]["good"] == 0
    assert rates["slip"]["poor"] + rates["plan"]["poor"] == pytest.approx(0.3)
    assert {own.category: own.reduced_by for own in read.reductions} == {"plan": "good", "slip": None}


def test_half_filled_sheets_still_estimate_all_failures(tmp_path):
    drawn = integrity.sample(results(), output=tmp_path / "errors.csv", size=40, raters="a,b")
    read = integrity.agreement(
        [fill(own, own, lambda row: categorise(row) if row["code"] < "m" else {}) for own in drawn.sheets]
    )
    assert sum(own.rates["poor"] for own in read.categories) == pytest.approx(0.3)


def test_a_human_sheet_is_blind_and_has_the_same_items_for_every_system(tmp_path):
    unscored = [{key: value for key, value in row.items() if key != "score"} for row in results()]
    drawn = integrity.sample(unscored, output=tmp_path / "rate.csv", purpose="human", size=60, raters=["a", "b"])
    first, second = map(rows_of, drawn.sheets)
    assert set(Counter(row["question"] for row in first).values()) == {2}
    assert not any(system in own.read_text() for own in drawn.sheets for system in KINDS)
    assert [row["code"] for row in first] != [row["code"] for row in second]
    sheets = [fill(own, own, lambda row: {"rating": 5 if "right" in row["output"] else 1}) for own in drawn.sheets]
    (pair,) = integrity.agreement(sheets).pairs
    assert (pair.a, pair.items) == ("good", 60) and pair.net_wins > 0 and pair.p < 0.05


@pytest.mark.parametrize("text", ["=1+1", " @SUM(A1)", "-2", "+cmd", "\t=A1", "1/2", "007", "1e5"])
def test_a_cell_is_neither_run_nor_converted(tmp_path, text):
    drawn = integrity.sample(results(text), output=tmp_path / "sheet.csv", size=2)
    assert {row["output"] for row in rows_of(drawn.sheets[0])} == {"'" + text}


def test_filled_sheets_are_kept_and_their_mistakes_named(cli, tmp_path):
    path = put(tmp_path / "scores.json", json.dumps(results()))
    command = "sample", path, "-o", "e.csv", "--raters", "a,b", "--categories", "slip,plan"
    assert cli(*command).code == cli(*command).code == 0
    assert "two raters" in cli("agreement", "e-a.csv", "e-b.csv").err
    fill("e-a.csv", "e-a.csv", categorise)
    assert "may hold people's work" in cli(*command).err
    fill("e-b.csv", "e-b.csv", lambda row: {"category": "slipp"})
    assert "e-b.csv, row 2: 'slipp' is no category. Did you mean 'slip'?" in cli("agreement", "e-a.csv", "e-b.csv").err
    fill("e-b.csv", "e-b.csv", lambda row: categorise(row) | ({"code": "x"} if row["order"] == "2" else {}))
    assert "row 3: the code 'x' is not in the key" in cli("agreement", "e-a.csv", "e-b.csv").err
    (tmp_path / "e.key.json").unlink()
    assert "--key" in cli("agreement", "e-a.csv").err


@needs_data
@pytest.mark.parametrize(
    "logs", ["lm_eval/replayed", "lighteval", "evalplus/llama3-exp", "gsm8k/example_model_solutions.jsonl.gz"]
)
def test_real_logs_show_their_outputs(tmp_path, logs):
    drawn = integrity.sample(DATA / "results" / logs, output=tmp_path / "sheet.tsv", size=5)
    rows = list(csv.DictReader(io.StringIO(drawn.sheets[0].read_text("utf-8-sig"), newline=""), delimiter="\t"))
    assert len(rows) == drawn.rows >= 10 and len({row["output"] for row in rows}) > 5


@needs_data
def test_a_logs_choices_are_shown(tmp_path):
    log = DATA / "results/inspect/every_eval_ever/data_arc_sonnet.json"
    drawn = integrity.sample(log, output=tmp_path / "sheet.csv", purpose="human")
    assert all("\nB. " in row["question"] for row in rows_of(drawn.sheets[0]))
