"""Reading EvalPlus's results."""

import pytest

from integrity import InputError
from tests.scores.logs import evalplus_results, older_evalplus_results, put_json, read_system, scores_of

in_both_layouts = pytest.mark.parametrize("make_results", [evalplus_results, older_evalplus_results])


@in_both_layouts
def test_plus_needs_both_the_base_and_the_added_tests_to_pass(tmp_path, make_results):
    path = put_json(tmp_path / "wren_eval_results.json", make_results())
    plus, base = read_system(path), read_system(path, metric="base")
    assert plus.ids == ["TownEval/0", "TownEval/0", "TownEval/1", "TownEval/2"]
    assert (plus.metric, scores_of(plus), plus.setup.task) == ("plus", [1, 0, 0, 1], "towneval+")
    assert (base.metric, scores_of(base), base.setup.task) == ("base", [1, 1, 0, 1], "towneval")
    assert plus.notes == ["took the metric plus; --metric chooses another (base)"]


@in_both_layouts
def test_a_run_of_the_base_tests_alone_has_no_plus(tmp_path, make_results):
    path = put_json(tmp_path / "wren_eval_results.json", make_results(base_only=True))
    assert (read_system(path).metric, scores_of(read_system(path))) == ("base", [1, 1, 0, 1])
    with pytest.raises(InputError, match="has no metric 'plus'"):
        read_system(path, metric="plus")


def test_only_the_present_layout_has_the_solutions(tmp_path):
    present = read_system(put_json(tmp_path / "a_eval_results.json", evalplus_results()))
    older = read_system(put_json(tmp_path / "b_eval_results.json", older_evalplus_results()))
    assert present.outputs[2] == "def solve():\n    return False"
    assert older.outputs == []
    assert (present.setup.date, older.setup.date) == ("2025-03-04", "2024-01-02")


@pytest.mark.parametrize(
    "path", ["wren_eval_results.json", "wren-samples.eval_results.json", "wren/samples_eval_results.json"]
)
def test_the_system_is_named_after_the_file_or_else_its_folder(tmp_path, path):
    assert read_system(put_json(tmp_path / path, evalplus_results())).name == "wren"


def test_a_stated_pass_rate_that_is_not_the_samples_is_refused(tmp_path):
    results = evalplus_results([[(True, True)], [(True, False)]])
    results["pass_at_k"] = {"base": {"pass@1": 1.0}, "plus": {"pass@1": 0.9}}
    path = put_json(tmp_path / "wren_eval_results.json", results)
    assert read_system(path, metric="base").warnings == []
    with pytest.raises(InputError, match=r"states plus = 0\.9, but its items give 0\.5"):
        read_system(path)


def test_results_without_tasks_are_refused(tmp_path):
    with pytest.raises(InputError, match="holds no per-item scores"):
        read_system(put_json(tmp_path / "wren_eval_results.json", evalplus_results([])))
