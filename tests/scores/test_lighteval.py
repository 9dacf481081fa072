"""Reading lighteval's details files."""

import pytest

from integrity import InputError
from integrity.scores.system import Setup
from tests.scores import logs
from tests.scores.logs import (
    GRADES,
    lighteval_rows,
    put_lighteval_details,
    put_lighteval_results,
    read_system,
    scores_of,
)


@pytest.mark.parametrize("given", ["details", "results", "folder"])
def test_shuffled_rows_keep_their_ids_and_are_read_once_through_any_file(tmp_path, given):
    paths = {
        "details": put_lighteval_details(tmp_path, lighteval_rows()),
        "results": put_lighteval_results(tmp_path),
        "folder": tmp_path,
    }
    system = read_system(paths[given], paths["details"])
    assert (system.name, system.metric) == ("openrouter/acme/wren", "town_score")
    assert (system.ids, scores_of(system)) == (["3", "2", "1", "0"], GRADES[::-1])
    assert system.texts["0"] == logs.QUESTIONS[0]
    assert (system.outputs, system.expected) == (logs.OUTPUTS[::-1], logs.RIGHT_ANSWERS[::-1])
    assert not system.numbered_by_position
    assert system.warnings == []
    assert system.setup == Setup(
        task="quiz",
        model="openrouter/acme/wren",
        hosted=True,
        date="2025-03-04",
        seed=7,
        shots=2,
        decoding={"max_new_tokens": 64, "temperature": 0},
    )


def test_the_results_file_says_which_metric_comes_first(tmp_path):
    details = put_lighteval_details(tmp_path / "wren", lighteval_rows())
    alone = read_system(details)
    assert (alone.name, alone.metric) == ("wren", "town_score")
    put_lighteval_results(tmp_path / "wren", stated_means={"lenient_score": 1.0, "town_score": 0.75})
    assert read_system(details).metric == "lenient_score"


def test_older_rows_are_numbered_by_position(tmp_path):
    system = read_system(put_lighteval_details(tmp_path, logs.older_lighteval_rows()))
    assert (system.metric, scores_of(system)) == ("em", GRADES)
    assert system.ids == ["row 0", "row 1", "row 2", "row 3"]
    assert system.numbered_by_position
    assert (list(system.texts.values()), system.outputs) == (logs.QUESTIONS, logs.OUTPUTS)


def test_metrics_that_cannot_be_parsed_are_no_scores(tmp_path):
    rows = [row | {"metrics": "{'em': array([1])}"} for row in logs.older_lighteval_rows()]
    with pytest.raises(InputError, match="holds no per-item scores"):
        read_system(put_lighteval_details(tmp_path, rows))


def test_a_renamed_file_whose_items_have_several_right_choices(tmp_path):
    rows = lighteval_rows([1])
    rows[0]["doc"]["gold_index"] = [0, 1]
    path = put_lighteval_details(tmp_path, rows).rename(tmp_path / "run.parquet")
    assert read_system(path).expected == ["a trowel / a drawknife"]


def test_each_task_of_a_run_is_a_system(tmp_path):
    put_lighteval_details(tmp_path, lighteval_rows())
    put_lighteval_details(tmp_path, lighteval_rows([0]), task="community|riddles|0")
    systems = logs.read_systems(put_lighteval_results(tmp_path))
    assert [system.setup.task for system in systems] == ["quiz", "community|riddles|0"]


@pytest.mark.parametrize(
    ("totals", "warning"),
    [
        ({"declared_items": 10}, "holds 4 samples of the 10 that it declares"),
    ],
)
def test_totals_that_the_items_do_not_bear_out_get_a_warning(tmp_path, totals, warning):
    details = put_lighteval_details(tmp_path, lighteval_rows())
    put_lighteval_results(tmp_path, **totals)
    assert read_system(details).warnings == [f"{details}: {warning}."]


def test_results_without_details_are_refused_with_the_flag_that_saves_them(tmp_path):
    with pytest.raises(InputError, match="Run lighteval with --save-details"):
        read_system(put_lighteval_results(tmp_path))
