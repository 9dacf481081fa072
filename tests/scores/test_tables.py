"""Reading score tables, and scoring the outputs in tables and text files."""

import math

import pytest
from sacrebleu.metrics import BLEU, CHRF

from integrity import InputError
from integrity.scores.values import as_id, as_score
from tests.samples import put
from tests.scores import logs
from tests.scores.logs import read_system, read_systems, scores_of

REFERENCES = ["The ferry leaves the quay at dawn.", "Seven bells hang in the old tower."]
TRANSLATIONS = ["The ferry leaves the pier at dawn.", "Seven bells are in the old tower."]


def table(**columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def scores_by_name(systems):
    return {system.name: scores_of(system) for system in systems}


def total_score(system):
    return float(system.function(system.statistics.sum(axis=0)))


@pytest.mark.parametrize(
    ("cell", "score"), [("Correct", 1), ("I", 0), ("P", 0.5), ("0,25", 0.25), ("'40 %", 0.4), ("−2", -2), (True, 1)]
)
def test_scores_in_any_spelling(cell, score):
    assert as_score(cell) == score


@pytest.mark.parametrize("cell", [None, "", "#N/A", math.inf])
def test_missing_scores(cell):
    assert math.isnan(as_score(cell))


def test_ids_that_a_spreadsheet_turned_into_decimals():
    assert [as_id(cell) for cell in (12.0, "12,0", " q1.0 ", None)] == ["12", "12", "q1.0", ""]


@pytest.mark.parametrize(
    "records",
    [
        table(id=["a", "b"], wren=[1, 0], heron=[0, 0], seed=[7, 7], num_tokens=[30, 40]),
        table(id=["a", "b", "a", "b"], model=["wren", "wren", "heron", "heron"], grade=[1, 0, 0, 0]),
        table(id=["a", "b"], wren=[{"is_correct": 1}, {"is_correct": 0}], heron=[{"is_correct": 0}] * 2),
    ],
    ids=["a column for each system", "a column of systems", "an object for each system"],
)
def test_several_systems_in_one_table(records):
    assert scores_by_name(read_systems(records)) == {"wren": [1, 0], "heron": [0, 0]}


def test_an_object_for_each_system_brings_its_outputs():
    records = table(
        question=logs.QUESTIONS[:2],
        ground_truth=["a drawknife", "seven"],
        wren=[{"is_correct": True, "solution": "a drawknife"}, {"is_correct": False, "solution": None}],
    )
    system = read_system(records)
    assert (system.name, system.metric, system.outputs) == ("wren", "is_correct", ["a drawknife", ""])
    assert (system.expected, list(system.texts.values())) == (["a drawknife", "seven"], logs.QUESTIONS[:2])


def test_columns_named_after_metrics_are_one_systems():
    records = table(id=["a", "b"], f1=[0.5, 0.25], accuracy=[1, 0])
    assert read_system(records).notes == ["took the metric accuracy; --metric chooses another (f1)"]
    assert scores_of(read_system(records, metric="F1")) == [0.5, 0.25]


def test_a_reserved_column_is_no_system():
    system = read_system(table(id=["a", "b"], comet=[0.5, 0.25], chapter=[1, 2]), reserved=("chapter",))
    assert (system.name, system.metric) == ("system 1", "comet")


def test_a_last_row_of_totals_is_left_out():
    system = read_system(table(id=["a", "b", "Grand Total"], score=[1, 0, 0.5]))
    assert (system.ids, system.notes) == (["a", "b"], ["left out row 3, which is a total"])


@pytest.mark.parametrize(
    ("column", "cells", "scores"),
    [("pass@1", [80, 10], [0.8, 0.1]), ("score", [100, 0], [1, 0]), ("score", [80, 10], [80, 10])],
)
def test_only_what_is_surely_a_percentage_becomes_a_fraction(column, cells, scores):
    assert scores_of(read_system(table(id=["a", "b"], **{column: cells}))) == scores


def test_ids_that_start_again_in_each_subject_are_different_items():
    assert read_system(table(id=[0, 0], subject=["law", "art"], score=[1, 0])).ids == ["law/0", "art/0"]
    assert read_system(table(id=[0, 0], subject=["law", "law"], score=[1, 0])).ids == ["0", "0"]


def test_a_prompt_column_holds_either_variants_or_questions():
    variants = read_system(table(id=[0, 0, 1, 1], prompt=["terse", "polite"] * 2, score=[1, 0, 1, 1]))
    assert (variants.prompts, variants.texts) == (["terse", "polite"] * 2, {})
    questions = read_system(table(id=[0, 0, 1, 2], prompt=logs.QUESTIONS[:1] + logs.QUESTIONS[:3], score=[1, 0, 1, 1]))
    assert (questions.prompts, list(questions.texts.values())) == (None, logs.QUESTIONS[:3])


def test_repeated_rows_get_a_warning_only_if_names_tell_them_apart():
    assert read_system(table(id=[0, 0], attempt=["try1", "try2"], score=[1, 0])).warnings == []
    (warning,) = read_system(table(id=[0, 0], engine=["wren", "heron"], score=[1, 0])).warnings
    assert "averaged the rows that differ in 'engine' (heron, wren)" in warning


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (table(id=["a", ""], score=[1, 0]), "row 2: 'id' is empty"),
        (table(id=["a", "b"], score=[1, "good"]), "row 2: 'good' under 'score' is not a score"),
        (table(id=["a", "b"], score=[1, [0]]), r"row 2: \[0\] under 'score' is not a score"),
        (table(id=["a"], remark=["good"]), "no column holds scores. Its columns are id, remark"),
        (table(prediction=["A"], label=[""]), "its column of right answers is empty"),
        (table(prediction=["A"], label=["cat"]), r"no prediction \(such as 'a'\) is one of the labels \(cat\)"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_with_the_cause(records, message):
    with pytest.raises(InputError, match=message):
        read_systems(records)


@pytest.mark.parametrize(
    ("asked", "metric", "score"),
    [(None, "f1", 2 / 3), ("macro-f1", "macro-f1", (2 / 3 + 4 / 5) / 2), ("accuracy", "accuracy", 3 / 4)],
)
def test_predicted_labels(asked, metric, score):
    system = read_system(table(prediction=["Yes", "no", "no", "no"], label=["yes", "yes", "no", "no"]), metric=asked)
    assert (system.metric, total_score(system)) == (metric, pytest.approx(score))


def test_scores_beside_predictions_are_taken_unless_another_metric_is_asked_for():
    records = table(prediction=["cat", "dog"], label=["cat", "owl"], score=[0.5, 0.25])
    assert scores_of(read_system(records)) == [0.5, 0.25]
    assert scores_of(read_system(records, metric="accuracy")) == [1, 0]


def test_a_table_of_translations_whose_items_have_one_reference_or_two():
    second_reference = "The ferry leaves the pier at sunrise."
    records = table(output=TRANSLATIONS, references=[[REFERENCES[0], second_reference], REFERENCES[1]])
    expected = BLEU().corpus_score(TRANSLATIONS, [REFERENCES, [second_reference, None]]).score
    assert total_score(read_system(records)) == pytest.approx(expected)


def test_long_targets_are_texts_and_not_labels():
    assert read_system(table(output=TRANSLATIONS, target=REFERENCES)).metric == "bleu"


@pytest.mark.parametrize(("metric", "scorer"), [("bleu", BLEU), ("chrf", CHRF)])
def test_lines_of_output_are_scored_against_gold_files_without_their_canary(tmp_path, metric, scorer):
    canary = "CANARY GUID 0000"
    put(tmp_path / "outputs" / "wren.txt", "\n".join([canary, *TRANSLATIONS]))
    gold = put(tmp_path / "gold.txt", "\n".join([canary, *REFERENCES]))
    system = read_system(tmp_path / "outputs", gold=(gold,), metric=metric)
    assert (system.name, system.ids, system.expected) == ("wren", ["1", "2"], REFERENCES)
    assert system.notes[0] == "left out the first line, which is a canary"
    assert total_score(system) == pytest.approx(scorer().corpus_score(TRANSLATIONS, [REFERENCES]).score)


def test_sentence_chrf_scores_each_line_by_itself():
    system = read_system(TRANSLATIONS, gold=(REFERENCES,), metric="sentence-chrf")
    pairs = zip(TRANSLATIONS, REFERENCES, strict=True)
    assert scores_of(system) == pytest.approx([CHRF().sentence_score(line, [gold]).score for line, gold in pairs])


def test_outputs_and_gold_of_different_lengths_are_refused():
    with pytest.raises(InputError, match="has 2 lines and the gold text has 1"):
        read_system(TRANSLATIONS, gold=(REFERENCES[:1],))


def test_outputs_need_no_scores_for_a_human_evaluation(tmp_path):
    for source in (put(tmp_path / "wren.txt", "\n".join(TRANSLATIONS)), table(response=TRANSLATIONS)):
        system = read_system(source, unscored=True)
        assert system.outputs == TRANSLATIONS
        assert all(map(math.isnan, scores_of(system)))
