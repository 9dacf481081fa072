"""From `release`, through a model that is tuned on the result, to `probe`."""

import json

import integrity
from tests.probe import tiny
from tests.release.made_up import configs, records_of, repository


def test_a_model_that_was_tuned_on_a_shuffled_release_is_seen(tmp_path, untuned, cli):
    # The authors sorted their options and their items, so that no order test would be valid on the input.
    records = [record | {"choices": sorted(record["choices"])} for record in tiny.quiz(80)]
    files = {"main/test.jsonl": sorted(records, key=tiny.written), "spare/test.jsonl": tiny.quiz(20, seed=1)}
    quiz = repository(tmp_path / "quiz", files, configs(["spare", "main"]))
    assert integrity.probe(quiz, untuned, subset="main", test="option-order").verdict == "not_applicable"

    assert cli("release", quiz, "-o", "out", "--shuffle", "--hold-back", "40%", "--seed", 2).code == 0
    published = records_of(tmp_path / "out" / "main" / "test.jsonl")
    model = tiny.save_model(tmp_path / "model", list(map(tiny.written, published)), epochs=50)
    flags = ["--subset", "main", "--held-out", "out-private", "--test", "option-order", "--test", "held-out", "--json"]
    seen, unseen = (json.loads(cli("probe", "out", "--model", each, *flags).out) for each in (model, untuned))

    assert (seen["verdict"], seen["unguarded"]) == ("seen", False)
    assert [(probe["test"], probe["verdict"]) for probe in seen["probes"]] == [
        ("option-order", "seen"),
        ("held-out", "seen"),
    ]
    assert seen["probes"][0]["guard"] == "recorded_shuffle"
    assert unseen["verdict"] == "no_evidence"
