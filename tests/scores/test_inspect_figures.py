"""Inspect's own figures: its reducers, scorers of several values, groups and errored samples."""

import pytest

import integrity
from integrity import InputError
from integrity.scores.headline import figure_of
from integrity.scores.tasks import by_task
from tests.scores.logs import put_inspect_archive, put_json, read_system, read_systems

EPOCHS = ["CIII", "CCIC", "IIII"]


def summary(value, *, name="match", scorer="match", reducer=None, metric="accuracy", **parameters):
    metrics = {"stderr": {"value": 0.01}, metric: {"value": value, "params": parameters}}
    return {"name": name, "scorer": scorer, "reducer": reducer, "metrics": metrics}


def log_of(values_by_item, *summaries, model="wren", task="tides"):
    """Return a log with one value for each epoch of each item. None stands for a sample that ended in an error."""
    samples = [
        {"id": item, "epoch": epoch, "input": f"Question {item} on {task}?", "metadata": {"is_first": item == 1}}
        | ({"error": {"message": "timeout"}} if value is None else {"scores": {"match": {"value": value}}})
        for item, values in enumerate(values_by_item, 1)
        for epoch, value in enumerate(values, 1)
    ]
    results = {"total_samples": len(samples), "scores": list(summaries)}
    return {"status": "success", "eval": {"task": task, "model": model}, "results": results, "samples": samples}


@pytest.fixture
def read_log(tmp_path):
    return lambda log, **options: read_system(put_json(tmp_path / "run.json", log), **options)


@pytest.mark.parametrize(
    ("reducer", "figure"),
    [
        ("mean", 1 / 3),
        ("max", 2 / 3),
        ("min", 0),
        ("median", 1 / 3),
        ("mode", 1 / 3),
        ("at_least_3", 1 / 3),
        ("pass_at_2", 1 / 2),
        ("pass_at_4", 2 / 3),
        ("pass_k_2", 1 / 6),
    ],
)
def test_epochs_are_reduced_as_the_log_says(tmp_path, reducer, figure):
    path = put_json(tmp_path / "run.json", log_of(EPOCHS, summary(figure, reducer=reducer)))
    assert integrity.compare(path, resamples=99).scores[0].score == pytest.approx(figure)


def test_the_first_of_several_reducers_is_taken_and_another_can_be_chosen(read_log):
    log = log_of(EPOCHS, summary(2 / 3, reducer="max"), summary(1 / 3, reducer="mean"))
    figures = [figure_of(read_log(log, **options)) for options in ({}, {"filter": "mean"}, {"metric": "pass@2"})]
    assert figures == pytest.approx([2 / 3, 1 / 3, 1 / 2])


def test_a_tasks_own_reducer_is_taken_from_the_logs_reductions(read_log):
    log = log_of(EPOCHS, summary(0.2, reducer="panel"))
    with pytest.raises(InputError, match="reduced by panel, which is unknown"):
        read_log(log)
    assert figure_of(read_log(log, metric="pass@1")) == pytest.approx(1 / 3)
    reduced = [{"sample_id": item, "value": value} for item, value in enumerate((0.1, 0.5, 0), 1)]
    log["reductions"] = [{"scorer": "match", "reducer": "panel", "samples": reduced}]
    assert figure_of(read_log(log)) == pytest.approx(0.2)


def test_a_scorer_of_several_values_is_read_by_its_headline_and_reducer(read_log):
    values = [[{"style": 0.5, "solved": grade} for grade in "CIII"]] * 2
    log = log_of(values, summary(1.0, name="solved", reducer="max"), summary(0.5, name="style", reducer="max"))
    system = read_log(log)
    assert (system.metric, figure_of(system)) == ("match.solved,max", 1)
    log["results"]["headline"] = {"scorer": "match", "score": "style", "metric": "accuracy"}
    assert read_log(log).metric == "match.style,max"


def test_a_word_that_is_no_grade_counts_as_inspect_counts_it(read_log):
    assert figure_of(read_log(log_of([["C"], ["N"], ["unclear"], ["P"]], summary(0.375)))) == 0.375


def test_a_metric_that_is_no_mean_stops_unless_the_scorer_is_asked_for(read_log):
    log = log_of(["C", "I"], summary(0.8, metric="f_score"))
    with pytest.raises(InputError, match=r"f_score = 0\.8.*give 0\.5.*--metric match"):
        read_log(log)
    assert "its headline is f_score = 0.8" in read_log(log, metric="match").warnings[0]


@pytest.mark.parametrize(("over", "figure"), [("groups", 0.5), ("samples", 0.25)])
def test_a_grouped_metric_is_averaged_as_its_parameters_say(read_log, over, figure):
    log = log_of("CIII", summary(figure, metric="all", group_key="is_first", all=over))
    assert figure_of(read_log(log)) == figure


def test_errored_samples_count_as_wrong_unless_dropped_and_the_sentences_say_which(tmp_path):
    put_inspect_archive(
        tmp_path / "a.eval", {"version": 2, "plan": {}} | log_of([["C"]] * 5 + [[None]] * 5, summary(1.0), model="a")
    )
    put_json(tmp_path / "b.json", log_of("IICCCCCCCC", summary(0.8), model="b"))
    as_wrong, dropped = integrity.compare(tmp_path), integrity.compare(tmp_path, errors="drop")
    assert [score.score for score in as_wrong.scores] == [0.5, 0.8]
    assert "count as wrong" in " ".join(as_wrong.sentences)
    assert "unlike in the log's figure of 1" in " ".join(as_wrong.warnings)
    assert [score.score for score in dropped.scores] == [1.0, 0.6]
    assert "dropped" in " ".join(dropped.sentences)


def test_an_item_that_lost_an_epoch_to_an_error_still_has_its_pass_at_k(read_log):
    log = log_of([["I", None], "CI"], summary(1.0, reducer="pass_at_2"))
    assert figure_of(read_log(log)) == 0.5


def test_a_folder_of_logs_of_several_tasks_is_sorted_by_task(tmp_path):
    for task in ("tides", "ferries"):
        for model in ("heron", "wren"):
            put_json(tmp_path / f"{task}-{model}.json", log_of("CI", summary(0.5), model=model, task=task))
    sets = by_task(read_systems(tmp_path))
    assert {task: [system.name for system in systems] for task, systems in sets.items()} == {
        "ferries": ["heron", "wren"],
        "tides": ["heron", "wren"],
    }


def test_a_model_of_another_task_is_set_apart_only_beside_rivals(tmp_path):
    on_ferries = log_of("CI", summary(0.5), model="wren", task="ferries")
    for sample, question in zip(on_ferries["samples"], ["When do boats leave?", "Who sells tickets?"], strict=True):
        sample["input"] = question
    put_json(tmp_path / "wren.json", on_ferries)
    put_json(tmp_path / "heron.json", log_of("CI", summary(0.5), model="heron"))
    with pytest.raises(InputError, match="heron"):
        integrity.compare(tmp_path)

    put_json(tmp_path / "tern.json", log_of("CI", summary(0.5), model="tern", task="tides"))
    analysis = integrity.compare(tmp_path)
    assert [(pair.benchmark, pair.a, pair.b) for pair in analysis.comparisons] == [("tides", "heron", "tern")]
    assert [score.benchmark for score in analysis.scores if score.system == "wren"] == ["ferries"]


def test_a_tie_of_the_mode_is_settled_as_the_log_settled_it(read_log):
    log = log_of(["IC"], summary(1.0, reducer="mode"))
    log["reductions"] = [{"scorer": "match", "reducer": "mode", "samples": [{"sample_id": 1, "value": "C"}]}]
    assert figure_of(read_log(log)) == 1


def test_unreduced_epochs_with_an_error_are_read_with_the_error_as_wrong(read_log):
    log = log_of([["C", None], "CI"], summary(2 / 3))
    log["eval"]["config"] = {"epochs_reducer": []}
    assert figure_of(read_log(log)) == 0.5
