"""`integrity probe` from end to end, on tiny real models."""

import json

import msgspec
import pytest

import integrity
from integrity.cli.main import run
from tests.probe import tiny


def saved(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def verdicts(result):
    return {probe.test: probe.verdict for probe in result.probes}


@pytest.fixture
def quiz(tmp_path):
    return saved(tmp_path / "quiz.jsonl", tiny.quiz(48))


def test_a_tuned_model_is_seen_by_each_test_that_its_leak_allows(quiz, tuned, untuned):
    result = integrity.probe(quiz, model=tuned, reference=untuned, held_out=tiny.quiz(48, seed=1))

    assert verdicts(result) == {
        "option-order": "seen",
        "item-order": "no_evidence",  # It saw each item on its own.
        "recitation": "seen",
        "held-out": "seen",
    }
    assert (result.verdict, result.unguarded) == ("seen", False)
    assert result.probes[0].format == 'with "Question:", lettered'
    assert min(probe.p_adjusted for probe in result.probes) == pytest.approx(
        4 * min(probe.p for probe in result.probes)
    )
    assert msgspec.json.decode(msgspec.json.encode(result), type=integrity.Probed) == result


def test_a_model_that_saw_the_file_in_order_is_seen_by_item_order(tmp_path, untuned):
    records = tiny.quiz(30, seed=2)
    pages = ["\n\n".join(map(tiny.written, records[first : first + 5])) for first in range(0, 30, 5)]
    model = tiny.save_model(tmp_path, pages, epochs=40)

    result = integrity.probe(records, model, test="item-order", reference=untuned)

    assert verdicts(result) == {"item-order": "seen"}
    assert result.probes[0].p == pytest.approx(3 / 4**6)  # three formats, and six shards that rank first of four


def test_other_items_show_no_evidence_and_what_could_have_been_found(tuned):
    result = integrity.probe(tiny.quiz(48, seed=3), tuned)

    assert (result.verdict, result.unguarded) == ("no_evidence", True)
    option_order, item_order, recitation, held_out = result.probes
    assert 0.2 < option_order.detectable < item_order.detectable <= 1
    assert f"knows the order in {option_order.detectable:.0%}" in option_order.detail
    assert (recitation.verdict, recitation.p) == ("not_applicable", None)
    assert "needs a control" in recitation.detail
    assert "--held-out" in held_out.detail


def test_the_terminal_shows_the_cost_the_verdict_and_the_recitations(quiz, tuned, capsys):
    assert run(["probe", quiz, "--model", tuned, "--limit", "20"]) == 0

    shown = capsys.readouterr()
    assert "Probing 20 items of 48" in shown.err
    assert "Cost: " in shown.err
    assert shown.out.startswith("seen: ")
    assert "Unguarded" in shown.out
    assert "decide nothing" in shown.out
    assert "clean" not in shown.out.replace(tuned, "")
    first_word = shown.out.split("«")[1].split()[0]
    assert shown.out.split("Item:")[1].split()[0] == first_word


def test_a_second_run_asks_the_model_nothing(quiz, tuned, capsys):
    results = []
    for _ in range(2):
        assert run(["probe", quiz, "--model", tuned, "--test", "option-order", "--json"]) == 0
        results.append(json.loads(capsys.readouterr().out))
    first, second = results

    assert first["calls_made"] == second["calls_reused"] > 0
    assert second["calls_made"] == 0
    assert first["probes"] == second["probes"]
    assert {"test", "n", "p", "p_adjusted", "verdict", "detail"} <= set(first["probes"][0])
    assert [item["id"] for item in first["items"]] == [record["id"] for record in tiny.quiz(48)]
    assert all(item["min_k"] <= -item["loss"] < 0 and item["min_k_plus_plus"] for item in first["items"])


def test_a_model_is_not_its_own_reference(quiz, tuned):
    with pytest.raises(integrity.InputError, match="is the model that is probed"):
        integrity.probe(quiz, tuned, reference=f"{tuned}/")


def test_auto_goes_on_unguarded_for_a_benchmark_without_a_date(quiz, tuned):
    result = integrity.probe(quiz, tuned, reference="auto", test="option-order", limit=20)

    assert (result.unguarded, result.references) == (True, ())
    assert "dates no small other model before quiz" in result.warnings[0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--test", "option_order"], "Did you mean 'option-order'?"),
        (["--limit", "0"], "--limit 0: give a number"),
        (["--held-out", "missing.jsonl"], "missing.jsonl"),
        (["--reference", " "], "give a model's name"),
    ],
)
def test_bad_input_is_refused_before_a_model_is_loaded(quiz, flags, message, capsys):
    assert run(["probe", quiz, "--model", "./no-such-folder", *flags]) == 2
    assert message in capsys.readouterr().err
