"""Reading the folder trees that HELM and lighteval write, with several models, tasks and subjects."""

import math

import pytest

import integrity
from integrity import InputError
from integrity.scores.headline import figure_of
from integrity.scores.load import load_systems
from integrity.scores.system import ReadOptions
from tests.samples import put
from tests.scores.logs import TIME, mean, put_json, put_lighteval_details, read_system, read_systems

SUBJECTS = {"law": [1, 1, 1, 0], "art": [0, 1]}  # The macro average is 0.625, and the micro average 2/3.


def put_run(suite, scenario, subject, values, *, model="wren", totals=None):
    """Write a HELM run. `values` has each instance's value for each metric."""
    name = f"{scenario}:subject={subject},model=acme_{model}"
    folder = suite / name

    def statistic(metric, value):
        return {"name": {"name": metric, "split": "test"}, "mean": value}

    instances = [
        {"instance_id": f"id{row}", "stats": list(map(statistic, values, cells))}
        for row, cells in enumerate(zip(*values.values(), strict=True))
    ]
    totals = {metric: mean(cells) for metric, cells in values.items()} | (totals or {})
    put_json(folder / "per_instance_stats.json", instances)
    put_json(folder / "stats.json", list(map(statistic, totals, totals.values())))
    put_json(folder / "run_spec.json", {"name": name, "adapter_spec": {"model": model}, "groups": [scenario]})
    return folder


def test_helm_output_folder_gives_each_model_on_each_scenario(tmp_path):
    suite = tmp_path / "runs" / "v1"
    for model in ("heron", "wren"):
        for subject, grades in SUBJECTS.items():
            put_run(suite, "mmlu", subject, {"exact_match": grades}, model=model)
        put_run(suite, "wmt_14", "de-en", {"exact_match": [0, 0], "f1_score": [1, 1], "bleu_4": [0.5, 0]}, model=model)
    (tmp_path / "runs" / "latest").symlink_to("v1")
    put_json(suite / "runs.json", [{"run_path": "v1", "score": 1}])
    put(tmp_path / "scenarios" / "mmlu" / "test.csv", "id,value\n1,4\n")
    warnings = []
    systems = load_systems([tmp_path], ReadOptions(), warnings)
    assert sorted((system.task, system.name, system.metric, figure_of(system)) for system in systems) == [
        (task, model, metric, score)
        for task, metric, score in (("mmlu", "exact_match", 0.625), ("wmt_14", "bleu_4", 0.25))
        for model in ("heron", "wren")
    ]
    assert warnings == []


def test_helm_ranks_legalbench_by_quasi_exact_match(tmp_path):
    run = put_run(tmp_path, "legalbench", "leases", {"exact_match": [0, 0], "quasi_exact_match": [1, 0]})
    assert figure_of(read_system(run)) == 0.5


def test_helm_main_metric_without_items_is_not_replaced_silently(tmp_path):
    run = put_run(tmp_path, "lex_glue", "leases", {"exact_match": [1, 0]}, totals={"classification_macro_f1": 0.3})
    with pytest.raises(InputError, match="ranks this scenario by classification_macro_f1"):
        read_system(run)
    assert figure_of(read_system(run, metric="exact_match")) == 0.5


def test_helm_bits_per_byte_is_a_ratio_of_sums_and_lower_is_better(tmp_path):
    bits = 40 / 25 / math.log(2)
    run = put_run(
        tmp_path, "the_pile", "web", {"logprob": [-10, -30], "num_bytes": [5, 20]}, totals={"bits_per_byte": bits}
    )
    system = read_system(run)
    assert (system.metric, system.lower_is_better, figure_of(system)) == ("bits_per_byte", True, pytest.approx(bits))


def put_lighteval_tree(root, model, *, suite="", average=0.625, higher_is_better=True):
    tasks = {f"{suite}mmlu:{subject}|5": grades for subject, grades in SUBJECTS.items()}
    for task, grades in tasks.items():
        rows = [
            {"doc": {"id": str(row), "query": f"{task} {row}"}, "metric": {"em": em}} for row, em in enumerate(grades)
        ]
        put_lighteval_details(root / "details" / model / TIME, rows, task)
    config = {"metrics": [{"metric_name": "em", "higher_is_better": higher_is_better}]}
    totals = {task: {"em": mean(grades)} for task, grades in tasks.items()}
    results = {
        "config_general": {"model_name": model},
        "results": totals | {f"{suite}mmlu:_average|5": {"em": average}, "all": {"em": average}},
        "config_tasks": dict.fromkeys(tasks, config),
    }
    return put_json(root / "results" / model / f"results_{TIME}.json", results)


@pytest.mark.parametrize("given", [".", "results", "details"])
@pytest.mark.parametrize("suite", ["", "leaderboard|"])
def test_lighteval_tree_gives_each_model_with_its_subjects_averaged(tmp_path, monkeypatch, given, suite):
    for model in ("acme/heron", "acme/wren"):
        put_lighteval_tree(tmp_path, model, suite=suite)
    monkeypatch.chdir(tmp_path)
    analysis = integrity.compare(given)
    assert [(score.system, score.n, score.score) for score in analysis.scores] == [
        (model, 6, pytest.approx(0.625)) for model in ("acme/heron", "acme/wren")
    ]
    assert not [warning for warning in analysis.warnings if "left out" in warning]


def test_lighteval_average_and_direction_are_the_logs(tmp_path):
    assert read_system(put_lighteval_tree(tmp_path, "wren", higher_is_better=False)).lower_is_better
    with pytest.raises(InputError, match=r"states em = 0\.7, but its items give 0\.625"):
        read_systems(put_lighteval_tree(tmp_path, "wren", average=0.7))


def test_lighteval_details_alone_are_named_after_the_models_folders(tmp_path):
    put_lighteval_tree(tmp_path, "acme/wren").unlink()
    assert read_system(tmp_path).name == "acme/wren"


def test_lighteval_perplexity_is_a_ratio_of_sums(tmp_path):
    rows = [
        {"doc": {"id": str(words)}, "metric": {"word_perplexity": {"logprobs": logprob, "weights": words}}}
        for logprob, words in ((-10.0, 5), (-30.0, 20))
    ]
    system = read_system(put_lighteval_details(tmp_path, rows))
    assert (system.lower_is_better, figure_of(system)) == (True, pytest.approx(math.exp(40 / 25)))
