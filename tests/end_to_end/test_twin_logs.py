"""Twins on their way through lm-eval: the tasks that `perturb` writes, and the logs in `compare` and `check`."""

import json
import re
import tomllib

import pytest
import yaml

import integrity
from tests.samples import lines, put
from tests.walkthrough import ROOT

TIME = "2026-01-02T03-04-05.678"
LATER = "2026-01-03T03-04-05.678"
WORDS = ["amber", "birch", "cedar", "dune", "elm", "fern", "gorse", "heath"]


def quiz(prefix="", ids=True):
    """Make 48 items. Every sixth gets no twin, so that the twins' rows are not their originals'."""
    return [
        ({"id": number + 1} if ids else {})
        | {
            "question": f"{prefix}{WORDS[number % 8]}{number} {prefix}path{number} {prefix}gate{number}?",
            "choices": ["north", "south", "east", "west" if number % 6 else "none of the above"],
            "answer": "ABC"[number % 3],
        }
        for number in range(48)
    ]


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def put_run(folder, model, docs_by_task, is_right, *, shows_choices=True, shots=0, time=TIME):
    """Write what lm-eval would. Without `shows_choices`, each choice is scored by itself, as in its task for ARC."""
    means = {}
    for task, docs in docs_by_task.items():
        rows = []
        for number, doc in enumerate(docs):
            prompt = f"Question: an example for {task}\nAnswer: east\n\n" * shots + f"Question: {doc['question']}\n"
            prompt += "\n".join(doc["choices"]) * shows_choices
            requests = {f"gen_args_{n}": {"arg_0": prompt, "arg_1": text} for n, text in enumerate(doc["choices"])}
            score = float(is_right(task, int(re.search(r"\d+", doc["question"])[0])))
            rows.append({"doc_id": number, "doc": doc, "arguments": requests, "metrics": ["acc"], "acc": score})
        put(folder / model / f"samples_{task}_{time}.jsonl", lines(rows))
        means[task] = {"acc,none": sum(row["acc"] for row in rows) / len(rows)}
    configs = {task: {"num_fewshot": shots} for task in means}
    put(
        folder / model / f"results_{time}.json",
        json.dumps({"results": means, "configs": configs, "group_subtasks": {}, "model_name": model}),
    )


def put_both_runs(folder, docs_by_task, **options):
    """The parrot knows every original. On twins it is, like the honest model, right on the even items."""
    put_run(folder, "parrot", docs_by_task, lambda task, number: "twins" not in task or number % 2 == 0, **options)
    put_run(folder, "honest", docs_by_task, lambda _, number: number % 2 == 0, **options)


def written_tasks(tmp_path, name, records, **options):
    """Perturb a benchmark, and return each task's settings and rows."""
    result = integrity.perturb(put(tmp_path / f"{name}.jsonl", lines(records)), tmp_path / f"{name}-t.jsonl", **options)
    configs = [yaml.safe_load(path.read_text()) for path in sorted(result.task_folder.glob("*.yaml"))]
    return {
        config["task"]: (config, rows_of(tmp_path / config["dataset_kwargs"]["data_files"]["test"]))
        for config in configs
    }


def docs_of(tmp_path, name, records):
    return {task: rows for task, (_, rows) in written_tasks(tmp_path, name, records).items()}


def assert_finds_the_parrot(drop):
    """Of the 40 twins, 24 are of odd items. A wrong pairing would give the honest model a drop, too."""
    assert (drop.system, drop.reference, drop.n, drop.verdict) == ("parrot", "honest", 40, "advantage")
    assert (drop.drop, drop.excess) == pytest.approx((0.6, 0.6))
    assert drop.ci_high - drop.ci_low == pytest.approx(0.317, abs=0.02)


# The tasks


def test_both_tasks_have_one_prompt_that_shows_the_choices(tmp_path):
    (of_originals, originals), (of_twins, twins) = written_tasks(tmp_path, "quiz", quiz()).values()
    assert {key for key in of_twins if of_twins[key] != of_originals[key]} == {"task", "dataset_kwargs"}
    assert (of_twins["task"], of_twins["output_type"]) == ("quiz_twins", "multiple_choice")
    assert "in choices" in of_twins["doc_to_text"]
    assert (len(originals), len(twins)) == (48, 40)
    for twin in twins:
        original = originals[int(twin["original_id"]) - 1]
        assert twin["target"] != original["target"]
        assert twin["choices"][twin["target"]] == original["choices"][original["target"]]


@pytest.mark.parametrize(
    ("answer", "target", "filter_name"),
    [("She has 2 + 3.\n#### 1,005", "1,005", "last-number"), ("the pens", "the pens", "first-line")],
)
def test_a_free_answer_is_scored_by_its_result(tmp_path, answer, target, filter_name):
    records = [{"question": "Emily has 2 pens and gets 3. What has she?", "answer": answer}]
    config, (twin,) = written_tasks(tmp_path, "pens", records)["pens_twins"]
    assert (twin["target"], config["filter_list"][0]["name"]) == (target, filter_name)
    assert "Emily" not in twin["question"]


def test_items_without_a_short_answer_get_twins_and_no_task(tmp_path):
    records = [{"question": "Emily has 2 pens. Tell of her day.", "answer": "It was long, and then it rained. " * 9}]
    result = integrity.perturb(records, tmp_path / "twins.jsonl")
    assert (result.twins, result.task_folder, result.command) == (1, None, "")
    assert "no lm-eval task" in result.warnings[-1]


@pytest.mark.parametrize(
    ("choice", "output", "warns"), [("=1+1", "t.csv", True), ("-1.5", "t.csv", False), ("=1+1", "t.jsonl", False)]
)
def test_cells_that_a_spreadsheet_would_compute_are_kept_and_warned_of(cli, tmp_path, choice, output, warns):
    put(tmp_path / "quiz.csv", f"question,A,B,C,answer\nWhich is a sum?,{choice},two,three,A\n")
    assert (
        "a spreadsheet would take 1 cell" in " ".join(cli("perturb", "quiz.csv", "-o", output).err.split())
    ) is warns
    assert re.search(rf'[,"]{re.escape(choice)}[,"]', (tmp_path / output).read_text())


# compare


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("kept", [("original_id", "id"), ("id",), ()])
def test_logs_of_the_twins_own_file_are_paired_through_the_table(tmp_path, ids, kept):
    result = integrity.perturb(quiz(ids=ids), tmp_path / "twins.jsonl")
    twins = [
        {key: value for key, value in twin.items() if key in (*kept, "question", "choices")}
        for twin in rows_of(result.path)
    ]
    put_both_runs(tmp_path / "plain", {"quiz": quiz(ids=ids)})
    put_both_runs(tmp_path / "other", {"quiz_twins": twins})
    (drop,) = integrity.compare(
        tmp_path / "plain" / "parrot",
        reference=tmp_path / "plain" / "honest",
        twins=[tmp_path / "other" / "parrot", tmp_path / "other" / "honest"],
        originals=result.originals,
    ).twins
    assert_finds_the_parrot(drop)


@pytest.mark.parametrize("names_twins", [True, False])
def test_one_run_may_hold_several_benchmarks_and_their_twins(tmp_path, names_twins):
    put_both_runs(tmp_path / "logs", docs_of(tmp_path, "quiz", quiz()) | docs_of(tmp_path, "exam", quiz("old")))
    analysis = integrity.compare(tmp_path / "logs", reference="honest", twins=[tmp_path / "logs"] * names_twins)
    assert len(analysis.tasks) == len(analysis.twins) == 2
    for drop in analysis.twins:
        assert_finds_the_parrot(drop)


def test_twins_are_never_averaged_with_their_originals(tmp_path):
    put_both_runs(tmp_path / "logs", docs_of(tmp_path, "quiz", quiz()))
    analysis = integrity.compare(tmp_path / "logs", reference="honest", average="macro")
    assert [(score.n, score.score) for score in analysis.scores] == [(48, 1)]


def test_twins_may_be_a_later_run_in_the_same_folder(tmp_path):
    for time, (task, docs) in zip((TIME, LATER), docs_of(tmp_path, "quiz", quiz()).items(), strict=True):
        put_both_runs(tmp_path / "logs", {task: docs}, time=time)
    (drop,) = integrity.compare(tmp_path / "logs", reference="honest").twins
    assert_finds_the_parrot(drop)


def test_if_lower_is_better_a_rise_on_twins_is_the_drop(tmp_path):
    docs = docs_of(tmp_path, "quiz", quiz())
    put_run(tmp_path / "logs", "parrot", docs, lambda task, number: "twins" in task and number % 2)
    put_run(tmp_path / "logs", "honest", docs, lambda _, number: number % 2)
    (drop,) = integrity.compare(tmp_path / "logs", reference="honest", lower_is_better=True).twins
    assert_finds_the_parrot(drop)


@pytest.mark.parametrize("shots", [0, 2])
def test_twins_with_their_originals_prompts_are_refused(tmp_path, shots):
    put_both_runs(tmp_path / "logs", docs_of(tmp_path, "quiz", quiz()), shows_choices=False, shots=shots)
    with pytest.raises(integrity.InputError, match="40 of its 40 twins were sent the same prompt"):
        integrity.compare(tmp_path / "logs", twins=tmp_path / "logs")
    unasked = integrity.compare(tmp_path / "logs")
    assert unasked.twins == ()
    assert any("no control" in warning for warning in unasked.warnings)


def test_a_few_twins_with_their_originals_prompts_are_left_out(tmp_path):
    docs = docs_of(tmp_path, "quiz", quiz())
    docs["quiz_twins"][0]["choices"] = docs["quiz_originals"][1]["choices"]
    put_both_runs(tmp_path / "logs", docs)
    assert integrity.compare(tmp_path / "logs", reference="honest").twins[0].n == 39


# check


def drafted(tmp_path, **options):
    """Draft a manifest for a run of four tasks, one of them twins, and state the models' training data as closed."""
    docs = docs_of(tmp_path, "quiz", quiz()) | {"quiz_hard": quiz("hard"), "exam": quiz("old")}
    put_both_runs(tmp_path / "logs", docs, **options)
    path = tmp_path / "experiment.toml"
    integrity.check(path, init=tmp_path / "logs")
    return put(path, path.read_text().replace("# training_data", "training_data"))


def contamination_of(path):
    (check,) = [check for check in integrity.check(path).checks if check.id == "contamination"]
    return [(finding.status, finding.detail) for finding in check.findings if "quiz_twins" in finding.detail]


def test_a_run_of_four_tasks_is_four_data_sets(tmp_path):
    path = drafted(tmp_path)
    manifest = tomllib.loads(path.read_text())
    assert sorted(manifest["datasets"]) == ["exam", "quiz_hard", "quiz_originals", "quiz_twins"]
    assert manifest["datasets"]["quiz_twins"] == {"control_for": "quiz_originals"}
    assert "quiz_twins" not in manifest["claims"]["main"]["datasets"]
    assert len(manifest["runs"]) == 8
    expected = ("pass", "parrot on quiz_originals: its data is closed, and quiz_twins are 40 perturbed twins")
    assert expected in contamination_of(path)


def test_the_prompts_of_two_data_sets_are_not_two_attempts(tmp_path):
    path = tmp_path / "experiment.toml"
    integrity.check(path, init=ROOT / "examples" / "paper" / "recorded-logs")
    assert len(tomllib.loads(path.read_text())["prompts"]) == 2
    (check,) = [check for check in integrity.check(path).checks if check.id == "baseline-fairness"]
    assert any("1 for EleutherAI/pythia-70m and 1 for distilbert" in finding.detail for finding in check.findings)


@pytest.mark.parametrize("claim_rests_on_twins", [False, True])
def test_check_does_not_count_twins_with_their_originals_prompts_as_unseen(tmp_path, claim_rests_on_twins):
    path = drafted(tmp_path, shows_choices=False)
    if claim_rests_on_twins:
        put(path, re.sub(r"(?m)^datasets = .*|^control_for.*", "", path.read_text()))
    findings = contamination_of(path)
    assert [status for status, detail in findings if "40 of the 40 items" in detail] == ["fail", "fail"]
    assert not any("perturbed twins" in detail for _, detail in findings)
