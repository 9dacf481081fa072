"""lm-eval's own figures: its filters, aggregations, directions and groups."""

import json
import math

import pytest
import sacrebleu

import integrity
from integrity import InputError
from integrity.scores.headline import figure_of
from integrity.scores.join import Side
from integrity.scores.tasks import benchmark_of, by_task
from tests.samples import lines, put
from tests.scores import logs
from tests.scores.logs import put_json, put_lm_eval_samples, read_system, read_systems


def rows_of(task, **values_by_metric):
    """Return rows as older versions write them, without the name of their filter."""
    return [
        {"doc_id": number, "doc": {"question": f"What does {task} ask in question {number}?"}}
        | dict(zip(values_by_metric, values, strict=True))
        for number, values in enumerate(zip(*values_by_metric.values(), strict=True))
    ]


def put_run(folder, rows_by_task, figures, **more):
    for task, rows in rows_by_task.items():
        put_lm_eval_samples(folder, rows, task=task)
    sizes = {task: {"effective": len({row["doc_id"] for row in rows})} for task, rows in rows_by_task.items()}
    results = {"results": figures, "configs": {}, "n-samples": sizes, "group_subtasks": {}, "model_name": folder.name}
    put_json(folder / f"results_{logs.TIME}.json", results | more)
    return folder


def put_task(folder, figures, **values_by_metric):
    stated = {f"{metric},none": figure for metric, figure in figures.items()}
    return put_run(folder, {"quiz": rows_of("quiz", **values_by_metric)}, {"quiz": stated})


def grades(right, items):
    return [1] * right + [0] * (items - right)


def scores(analysis):
    return [score.score for score in analysis.scores]


@pytest.mark.parametrize("is_configured", [True, False])
def test_rows_that_do_not_name_their_filter_are_told_apart_by_the_results_file(tmp_path, is_configured):
    rows = rows_of("quiz", exact_match=grades(1, 4)) + rows_of("quiz", exact_match=grades(3, 4))
    figures = {"exact_match,strict-match": 0.25, "exact_match,flexible-extract": 0.75}
    filters = [{"name": "strict-match"}, {"name": "flexible-extract"}] if is_configured else []
    put_run(tmp_path, {"quiz": rows}, {"quiz": figures}, configs={"quiz": {"filter_list": filters}})
    assert scores(integrity.compare(tmp_path)) == [0.75]
    assert scores(integrity.compare(tmp_path, filter="strict-match")) == [0.25]


def test_unnamed_filters_are_not_averaged_without_a_results_file(tmp_path):
    put_lm_eval_samples(tmp_path, rows_of("quiz", acc=grades(1, 4)) + rows_of("quiz", acc=grades(3, 4)))
    system = read_system(tmp_path)
    assert (figure_of(system), figure_of(read_system(tmp_path, filter="unnamed-2"))) == (0.25, 0.75)
    assert system.notes == ["took the filter unnamed-1; --filter chooses another (unnamed-2)"]


def test_the_log_says_which_direction_is_better(tmp_path):
    for name, slips in (("good", 0.1), ("bad", 0.4)):
        rows = {"quiz": rows_of("quiz", slips=[slips - 0.05, slips + 0.05] * 10)}
        put_run(tmp_path / name, rows, {"quiz": {"slips,none": slips}}, higher_is_better={"quiz": {"slips": False}})
    assert "good (10.0%) beats bad (40.0%)" in " ".join(integrity.compare(tmp_path, resamples=199).sentences)


@pytest.mark.parametrize(
    ("metric", "values", "figure", "lower_is_better"),
    [
        ("inst_level_strict_acc", [[True], [True, False, False]], 0.5, False),
        ("word_perplexity", [[-10.0, 2], [-2.0, 4]], math.exp(2), True),
        ("bits_per_byte", [[-10.0, 20], [-2.0, 4]], 0.5 / math.log(2), True),
        ("perplexity", [-1.0, -3.0], math.exp(2), True),
        ("f1", [[1, 1], [1, 0], [0, 0], [1, 1]], 0.8, False),
        ("wer", [0.1, 0.3], 0.2, True),
    ],
)
def test_each_aggregation_gives_the_stated_figure(tmp_path, metric, values, figure, lower_is_better):
    system = read_system(put_task(tmp_path, {metric: figure}, **{metric: values}))
    assert (system.metric, figure_of(system)) == (metric, pytest.approx(figure))
    assert system.lower_is_better == lower_is_better


def test_bleu_is_computed_from_the_logged_translations(tmp_path):
    outputs = [question.replace("the", "a", 1) for question in logs.QUESTIONS]
    figure = sacrebleu.corpus_bleu(outputs, [logs.QUESTIONS]).score
    pairs = [[reference, [output]] for reference, output in zip(logs.QUESTIONS, outputs, strict=True)]
    assert figure_of(read_system(put_task(tmp_path, {"bleu": figure}, bleu=pairs))) == pytest.approx(figure)


def test_another_metric_never_stands_in_for_the_stated_one_unasked(tmp_path):
    put_task(tmp_path, {"mcc": 0.0}, mcc=[[0, 1], [1, 1]], length=[3, 5])
    with pytest.raises(InputError, match=r"states mcc, which cannot be computed.*--metric \(length\)"):
        read_system(tmp_path)
    assert figure_of(read_system(tmp_path, metric="length")) == 4


def put_suite(folder, stated, *, small=9, large=50):
    """Write a group of a task of 10 items, which is in a group of its own, and a task of 100."""
    rows = {"small": rows_of("small", acc=grades(small, 10)), "large": rows_of("large", acc=grades(large, 100))}
    figures = {"small": small / 10, "large": large / 100, "inner": small / 10, "suite": stated}
    groups = {"inner": ["small"], "suite": ["inner", "large"], "board": ["suite"]}
    return put_run(
        folder, rows, {name: {"acc,none": figure} for name, figure in figures.items()}, group_subtasks=groups
    )


@pytest.mark.parametrize(("stated", "average"), [(0.7, "macro"), (59 / 110, "micro")])
def test_a_group_is_averaged_as_its_stated_figure_is(tmp_path, stated, average):
    system = read_system(put_suite(tmp_path, stated))
    assert (system.setup.task, system.average) == ("suite", average)
    assert scores(integrity.compare(tmp_path, resamples=99)) == [pytest.approx(stated)]
    assert figure_of(read_system(tmp_path, average="micro")) == pytest.approx(59 / 110)


def test_a_run_whose_two_averages_coincide_follows_the_other_runs(tmp_path):
    put_suite(tmp_path / "a", 0.7)
    put_suite(tmp_path / "b", 0.4, small=4, large=40)
    assert scores(integrity.compare(tmp_path, resamples=99)) == pytest.approx([0.7, 0.4])


def test_a_group_figure_that_is_neither_average_stops_unless_one_is_asked_for(tmp_path):
    put_suite(tmp_path, 0.6)
    with pytest.raises(InputError, match=r"states acc = 0\.6, but its items give 0\.536364 by a micro.*--average"):
        read_system(tmp_path)
    assert figure_of(read_system(tmp_path, average="macro")) == pytest.approx(0.7)


def test_a_subject_is_held_against_its_own_figure(tmp_path):
    put_suite(tmp_path, 0.7)
    put_lm_eval_samples(tmp_path, rows_of("small", acc=grades(2, 10)), task="small")
    with pytest.raises(InputError, match=r"states acc = 0\.9 for small, but its items give 0\.2"):
        read_system(tmp_path, average="macro")


def test_a_group_of_which_a_task_is_missing_gets_a_warning(tmp_path):
    rows = {task: rows_of(task, acc=grades(1, 2)) for task in ("law", "logic")}
    put_run(tmp_path, rows, {"exam": {"acc,none": 0.9}}, group_subtasks={"exam": ["law", "logic", "latin"]})
    assert read_system(tmp_path).warnings == [f"{tmp_path}: only 2 of the 3 tasks of exam were read."]


def put_several_tasks(folder):
    rows = {task: rows_of(task, acc=grades(1, 4)) for task in ("arc_easy", "arc_hard", "sums")}
    return put_run(folder, rows, {task: {"acc,none": 0.25} for task in rows})


def test_a_run_of_several_tasks_gives_one_set_of_systems_for_each(tmp_path):
    put_several_tasks(tmp_path / "heron")
    put_several_tasks(tmp_path / "wren")
    put(
        tmp_path / "by_hand.jsonl",
        lines([row["doc"] | {"id": row["doc_id"], "score": 1} for row in rows_of("sums", acc=[1] * 4)]),
    )
    sets = by_task(read_systems(tmp_path))
    assert {task: [system.name for system in systems] for task, systems in sets.items()} == {
        "arc_easy": ["heron", "wren"],
        "arc_hard": ["heron", "wren"],
        "sums": ["by_hand", "heron", "wren"],
    }


def test_a_task_finds_its_benchmark_by_its_questions_whatever_that_is_called(tmp_path):
    easy, hard, sums = read_systems(put_several_tasks(tmp_path))
    benchmarks = {
        "science": Side("science", hard.ids, texts=hard.texts),
        "arithmetic": Side("arithmetic", sums.ids, texts=sums.texts),
    }
    assert [benchmark_of(system, benchmarks) for system in (easy, hard, sums)] == [None, "science", "arithmetic"]


def test_the_files_of_the_oldest_versions_are_matched_to_their_results_by_name(tmp_path):
    put(tmp_path / "pretrained__wren_arc_easy.jsonl", json.dumps(rows_of("arc_easy", acc=grades(1, 4)), indent=2))
    put_json(tmp_path / "results.json", {"results": {"arc_easy": {"acc,none": 0.25}}, "configs": {}})
    system = read_system(tmp_path)
    assert (system.name, system.setup.task, system.stated[0].value) == ("pretrained__wren", "arc_easy", 0.25)


def test_a_run_with_a_limit_is_complete_but_says_so(tmp_path):
    logs.put_lm_eval_samples(tmp_path, logs.lm_eval_rows())
    logs.put_lm_eval_results(tmp_path, config={"limit": 4})
    system = read_system(tmp_path)
    assert not system.cut_short
    assert system.notes == ["the run had --limit, so its score is not that of the whole benchmark"]


def test_choices_that_are_scored_one_at_a_time_make_the_same_prompt_in_any_order(tmp_path):
    rows = rows_of("quiz", acc=[1, 1, 1])
    for row, choices in zip(rows, (("red", "blue"), ("blue", "red"), ("red", "green")), strict=True):
        row["arguments"] = {f"gen_args_{n}": {"arg_0": "Colour?", "arg_1": text} for n, text in enumerate(choices)}
    first, shuffled, other = read_system(put_lm_eval_samples(tmp_path, rows)).logged_prompts.values()
    assert first == shuffled != other
