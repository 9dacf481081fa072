"""What is not plainly a table of items is refused, and what is one is read as its writer meant it."""

import pytest

from integrity import InputError
from integrity.scores.headline import figure_of
from tests.samples import put
from tests.scores.logs import put_json, read_system, read_systems, scores_of


@pytest.mark.parametrize(
    "document",
    [
        {"accuracy": 75.0},
        {"eval_loss": 0.4, "eval_f1": 0.8, "epoch": 3},
        {"pass@1": 0.3, "pass@10": 0.5},
        {"gsm8k": 0.5, "mmlu": 0.7},
        {"gsm8k": {"acc": 0.5}, "mmlu": {"acc": 0.7}},
        {"id": "run-7", "version": 3, "outcome": {"passed": 30}},
        {"best": 0.4, "log_history": [{"step": 1, "loss": 2.0}, {"step": 2, "loss": 1.0}]},
        {"metrics": [{"name": "accuracy", "value": 0.7}, {"name": "f1", "value": 0.6}]},
    ],
)
def test_an_object_of_totals_is_refused_with_its_keys(tmp_path, document):
    with pytest.raises(InputError, match=f"nor a table of items. Its keys are {', '.join(document)}\\."):
        read_systems(put_json(tmp_path / "run.json", document))


@pytest.mark.parametrize(
    "text",
    [
        "dataset,metric,wren,heron\nsums,accuracy,70,60\nsums,f1,50,40\n",
        "model,accuracy\nwren,0.7\nheron,0.6\n",
        "step,loss,accuracy\n1,2.0,0.1\n2,1.0,0.4\n",
    ],
)
def test_a_table_of_totals_is_refused_with_its_columns(tmp_path, text):
    with pytest.raises(InputError, match=f"not for each item. Its columns are {text.split()[0].replace(',', ', ')}"):
        read_systems(put(tmp_path / "summary.csv", text))


@pytest.mark.parametrize(
    "document",
    [
        {"id": "run-7", "version": 3, "results": [{"id": "q1", "score": 1}, {"id": "q2", "score": 0}]},
        {"accuracy": 0.5, "details": [{"id": "q1", "correct": True}, {"id": "q2", "correct": False}]},
        {"id": ["q1", "q2"], "score": [1, 0]},
        {"q1": {"correct": True}, "q2": {"correct": False}},
    ],
)
def test_items_inside_an_object_are_found(tmp_path, document):
    system = read_system(put_json(tmp_path / "wren.json", document))
    assert (system.ids, scores_of(system)) == (["q1", "q2"], [1, 0])


@pytest.mark.parametrize("text", ["task,score\nSums/0,0.5\nSums/1,1\n", "task,score\nfix-the-clock,0\nsort-mail,1\n"])
def test_items_that_a_table_calls_tasks_are_read(tmp_path, text):
    assert scores_of(read_system(put(tmp_path / "wren.csv", text)))[1] == 1


@pytest.mark.parametrize("column", ["answer", "reference"])
def test_option_letters_are_scored_by_accuracy(tmp_path, column):
    system = read_system(put(tmp_path / "wren.csv", f"id,prediction,{column}\n1,A,A\n2,(a),A\n3,A.,A\n4,no idea,B\n"))
    assert (system.metric, figure_of(system)) == ("accuracy", 0.75)
    assert "such as 'no idea', are no option's letter" in system.warnings[0]


def test_free_answers_are_scored_by_accuracy():
    system = read_system([{"id": row, "prediction": min(row, 14), "answer": row} for row in range(20)])
    assert (system.metric, figure_of(system)) == ("accuracy", 0.75)


def test_a_name_in_another_letter_case_is_the_same_system_unless_it_has_all_the_items(tmp_path):
    system = read_system(put(tmp_path / "all.csv", "id,system,score\n1,ALPHA,1\n2,alpha,0\n3,alpha,1\n"))
    assert (system.name, scores_of(system)) == ("alpha", [1, 0, 1])
    assert system.notes == ["took 'ALPHA' under 'system' for another spelling of 'alpha'"]
    both = read_systems(put(tmp_path / "all.csv", "id,system,score\n1,ALPHA,1\n1,alpha,0\n"))
    assert [system.name for system in both] == ["ALPHA", "alpha"]


@pytest.mark.parametrize(
    "spelling", ["rene\N{COMBINING ACUTE ACCENT}", "\N{FULLWIDTH LATIN SMALL LETTER R}ené", "rené."]
)
def test_a_pasted_table_with_a_name_spelt_once_in_another_way(tmp_path, spelling):
    text = f"```csv\nid,system,score\n1,{spelling},1\n2,rené,0\n3,rené,1\n```\n"
    system = read_system(put(tmp_path / "all.csv", text))
    assert (system.name, scores_of(system)) == ("rené", [1, 0, 1])
