"""Reading HELM's runs."""

import pytest

from integrity.scores.system import Setup
from tests.scores import logs
from tests.scores.logs import put_helm_run, read_system, scores_of


@pytest.mark.parametrize("given", ["", "quiz", "quiz/per_instance_stats.json", "quiz/run_spec.json"])
def test_the_unperturbed_test_split_is_read_once_through_any_path_to_the_run(tmp_path, given):
    run = put_helm_run(tmp_path / "quiz")
    system = read_system(tmp_path / given, run / "stats.json")
    assert (system.name, system.metric) == ("acme/wren-1b", "exact_match")
    assert (system.ids, scores_of(system)) == (["id0", "id1", "id2"], [1, 0, 1])
    assert [system.texts[item_id] for item_id in system.ids] == logs.QUESTIONS[:3]
    assert (system.outputs, system.expected) == (logs.OUTPUTS[:3], logs.RIGHT_ANSWERS[:3])
    assert system.notes == [
        "took the filter test; --filter chooses another (valid)",
        "took the metric exact_match; --metric chooses another (quasi_exact_match)",
    ]
    assert system.warnings == []
    assert system.setup == Setup(
        task="quiz_town",
        model="acme/wren-1b",
        hosted=True,
        shots=2,
        prompt="Answer briefly.\nQ: {input}\nA: ",
        decoding={"temperature": 0.0, "max_tokens": 1},
    )


def test_the_filter_chooses_another_split(tmp_path):
    system = read_system(put_helm_run(tmp_path), filter="valid")
    assert (system.ids, scores_of(system), system.warnings) == (["id3"], [1], [])


def test_f1_is_preferred_to_exact_match(tmp_path):
    system = read_system(put_helm_run(tmp_path, further_metric="f1_score"))
    assert (system.metric, scores_of(system)) == ("f1_score", [0.5, 0.5, 0.5])


def test_the_scores_alone_are_enough(tmp_path):
    run = put_helm_run(tmp_path / "my-run")
    for name in ("scenario_state.json", "stats.json", "run_spec.json"):
        (run / name).unlink()
    system = read_system(run)
    assert (system.name, scores_of(system)) == ("my-run", [1, 0, 1])
    assert (system.texts, system.outputs, system.setup) == ({}, [], Setup())


@pytest.mark.parametrize(
    ("totals", "warning"),
    [
        ({"declared_instances": 10}, "holds 3 samples of the 10 that it declares"),
    ],
)
def test_totals_that_the_items_do_not_bear_out_get_a_warning(tmp_path, totals, warning):
    assert read_system(put_helm_run(tmp_path, **totals)).warnings == [f"{tmp_path}: {warning}."]
