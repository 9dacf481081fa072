"""Reading OpenCompass, SWE-bench, simple-evals, promptfoo and bigcode-evaluation-harness."""

import pytest

import integrity
from integrity import InputError
from integrity.scores.headline import figure_of
from integrity.scores.load import load_systems
from integrity.scores.system import ReadOptions
from tests.samples import SHARED, lines, needs_data, put
from tests.scores.logs import GRADES, QUESTIONS, mean, put_json, read_system, read_systems, scores_of


def opencompass(grades, layout="list"):
    items = [{"pred": "A", "answer": "A" if grade else "B", "correct": bool(grade)} for grade in grades]
    details = {
        "list": items,
        "object": {str(position): item for position, item in enumerate(items)},
        "lists of runs": [
            {"example_abbr": f"quiz_test_{position}", **{key: [value] for key, value in item.items()}}
            for position, item in enumerate(items)
        ],
        "no verdicts": {"type": "GEN"}
        | {str(row): {"predictions": item["pred"], "references": item["answer"]} for row, item in enumerate(items)},
    }
    return {"accuracy": 100 * mean(grades), "details": details[layout]}


def swe_bench(grades):
    ids = [f"acme__tides-{position}" for position in range(len(grades))]
    return {
        "total_instances": len(grades),
        "resolved_instances": sum(grades),
        "resolved_ids": [instance for instance, grade in zip(ids, grades, strict=True) if grade],
        "unresolved_ids": [instance for instance, grade in zip(ids, grades, strict=True) if not grade],
        "submitted_ids": [*ids, "acme__other-1"],
        "schema_version": 2,
    }


def simple_evals(grades, questions=QUESTIONS):
    return {
        "score": mean(grades),
        "metrics": {"chars": 12.5},
        "htmls": [
            f"<pre><p>Score: 9</p></pre><p>Correct Answer: A</p>\n<p>Score: {bool(grade)}</p>" for grade in grades
        ],
        "convos": [[{"role": "user", "content": text}, {"role": "assistant", "content": "A"}] for text in questions],
        "metadata": {"example_level_metadata": [None] * len(grades)},
    }


def promptfoo_results(grades, column=0, provider="lab:wren", prompt="{{q}}"):
    return [
        {
            "promptIdx": column,
            "testIdx": position,
            "provider": {"id": provider, "label": ""},
            "prompt": {"raw": QUESTIONS[position % 4], "label": prompt},
            "vars": {"q": QUESTIONS[position % 4]},
            "success": bool(grade),
            "score": 1 if grade else 0.5,
            "error": None if grade else "Expected another answer",
            "failureReason": 0 if grade else 1,
        }
        for position, grade in enumerate(grades)
    ]


def promptfoo(grades):
    head = {"metrics": {"testPassCount": sum(grades), "testFailCount": grades.count(0), "testErrorCount": 0}}
    return {"evalId": "eval-1", "results": {"version": 3, "prompts": [head], "results": promptfoo_results(grades)}}


def bigcode(grades):
    samples = [grade if isinstance(grade, list) else [grade] for grade in grades]
    return {
        str(problem): [[number, {"task_id": problem, "passed": bool(grade)}] for number, grade in enumerate(outcomes)]
        for problem, outcomes in reversed(list(enumerate(samples)))
    }


@pytest.mark.parametrize("write", [opencompass, swe_bench, simple_evals, promptfoo, bigcode])
def test_two_runs_are_compared_on_their_items(tmp_path, write):
    put_json(tmp_path / "a.json", write(GRADES))
    put_json(tmp_path / "b.json", write([0, 0, 1, 0]))
    analysis = integrity.compare(tmp_path)
    assert [(score.n, score.score) for score in analysis.scores] == [(4, 0.75), (4, 0.25)]
    assert not [warning for warning in analysis.warnings if str(tmp_path) in warning]


@needs_data
@pytest.mark.parametrize(
    "folder",
    ["opencompass-details-dict", "swe-bench-report", "simple-evals-allresults", "promptfoo-output", "bigcode-logs"],
)
def test_logs_that_were_written_without_these_readers(folder):
    analysis = integrity.compare(SHARED / "faults" / "scores" / folder)
    assert [(score.n, score.score) for score in analysis.scores] == [(40, 0.75), (40, pytest.approx(0.3))]


def test_a_figure_that_the_items_do_not_give_stops_every_reader(tmp_path):
    changed = promptfoo(GRADES)
    changed["results"]["results"][0]["success"] = False
    for log in (
        opencompass(GRADES) | {"accuracy": 50.0},
        swe_bench(GRADES) | {"resolved_instances": 2},
        simple_evals(GRADES) | {"score": 0.5},
        changed,
    ):
        with pytest.raises(InputError, match=r"states \w+ = 0\.(5|75), but its items give"):
            read_system(put_json(tmp_path / "wren.json", log))


@pytest.mark.parametrize("layout", ["list", "object", "lists of runs", "no verdicts"])
def test_opencompass_details_in_each_layout(tmp_path, layout):
    system = read_system(put_json(tmp_path / "wren.json", opencompass(GRADES, layout)))
    assert (system.metric, system.ids, scores_of(system)) == ("accuracy", ["0", "1", "2", "3"], GRADES)
    assert [figure.value for figure in system.stated] == [0.75]


def test_opencompass_runs_of_one_item_are_its_samples(tmp_path):
    details = [
        {"example_abbr": f"quiz_{row}", "correct": runs} for row, runs in enumerate([[True, False], [False] * 2])
    ]
    path = put_json(tmp_path / "wren.json", {"accuracy (2 runs average)": 25.0, "details": details})
    assert [figure_of(read_system(path, metric=metric)) for metric in (None, "pass@2")] == [0.25, 0.5]


def put_opencompass_tree(folder, stated_average="37.50"):
    for model in ("heron", "wren"):
        for name, grades in {"lukaemon_mmlu_law": GRADES, "lukaemon_mmlu_art": [0, 0], "sums": [1, 0]}.items():
            put_json(folder / "results" / model / f"{name}.json", opencompass(grades))
            prompts = [[{"role": "HUMAN", "prompt": f"{name} {row} {name[::-1]}"}] for row in range(len(grades))]
            predictions = {str(row): {"origin_prompt": prompt, "prediction": "A"} for row, prompt in enumerate(prompts)}
            put_json(folder / "predictions" / model / f"{name}.json", predictions)
    summary = f"dataset,version,metric,mode,heron,wren\nmmlu,-,naive_average,gen,37.50,{stated_average}\n"
    put(folder / "summary" / "summary_20260101_000000.csv", summary)


def test_opencompass_tree_gives_each_model_on_each_task_with_subjects_averaged(tmp_path):
    put_opencompass_tree(tmp_path / "20260101_000000")
    warnings = []
    systems = load_systems([tmp_path], ReadOptions(), warnings)
    assert [(system.name, system.task, figure_of(system)) for system in systems] == [
        (model, task, score) for model in ("heron", "wren") for task, score in (("mmlu", 0.375), ("sums", 0.5))
    ]
    assert (warnings, systems[1].texts["0"]) == ([], "sums 0 smus")


def test_opencompass_summary_is_held_against_the_subjects(tmp_path):
    put_opencompass_tree(tmp_path, stated_average="50.00")
    with pytest.raises(InputError, match=r"states accuracy = 0\.5, but its items give 0\.375 by a macro average"):
        read_systems(tmp_path)


def test_opencompass_without_details_names_the_flag(tmp_path):
    put_opencompass_tree(tmp_path)
    with pytest.raises(InputError, match="--dump-eval-details"):
        read_system(put_json(tmp_path / "results" / "wren" / "sums.json", {"accuracy": 50.0}))


def test_swe_bench_counts_every_instance_of_the_data_set(tmp_path):
    report = swe_bench([1, 0]) | {"total_instances": 5, "error_ids": ["e-1"], "empty_patch_ids": ["p-1"]}
    path = put_json(tmp_path / "wren-1.5.run.json", report | {"incomplete_ids": ["i-1"]})
    system = read_system(path)
    assert (system.name, figure_of(system), sum(system.errored)) == ("wren-1.5.run", 1 / 5, 2)
    assert figure_of(read_system(path, errors="drop")) == 1 / 3


def test_swe_bench_leaderboard_files(tmp_path):
    results = {"no_generation": ["a-3"], "resolved": ["a-1"]}
    path = tmp_path / "wren" / "results" / "results.json"
    with pytest.raises(InputError, match="does not list the instances that were not resolved"):
        read_system(put_json(path, results))
    system = read_system(put_json(path, results | {"generated": ["a-1", "a-2"]}))
    assert (system.name, scores_of(system)) == ("wren", [1, 0, 0])


def test_swe_bench_instance_folders_serve_only_without_the_runs_report(tmp_path):
    model = tmp_path / "logs" / "run_evaluation" / "first" / "wren"
    for instance, resolved in {"a-1": True, "a-2": False}.items():
        put_json(model / instance / "report.json", {instance: {"patch_exists": True, "resolved": resolved}})
    put(model / "a-3" / "run_instance.log", "The image could not be built.")
    system = read_system(tmp_path)
    assert (system.name, scores_of(system), system.errored) == ("wren", [1, 0, 0], [False, False, True])
    assert "its score may be too high" in system.warnings[0]
    put_json(tmp_path / "wren.first.json", swe_bench(GRADES))
    assert scores_of(read_system(tmp_path)) == GRADES


def test_simple_evals_repeats_with_shuffled_options_are_samples_of_one_item(tmp_path):
    questions = [f"{text}\nA) {a}\nB) {b}" for a, b in (("oak", "elm"), ("elm", "oak")) for text in QUESTIONS[:2]]
    put_json(tmp_path / "gpqa_wren_1b_20260102_030405_allresults.json", simple_evals(GRADES, questions))
    put_json(tmp_path / "gpqa_wren_1b_20260102_030405.json", {"chars": 12.5, "score": 0.75})
    system = read_system(tmp_path)
    assert (system.name, system.setup.task, system.setup.date) == ("wren_1b", "gpqa", "2026-01-02")
    assert (system.ids, scores_of(system), system.expected) == (["0", "1", "0", "1"], GRADES, ["A"] * 4)


def test_simple_evals_keeps_a_question_that_the_benchmark_itself_repeats(tmp_path):
    path = put_json(tmp_path / "wren.json", simple_evals(GRADES, [QUESTIONS[0], *QUESTIONS[:3]]))
    assert read_system(path).ids == ["0", "1", "2", "3"]


def test_healthbench_has_ids_and_scores_in_its_metadata(tmp_path):
    metadata = [{"prompt_id": f"p{row}", "score": score} for row, score in enumerate([1, -0.5, 0.5, 1])]
    run = simple_evals(GRADES) | {"score": 0.5, "metadata": {"example_level_metadata": metadata}}
    system = read_system(put_json(tmp_path / "wren.json", run))
    assert (system.ids[1], scores_of(system)[1]) == ("p1", -0.5)


def test_promptfoo_has_a_system_for_each_provider_and_prompt(tmp_path):
    results = promptfoo_results(GRADES, 0, prompt="terse") + promptfoo_results([0] * 4, 1, prompt="Please: {{q}}")
    systems = read_systems(put(tmp_path / "out.jsonl", lines(results[::-1])))
    assert {system.name: scores_of(system) for system in systems} == {
        "lab:wren, terse": GRADES,
        "lab:wren, prompt 2": [0] * 4,
    }


def test_promptfoo_repeats_errors_and_scores(tmp_path):
    log = promptfoo(GRADES + [0] * 4)
    log["results"]["results"][-1] |= {"failureReason": 2, "score": 0}
    path = put_json(tmp_path / "out.json", log)
    system = read_system(path)
    assert (system.ids, system.errored) == (["0", "1", "2", "3"] * 2, [False] * 7 + [True])
    assert scores_of(read_system(path, metric="score"))[:2] == [1, 0.5]


def test_promptfoo_version_2_has_no_numbers_for_tests_and_prompts(tmp_path):
    results = [
        {key: value for key, value in result.items() if not key.endswith(("Idx", "Reason", "error"))}
        for result in promptfoo_results(GRADES)
    ]
    head = {"provider": "lab:wren", "label": "{{q}}", "metrics": {"testPassCount": 3, "testFailCount": 1}}
    summary = {"version": 2, "results": results, "table": {"head": {"prompts": [head]}}}
    system = read_system(put_json(tmp_path / "out.json", {"results": summary}))
    assert (system.ids, scores_of(system), system.stated[0].value) == (["0", "1", "2", "3"], GRADES, 0.75)


def test_bigcode_reproduces_each_pass_at_k_of_its_results(tmp_path):
    totals = {"humanevalfixtests-python": {"pass@1": 0.25, "pass@2": 0.5}}
    config = {"config": {"model": "acme/wren", "tasks": "humanevalfixtests-python", "n_samples": 2, "limit_start": 5}}
    results = put_json(tmp_path / "evaluation_results.json", totals | config)
    with pytest.raises(InputError, match="holds only totals"):
        read_system(results)
    put_json(tmp_path / "logs.json", bigcode([[1, 0], [0, 0]]))
    for metric, figure in (("pass@1", 0.25), ("pass@2", 0.5)):
        system = read_system(tmp_path, metric=metric)
        assert (system.name, system.ids) == ("acme/wren", ["5", "5", "6", "6"])
        assert figure_of(system) == system.stated[0].value == figure
