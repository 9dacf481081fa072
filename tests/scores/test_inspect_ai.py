"""Reading Inspect's logs."""

import math

import pytest

from integrity import InputError
from integrity.scores.system import Setup
from tests.scores import logs
from tests.scores.logs import GRADES, inspect_log, put_inspect_archive, put_json, read_system, scores_of, zipfile

WRITERS = {
    "json": lambda folder, log: put_json(folder / "run.json", log),
    "zstd archive": lambda folder, log: put_inspect_archive(folder / "run.eval", log),
    "deflate archive": lambda folder, log: put_inspect_archive(
        folder / "run.eval", log, compression=zipfile.ZIP_DEFLATED
    ),
}


@pytest.fixture(params=WRITERS)
def read_log(request, tmp_path):
    """Write a log in each of Inspect's formats, and read it back."""
    return lambda log, **options: read_system(WRITERS[request.param](tmp_path, log), **options)


def test_scores_texts_and_setup(read_log):
    system = read_log(inspect_log())
    assert (system.name, system.metric) == ("openai/wren", "match")
    assert (system.ids, scores_of(system)) == (["1", "2", "3", "4"], GRADES)
    assert list(system.texts.values()) == logs.QUESTIONS
    assert (system.outputs, system.expected) == (logs.OUTPUTS, logs.RIGHT_ANSWERS)
    assert system.records[0] == {"topic": "town"}
    assert system.notes == system.warnings == []
    assert system.setup == Setup(
        task="quiz",
        model="wren-2025-01-15",
        hosted=True,
        date="2025-03-04",
        seed=7,
        prompt="Answer briefly: {prompt}",
        decoding={"temperature": 0.2},
    )


def test_a_local_model_keeps_its_name(read_log):
    setup = read_log(inspect_log(model="hf/wren")).setup
    assert (setup.model, setup.hosted) == ("hf/wren", False)


def test_each_epoch_is_a_row_of_its_item(read_log):
    log = inspect_log([1])
    log["samples"].append(logs.inspect_sample(0, logs.QUIZ[0], grade=0, epoch=2))
    log["results"]["scores"][0]["metrics"]["accuracy"]["value"] = 0.5
    system = read_log(log)
    assert (system.ids, scores_of(system)) == (["1", "1"], [1, 0])


def test_the_first_scorer_is_taken_and_one_with_several_values_is_named_by_key(read_log):
    log = inspect_log()
    for sample in log["samples"][1:]:
        sample["scores"]["rubric"] = {"value": {"style": "P", "remark": "rather terse"}}
    assert read_log(log).notes == ["took the metric match; --metric chooses another (rubric.style)"]
    unscored, *partial = scores_of(read_log(log, metric="rubric.style"))
    assert math.isnan(unscored)
    assert partial == [0.5, 0.5, 0.5]


def test_a_conversation_is_known_by_the_users_last_message(read_log):
    log = inspect_log([1])
    log["samples"][0]["choices"] = ["a drawknife", "a trowel"]
    log["samples"][0]["input"] = [
        {"role": "user", "content": "What floats on the mill pond?"},
        {"role": "assistant", "content": "A duck."},
        {"role": "user", "content": logs.QUESTIONS[0]},
    ]
    system = read_log(log)
    assert system.texts == {"1": logs.QUESTIONS[0]}
    assert system.records[0]["choices"] == ["a drawknife", "a trowel"]


def test_an_output_without_a_completion_is_read_from_its_message(read_log):
    log = inspect_log([1, 1, 1])
    as_text, as_blocks, failed = log["samples"]
    del as_text["output"]["completion"], as_blocks["output"]["completion"], failed["output"]
    blocks = [{"type": "reasoning", "reasoning": "Count them."}, {"type": "text", "text": "seven"}]
    as_blocks["output"]["choices"][0]["message"]["content"] = blocks
    assert read_log(log).outputs == ["a drawknife", "seven", ""]


@pytest.mark.parametrize("aggregate", ["accuracy", "mean"])
def test_a_stated_mean_that_is_not_the_items_is_refused(read_log, aggregate):
    log = inspect_log()
    log["results"]["scores"][0]["metrics"] = {aggregate: {"value": 0.9}}
    with pytest.raises(InputError, match=r"states match = 0\.9, but its items give 0\.75"):
        read_log(log)


def test_a_cancelled_run_gets_warnings(read_log):
    log = inspect_log()
    log["status"] = "cancelled"
    log["results"]["total_samples"] = 1200
    status, excerpt = read_log(log).warnings
    assert "the run's status is 'cancelled'" in status
    assert "holds 4 samples of the 1,200 that it declares" in excerpt


def test_an_archive_that_was_never_finished_is_read_with_a_warning(tmp_path):
    system = read_system(put_inspect_archive(tmp_path / "run.eval", inspect_log(), finished=False))
    assert scores_of(system) == GRADES
    assert "the run's status is 'started'" in system.warnings[0]


def test_a_log_without_samples_or_without_scores_is_refused(read_log):
    with pytest.raises(InputError, match="without --no-log-samples"):
        read_log(inspect_log() | {"samples": []})
    unscored = inspect_log([1])
    unscored["samples"][0]["scores"] = None
    with pytest.raises(InputError, match="holds no per-item scores, so there is nothing to compare"):
        read_log(unscored)


def test_an_archive_that_is_cut_short_or_missing_is_refused(tmp_path):
    path = put_inspect_archive(tmp_path / "run.eval", inspect_log())
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="is not a whole Inspect log"):
        read_system(path)
    with pytest.raises(InputError, match="no such file"):
        read_system(tmp_path / "other.eval")
