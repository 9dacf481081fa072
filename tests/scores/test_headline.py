"""The rule that a log's own figure is reproduced, and the options that ask for another figure."""

import itertools

import numpy as np
import pytest

import integrity
from integrity import InputError
from integrity.scores.headline import agrees, figure_of
from integrity.scores.system import System, statistics_of_scores
from tests.scores import logs
from tests.scores.logs import lm_eval_rows, put_lm_eval_results, put_lm_eval_samples, read_system


@pytest.mark.parametrize(
    ("ours", "stated", "is_same"),
    [
        (2 / 3, 0.667, True),
        (2 / 3, 66.67 / 100, True),
        (2 / 3, float(np.float32(2 / 3)), True),
        (200 / 3, 66.7, True),
        (2 / 3, 0.6668, False),
        (0.86, 0.9, False),
        (0.998, 1.0, False),
        (89.6, 90.0, False),
        (0.5 + 1 / 14_000, 0.5000123, False),
    ],
)
def test_a_stated_figure_may_be_rounded_but_no_more(ours, stated, is_same):
    assert agrees(ours, stated) == is_same


def put_run(folder, stated_mean, grades=logs.GRADES):
    put_lm_eval_samples(folder, lm_eval_rows(grades))
    return put_lm_eval_results(folder, stated_mean=stated_mean)


def test_one_wrong_log_stops_the_comparison_of_a_folder(tmp_path):
    put_run(tmp_path / "sound", 0.75)
    put_run(tmp_path / "changed", 0.25)
    with pytest.raises(InputError, match=r"changed.*states exact_match = 0\.25, but its items give 0\.75"):
        integrity.compare(tmp_path)


def test_an_excerpt_is_not_held_against_the_whole_runs_figure(tmp_path):
    (warning,) = read_system(put_run(tmp_path, 0.75, grades=[1, 0])).warnings
    assert "holds 2 samples of the 4 that it declares" in warning


def test_a_wrong_figure_is_only_a_warning_when_the_outputs_are_wanted(tmp_path):
    (warning,) = read_system(put_run(tmp_path, 0.25), unscored=True).warnings
    assert "but its items give 0.75" in warning


def test_a_helm_run_passes_through_the_same_rule(tmp_path):
    with pytest.raises(InputError, match=r"states exact_match = 0\.5, but its items give 0\.666667"):
        read_system(logs.put_helm_run(tmp_path, stated_mean=0.5))


def one_item(scores, reducer):
    return System("wren", "wren.json", "match", ["q"] * len(scores), statistics_of_scores(scores), reducer=reducer)


@pytest.mark.parametrize(("passing", "k"), list(itertools.product(range(6), (1, 2, 5))))
def test_pass_at_k_is_the_share_of_all_subsets_of_k_samples_that_pass(passing, k):
    scores = [1] * passing + [0] * (5 - passing)
    subsets = list(itertools.combinations(scores, k))
    assert figure_of(one_item(scores, f"pass@{k}")) == pytest.approx(np.mean([any(subset) for subset in subsets]))
    assert figure_of(one_item(scores, f"pass^{k}")) == pytest.approx(np.mean([all(subset) for subset in subsets]))


def test_evalplus_averages_over_tasks_and_gives_pass_at_k_of_either_metric(tmp_path):
    results = logs.evalplus_results([[(True, True), (True, False), (False, False)], [(True, False), (False, False)]])
    results["pass_at_k"] = {"base": {"pass@1": (2 / 3 + 1 / 2) / 2}, "plus": {"pass@1": 1 / 6}}
    path = logs.put_json(tmp_path / "wren_eval_results.json", results)
    assert figure_of(read_system(path, metric="pass@2")) == pytest.approx(1 / 3)
    assert figure_of(read_system(path, metric="base:pass@2")) == 1
    with pytest.raises(InputError, match="pass@3 needs 3 scored samples of each item, and wren has 2"):
        integrity.compare(path, metric="pass@3")
