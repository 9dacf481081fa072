"""What limits a score is said in the caption and the sentences, which travel without the terminal's warnings."""

import pytest

import integrity
from tests.samples import put
from tests.scores import logs

LIMITED = "was limited to a part of the benchmark."
INCOMPLETE = "is incomplete, so the scores may not be those of the whole benchmark."


def assert_disclosed(words, *scores, **options):
    analysis = integrity.compare(*scores, format="md", **options)
    assert words in analysis.table
    assert words in " ".join(analysis.sentences)


@pytest.mark.parametrize(("rows", "config", "words"), [(4, {"limit": 4}, LIMITED), (3, {}, INCOMPLETE)])
@pytest.mark.parametrize("tasks", [("quiz",), ("quiz_law", "quiz_logic")])
def test_a_partial_run_of_lm_eval(tmp_path, rows, config, words, tasks):
    for task in tasks:
        logs.put_lm_eval_samples(tmp_path, logs.lm_eval_rows()[:rows], task=task)
    logs.put_lm_eval_results(tmp_path, tasks=tasks, config=config)
    assert_disclosed(f"of acme/wren-1b {words}", tmp_path, average="micro" if len(tasks) > 1 else None)


@pytest.mark.parametrize("config", [{"limit": 4}, {"limit": [10, 14]}, {"sample_id": [1, 2, 3, 4]}])
def test_a_limited_run_of_inspect(tmp_path, config):
    log = logs.inspect_log()
    log["eval"] |= {"config": config, "dataset": {"samples": 40}}
    assert_disclosed(LIMITED, logs.put_json(tmp_path / "wren.json", log))


def test_a_limit_that_was_not_reached_is_no_caveat(tmp_path):
    log = logs.inspect_log()
    log["eval"] |= {"config": {"limit": 100}, "dataset": {"samples": 4}}
    assert integrity.compare(logs.put_json(tmp_path / "wren.json", log)).caveats == ()


def test_a_cancelled_run_of_inspect(tmp_path):
    assert_disclosed(INCOMPLETE, logs.put_json(tmp_path / "wren.json", logs.inspect_log() | {"status": "cancelled"}))


def test_a_limited_run_of_lighteval(tmp_path):
    logs.put_lighteval_details(tmp_path, logs.lighteval_rows())
    logs.put_json(tmp_path / f"results_{logs.TIME}.json", {"config_general": {"max_samples": 4}, "results": {}})
    assert_disclosed(LIMITED, tmp_path)


def test_errored_samples_of_a_system_and_of_a_reference(tmp_path):
    sound = put(tmp_path / "wren.csv", "id,score\n1,1\n2,0\n3,1\n")
    errored = put(tmp_path / "heron.csv", "id,score,error\n1,1,\n2,,timeout\n3,1,\n")
    assert_disclosed("Samples that ended in an error count as wrong (1 of heron).", sound, errored)
    assert_disclosed("The reference systems ended in an error on 1 sample,", sound, reference=errored)


@pytest.mark.parametrize(("items", "is_too_few"), [(4, True), (40, False)])
def test_no_detectable_difference_above_100_points_is_named(cli, tmp_path, items, is_too_few):
    rows = "".join(f"{item},{item % 2},{1 - item % 2}\n" for item in range(items))
    printed = " ".join(cli("compare", put(tmp_path / "both.csv", f"id,a,b\n{rows}")).out.split())
    assert ("(too few items)" in printed) == is_too_few
    assert ("no difference is detectable" in printed) == is_too_few
    assert ("can detect" in printed) != is_too_few
