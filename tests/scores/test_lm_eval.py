"""Reading the output of lm-evaluation-harness."""

import gzip

import pytest

from integrity import InputError
from integrity.scores.system import Setup
from tests.samples import lines, put
from tests.scores import logs
from tests.scores.logs import GRADES, lm_eval_rows, put_lm_eval_results, put_lm_eval_samples, read_system, scores_of


@pytest.mark.parametrize("given", ["samples", "results", "folder"])
def test_a_run_is_read_once_through_any_of_its_files(tmp_path, given):
    paths = {
        "samples": put_lm_eval_samples(tmp_path, lm_eval_rows()),
        "results": put_lm_eval_results(tmp_path),
        "folder": tmp_path,
    }
    system = read_system(paths[given], paths["results"])
    assert (system.name, system.metric) == ("acme/wren-1b", "exact_match")
    assert (system.ids, scores_of(system)) == (["0", "1", "2", "3"], GRADES)
    assert list(system.texts.values()) == logs.QUESTIONS
    assert system.hashes["2"] == "hash-of-item-2"
    assert (system.outputs, system.expected) == (logs.OUTPUTS, logs.RIGHT_ANSWERS)
    assert system.notes == system.warnings == []
    assert system.setup == Setup(
        task="quiz",
        model="acme/wren-1b",
        date="2025-03-04",
        seed=7,
        shots=2,
        shots_seed=11,
        prompt="Answer briefly.\nQ: {{question}}\nA:",
        decoding={"until": ["\n"], "temperature": 0.0},
    )


def test_flexible_extraction_is_preferred_and_another_filter_can_be_chosen(tmp_path):
    rows = lm_eval_rows([0, 0, 0, 1], "strict-match") + lm_eval_rows(GRADES, "flexible-extract")
    path = put_lm_eval_samples(tmp_path, rows)
    flexible, strict = read_system(path), read_system(path, filter="Strict Match")
    assert (flexible.metric, scores_of(flexible)) == ("exact_match,flexible-extract", GRADES)
    assert flexible.notes == ["took the filter flexible-extract; --filter chooses another (strict-match)"]
    assert (strict.metric, scores_of(strict), strict.notes) == ("exact_match,strict-match", [0, 0, 0, 1], [])
    with pytest.raises(InputError, match=r"has no filter 'loose'\. Choose among strict-match, flexible-extract"):
        read_system(path, filter="loose")


def test_older_rows_of_a_multiple_choice_task(tmp_path):
    system = read_system(put_lm_eval_samples(tmp_path, logs.older_lm_eval_rows()))
    assert (system.metric, scores_of(system)) == ("acc", GRADES)
    assert system.notes == ["took the metric acc; --metric chooses another (acc_norm)"]
    assert system.outputs[:2] == ["choice 0, counting from 0", "choice 1, counting from 0"]
    assert logs.QUESTIONS[0] in system.texts["0"]


def test_rows_without_items_or_with_only_a_filtered_response(tmp_path):
    rows = [{"doc_id": 0, "filtered_resps": "seven", "acc": 1}, {"doc_id": 1, "filtered_resps": [], "acc": 0}]
    system = read_system(put_lm_eval_samples(tmp_path, rows))
    assert (system.outputs, system.texts, system.hashes) == (["seven", ""], {}, {})


def test_without_a_results_file_the_name_is_the_folders_or_a_renamed_files(tmp_path):
    assert read_system(put_lm_eval_samples(tmp_path / "acme__wren", lm_eval_rows())).name == "acme__wren"
    assert read_system(put(tmp_path / "wren.jsonl.gz", gzip.compress(lines(lm_eval_rows())))).name == "wren"


def test_tasks_that_are_named_alike_are_pooled_if_the_run_lists_no_groups(tmp_path):
    tasks = ("quiz_ferry", "quiz_town")
    first = put_lm_eval_samples(tmp_path, lm_eval_rows(), task=tasks[0])
    put_lm_eval_samples(tmp_path, lm_eval_rows([0, 1]), task=tasks[1])
    put_lm_eval_results(tmp_path, tasks=tasks)
    system = read_system(tmp_path)
    assert system.ids[3:] == [f"{tasks[0]}/3", f"{tasks[1]}/0", f"{tasks[1]}/1"]
    assert list(system.texts) == list(system.hashes) == system.ids
    assert scores_of(system) == [*GRADES, 0, 1]
    assert (system.setup.task, system.records[-1]["task"]) == ("quiz", tasks[1])
    assert system.notes == ["pooled the items of 2 tasks"]
    assert "holds 2 samples of the 4 that it declares" in system.warnings[0]
    assert read_system(first).ids == ["0", "1", "2", "3"]


def test_two_runs_in_one_folder_are_two_systems(tmp_path):
    for time, grades in ((logs.TIME, GRADES), ("2025-04-05T06-07-08.901234", [0, 0, 0, 1])):
        put_lm_eval_samples(tmp_path, lm_eval_rows(grades), time=time)
        put_lm_eval_results(tmp_path, time=time, stated_mean=logs.mean(grades))
    systems = logs.read_systems(tmp_path)
    assert [(scores_of(system), system.warnings) for system in systems] == [(GRADES, []), ([0, 0, 0, 1], [])]
    assert systems[0].name != systems[1].name


def test_tasks_with_different_metrics_are_read_apart(tmp_path):
    put_lm_eval_samples(tmp_path, lm_eval_rows(), task="open")
    put_lm_eval_samples(tmp_path, logs.older_lm_eval_rows(), task="choice")
    systems = logs.read_systems(tmp_path)
    assert [(system.task, system.metric) for system in systems] == [("choice", "acc"), ("open", "exact_match")]
    remaining = read_system(tmp_path, metric="acc_norm")
    assert remaining.task == "choice"
    assert "left out" in remaining.warnings[0]
    assert "has no metric 'acc_norm'" in remaining.warnings[0]


def test_results_without_samples_are_refused_with_the_flag_that_logs_them(tmp_path):
    with pytest.raises(InputError, match="Run lm-eval with --log_samples"):
        read_system(put_lm_eval_results(tmp_path))


def test_a_stated_mean_that_is_not_the_items_is_refused(tmp_path):
    path = put_lm_eval_samples(tmp_path, lm_eval_rows())
    put_lm_eval_results(tmp_path, stated_mean=0.9)
    with pytest.raises(InputError, match=r"states exact_match = 0\.9, but its items give 0\.75"):
        read_system(path)


@pytest.mark.parametrize(
    ("overrides", "temperature"),
    [("temperature=0.7,stray", "0.7"), ({"temperature": 0.7}, 0.7)],
    ids=["text", "object"],
)
def test_the_setup_of_a_hosted_run_without_examples(tmp_path, overrides, temperature):
    put_lm_eval_samples(tmp_path, lm_eval_rows())
    put_lm_eval_results(
        tmp_path,
        config={"model": "openai-chat-completions", "gen_kwargs": overrides},
        task_config={"num_fewshot": 0, "doc_to_text": "<function doc_to_text at 0x7f00>"},
    )
    setup = read_system(tmp_path).setup
    assert (setup.hosted, setup.shots, setup.shots_seed, setup.prompt) == (True, 0, None, "")
    assert setup.decoding == {"until": ["\n"], "temperature": temperature}
