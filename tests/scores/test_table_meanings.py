"""Tables as authors save them: each is read as its writer meant it, or the doubt is named."""

import pytest

import integrity
from integrity import InputError
from integrity.scores.direction import is_lower_better
from integrity.scores.headline import figure_of
from tests.samples import put
from tests.scores.logs import put_json, read_system, read_systems, scores_of


@pytest.fixture
def saved(tmp_path):
    """Save the rows, which are given with spaces between them."""
    return lambda rows: put(tmp_path / "wren.csv", "\n".join(rows.split()))


@pytest.mark.parametrize(
    "metric",
    ["WER (%)", "nll", "wer_clean", "ppl_no_context", "error", "num_errors", "is_error", "editDistance", "loss_mean",
     "Word Error Rate", "hallucination_rate", "bits_per_byte", "brier_score"],
)  # fmt: skip
def test_names_of_errors(metric):
    assert is_lower_better(metric)


@pytest.mark.parametrize(
    "metric",
    ["answer", "pass_rate", "error_detection", "no_errors", "neg_mse", "1-WER", "wer_reduction", "win_loss", "ERR@10"],
)
def test_names_that_only_look_like_errors(metric):
    assert not is_lower_better(metric)


def test_a_direction_that_the_name_leaves_open_is_warned_of(saved):
    table = saved("id,toxicity 1,0.2 2,0.4")
    assert "a higher toxicity was taken to be better" in integrity.compare(table).warnings[0]
    assert not integrity.compare(table, lower_is_better=True).warnings


def test_columns_that_name_a_metric_and_a_system(saved):
    systems = read_systems(saved("id,wer_a,wer_b 1,0.1,0.4"))
    assert [(system.name, system.lower_is_better) for system in systems] == [("wer_a", True), ("wer_b", True)]
    table = saved("id,a_tokens,a_f1,a_correct,b_tokens,b_f1,b_correct 1,90,0.5,1,80,0.25,0")
    assert [system.name for system in read_systems(table)] == ["a_correct", "b_correct"]
    assert [scores_of(system) for system in read_systems(table, metric="f1")] == [[0.5], [0.25]]


def test_systems_whose_names_start_like_metrics_stay_systems(saved):
    assert len(read_systems(saved("id,reward_model,value_head 1,1,0"))) == 2


def test_rows_of_several_metrics_are_not_averaged(saved):
    table = saved("id,metric,value 1,acc,1 1,wer,0.5 2,acc,1 2,wer,0.25")
    assert scores_of(read_system(table)) == [1, 1]
    rates = read_system(table, metric="wer")
    assert (rates.metric, rates.lower_is_better, scores_of(rates)) == ("wer", True, [0.5, 0.25])


@pytest.mark.parametrize("column", ["benchmark", "dataset"])
def test_each_benchmark_of_a_table_is_a_task(saved, column):
    table = saved(f"{column},id,correct sums,1,1 sums,2,1 sums,3,1 rivers,1,0")
    scores = {scored.benchmark: scored.score for scored in integrity.compare(table).scores}
    assert scores == {"sums": 1, "rivers": 0}
    assert [scored.score for scored in integrity.compare(table, average="micro").scores] == [0.75]
    assert [scored.score for scored in integrity.compare(table, where=f"{column}=rivers").scores] == [0]


def test_the_sources_of_one_benchmark_stay_pooled(saved):
    system = read_system(saved("dataset,id,correct sums,1,1 rivers,2,0"), several_tasks=True)
    assert figure_of(system) == 0.5
    assert "pooled the items of every dataset" in system.notes[0]


@pytest.mark.parametrize("column", ["shots", "temperature", "step", "split"])
def test_an_average_over_a_setting_is_disclosed(saved, column):
    table = saved(f"id,{column},correct 1,0,0 1,5,1 2,0,0 2,5,1")
    analysis = integrity.compare(table, format="md")
    assert f"Choose one with --where {column}=0" in analysis.warnings[0]
    assert f"its mean over the values of {column}." in analysis.table
    chosen = integrity.compare(table, where=f"{column}=5")
    assert (chosen.scores[0].score, chosen.warnings, chosen.caveats) == (1, (), ())


def test_counted_samples_give_pass_at_k(saved):
    table = saved("task_id,n,c a,4,1 b,4,2 c,4,0")
    assert figure_of(read_system(table)) == 0.25
    assert figure_of(read_system(table, metric="pass@2")) == pytest.approx((1 / 2 + 5 / 6) / 3)
    with pytest.raises(InputError, match="row 3: n and c cannot be"):
        read_system(saved("task_id,n,c a,4,1 b,4,5"))


@pytest.mark.parametrize(
    ("rows", "options", "warning"),
    [
        ("id,score 1,1 2,0 3,-1", {}, "-1 was taken for a score"),
        ("id,perplexity,tokens 1,3,10 2,20,90", {}, "the mean of the items' own, whatever their lengths"),
        ("id,score,error 1,1, 2,0,timeout", {"errors": "drop"}, "have a score beside their error (1)"),
    ],
)
def test_a_likely_misreading_is_warned_of(saved, rows, options, warning):
    assert warning in read_system(saved(rows), **options).warnings[0]


@pytest.mark.parametrize(
    "scores",
    [
        {"q1": 1, "q2": 0},
        {"f1": 1, "f2": 0, "f3": 1},
        {"count_1": 1, "count_2": 0},
        {"exact-sum": 1, "two-sum": 0},
        {"What is the total?": 1, "Who?": 0},
        {"9fa3e": 0.5, "b01cd": 0.25},
        {"q1a": 0.5, "q1b": 0.25},
        {"item3": 0.5, "item7": 0.25},
        {"algebra_7": 0.5, "geometry_2": 0.25},
    ],
)
def test_a_short_mapping_from_ids_to_scores_is_read(tmp_path, scores):
    system = read_system(put_json(tmp_path / "wren.json", scores))
    assert dict(zip(system.ids, scores_of(system), strict=True)) == scores


@pytest.mark.parametrize(
    "totals",
    [{"top1": 0.7, "top5": 0.9}, {"math500": 0.3, "aime24": 0.1}, {"pass@1": 1, "pass@2": 1}, {"version": 1}],
)
def test_totals_that_end_in_numbers_are_refused(tmp_path, totals):
    with pytest.raises(InputError, match="nor a table of items"):
        read_system(put_json(tmp_path / "wren.json", totals))


def test_slices_and_other_commands_take_a_table_of_benchmarks_as_one(saved):
    table = saved("benchmark,id,correct sums,a,1 rivers,b,0")
    verdicts = [{"id": "a", "verdict": "clean"}, {"id": "b", "verdict": "clean"}]
    assert integrity.compare(table, slices=verdicts).scores[0].score == 0.5
    assert scores_of(read_system(table)) == [1, 0]


@pytest.mark.parametrize("metric", [None, "wer", "value"])
def test_a_metric_that_is_chosen_by_where_keeps_its_direction(saved, metric):
    values = {"good": 0.1, "bad": 0.6}
    rows = [
        f"{item},{name},{system},{values[system]}"
        for name in ("bleu", "wer")
        for item in "abcdefgh"
        for system in values
    ]
    analysis = integrity.compare(saved(" ".join(["id,metric,system,value", *rows])), where="metric=wer", metric=metric)
    assert (analysis.metric, analysis.lower_is_better) == ("wer", True)
