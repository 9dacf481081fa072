"""`scan --reworded` as it runs by default, with a tiny model. perf/reworded.py measures the real one."""

import json
import pickle
import shutil
import subprocess
import sys

import pytest

import integrity
from integrity.benchmark.item import Item
from integrity.errors import InputError
from integrity.models.embedding import Embedder
from integrity.similar.meaning.cosines import Cosines
from integrity.workflows.scan.reworded import by_meaning, forecast
from tests.samples import ABSENT, ITEMS, LEAK, OTHER, filler, lines, put, tables_of, verdicts
from tests.similar import tiny_model
from tests.similar.tiny_model import BODY, FUNCTION, GERMAN, REWORDED, REWRITTEN, RUSSIAN


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(tiny_model.build(tmp_path_factory.mktemp("model")))


@pytest.fixture
def scan(model, tmp_path):
    def run(items, documents, **options):
        corpus = put(tmp_path / "corpus.jsonl", lines(documents))
        options = {"embedding_model": model, "workers": 1} | options
        return integrity.scan(items, corpus, output=tmp_path / "audit", reworded=True, **options)

    return run


def reasons(audit):
    return {row["id"]: row["reason"] for row in audit.items.to_pylist() if row["verdict"] != "clean"}


def places(audit, item):
    return [match["row"] for match in audit.matches.to_pylist() if match["id"] == item]


@pytest.mark.parametrize(
    ("text", "item", "change"),
    [
        (REWORDED, "leak", "reworded"),
        (GERMAN, "leak", "translated into German"),
        (RUSSIAN, "absent", "translated into Russian"),
    ],
)
@pytest.mark.parametrize("separator", ["\n", " "])
def test_a_find_inside_a_long_page_is_suspect_and_says_what_was_done(scan, text, item, change, separator):
    page = separator.join([*(filler(20, seed) for seed in range(40)), text, filler(20), filler(20, 1)])
    audit = scan(ITEMS, [filler(50), page])
    (match,) = audit.matches.to_pylist()
    assert reasons(audit) == {item: f"it may be {change} there (similarity {match['score']:.2f})"}
    assert verdicts(audit)[item] == "suspect"
    found = page[match["start"] : match["end"]]
    assert found == text if separator == "\n" else found[:40] in text


def test_a_function_is_compared_with_its_body(scan):
    audit = scan([{"id": "plums", "prompt": FUNCTION, "canonical_solution": BODY}], [REWRITTEN, filler(50)])
    assert "it may be rewritten there" in reasons(audit)["plums"]


def test_a_later_turn_of_an_item_is_found_in_a_turn_of_a_chat(scan):
    turns = [filler(30), filler(30, 1), GERMAN, filler(30, 2)]
    chat = {
        "messages": [
            {"role": role, "content": turn} for role, turn in zip(["user", "assistant"] * 2, turns, strict=True)
        ]
    }
    assert "German" in reasons(scan([{"id": "chat", "turns": [ABSENT, LEAK]}], [chat]))["chat"]


def test_the_same_words_with_other_numbers_are_another_problem(scan):
    assert not reasons(scan(ITEMS, [REWORDED.replace("12", "40").replace("5", "9")]))


def test_a_passage_belongs_to_the_item_that_it_is_nearest_to(scan):
    sibling = {"id": "sibling", "question": ABSENT.replace("spider silk and lichen", "copper coins")}
    assert list(reasons(scan([*ITEMS, sibling], [RUSSIAN]))) == ["absent"]


def test_every_copy_is_recorded_also_beside_an_exact_one_and_can_be_cleaned(cli, scan, tmp_path):
    audit = scan(ITEMS, [GERMAN, filler(50), REWORDED, GERMAN, LEAK])
    assert verdicts(audit)["leak"] == "contaminated"
    assert sorted(places(audit, "leak")) == [0, 2, 3, 4]
    assert cli("clean", "audit", "-o", "cleaned", "--include-suspect").code == 0
    assert (tmp_path / "cleaned" / "corpus.jsonl").read_bytes() == lines([filler(50)])


def test_a_find_is_shown_reviewed_and_sliced_like_any_other(cli, scan, tmp_path):
    scan(ITEMS, [GERMAN])
    shown = cli("report", "audit", "--item", "leak").out
    assert LEAK in shown and GERMAN in shown
    scores = put(tmp_path / "scores.csv", "id,score\nleak,1\nother,0\nabsent,1\n")
    assert "1 suspect" in "".join(cli("compare", scores, "--audit", "audit")[1:])
    assert cli("review", "audit", "--item", "leak", "--overrule", "contaminated", "--reason", "translated").code == 0
    assert verdicts(scan(ITEMS, [GERMAN]))["leak"] == "contaminated"


def test_a_stopped_scan_resumes_with_the_pairs_that_are_left(model, tmp_path, monkeypatch):
    corpus = put(tmp_path / "corpus.jsonl", lines([GERMAN, RUSSIAN]))
    measure, measured = Cosines.of, []

    def stop_at_the_second(self, pairs):
        measured.extend(pair.passage for pair in pairs)
        if len(measured) == 2:
            raise KeyboardInterrupt
        return measure(self, pairs)

    monkeypatch.setattr(Cosines, "of", stop_at_the_second)
    monkeypatch.setattr(by_meaning, "_PAIRS_PER_STEP", 1)
    options = {"output": tmp_path / "audit", "reworded": True, "embedding_model": model}
    with pytest.raises(KeyboardInterrupt):
        integrity.scan(ITEMS, corpus, **options)
    monkeypatch.delattr(by_meaning.SearchByMeaning, "shortlister")  # The corpus is not read again.
    assert set(reasons(integrity.scan(ITEMS, corpus, **options))) == {"leak", "absent"}
    assert measured == [GERMAN, RUSSIAN, RUSSIAN]


def test_saved_work_holds_only_for_the_same_model(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    corpus = put(tmp_path / "corpus.jsonl", lines([RUSSIAN]))
    options = {"output": tmp_path / "audit", "reworded": True, "embedding_model": folder}
    assert reasons(integrity.scan(ITEMS, corpus, **options))
    tiny_model.write_tokenizer(folder, ["[UNK]", "ferryman"])
    assert not reasons(integrity.scan(ITEMS, corpus, **options))


def test_parts_and_workers_find_what_one_run_does(cli, bench, model, tmp_path):
    for number, text in enumerate([GERMAN, RUSSIAN, REWORDED]):
        put(tmp_path / "mix" / f"{number}.jsonl", lines([filler(40, number), text]))
    command = ["scan", bench, "mix", "--reworded", "--embedding-model", model]
    whole = cli(*command, "-o", "whole", "--workers", 2)
    assert "should take about" in whole.err and "was calibrated with" in whole.err
    for flags in (["--part", "1/2"], ["--part", "2/2"], ["--merge"]):
        assert cli(*command, "-o", "parts", *flags).code == 0
    assert tables_of("parts") == tables_of("whole")
    assert integrity.open_audit("parts").matches.num_rows == 3


@pytest.mark.parametrize(
    ("seconds_per_text", "ending"),
    [(0.01, "about 1 min."), (4, "about 5 min. If most items have many look-alikes there, it may take 60 min.")],
)
def test_the_forecast_gives_the_usual_time_before_the_worst(
    model, tmp_path, monkeypatch, caplog, seconds_per_text, ending
):
    monkeypatch.setattr(forecast, "seconds_per_text", lambda embedder, texts: seconds_per_text)
    items = [Item(str(number), filler(20, number)) for number in range(100)]
    with caplog.at_level("INFO", "integrity"):
        by_meaning.SearchByMeaning(model, items, tmp_path).log_forecast([], workers=1)
    assert caplog.messages[-1].endswith(f"should take {ending}")


def test_reports_do_not_deny_an_answer_that_was_not_looked_for(cli, scan, tmp_path):
    scan(ITEMS, [f"{REWORDED}\nAnswer: {ITEMS[0]['answer']}"])
    evidence = cli("report", tmp_path / "audit", "--item", "leak").out
    page = (tmp_path / "audit" / "report.html").read_text()
    assert "it may be reworded there" in evidence and "without its answer" not in evidence
    assert "partly there, or in other words" in page and "without its answer" not in page


def test_a_reworded_item_is_in_no_finer_slice(cli, scan, tmp_path):
    scan(ITEMS, [f"{REWORDED}\nAnswer: {ITEMS[0]['answer']}", OTHER])
    scores = put(tmp_path / "scores.csv", "id,correct\nleak,1\nother,1\nabsent,0\n")
    outcome = cli("compare", scores, "--audit", tmp_path / "audit", "--suspect", "contaminated")
    assert "Of the 2 contaminated items, the slice question only has 1." in outcome.out


def test_the_shortlister_can_be_sent_to_another_machine(model, tmp_path):
    search = by_meaning.SearchByMeaning(model, [Item("leak", LEAK)], tmp_path)
    shortlister = search.shortlister()
    assert list(pickle.loads(pickle.dumps(shortlister))([OTHER, GERMAN])) == list(shortlister([OTHER, GERMAN])) != []


@pytest.mark.parametrize("question", ["12 + 30 = ", "?", "Half a pair \ud83d of surrogates stands in this question."])
def test_odd_items_and_documents_are_no_trouble(scan, question):
    documents = ["", " \n ", "42", "x" * 5000, "Half a pair \ud83d of them stands in a question.", filler(20)]
    assert scan([{"id": "odd", "question": question}], documents).complete


def test_a_similarity_chooses_the_search_by_words(scan):
    audit = scan(ITEMS, [REWORDED, RUSSIAN], similarity=0.6)
    assert list(reasons(audit)) == ["leak"]
    assert audit.signature.count("@0.6|") == 1


def test_weights_that_are_missing_are_not_made_up(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    put(folder / "config.json", json.dumps(json.loads((folder / "config.json").read_text()) | {"num_hidden_layers": 1}))
    with pytest.raises(InputError, match="its files lack weights such as encoder"):
        Embedder(str(folder))


def test_a_model_that_states_no_pooling_is_not_mean_pooled_in_silence(model, tmp_path, caplog):
    Embedder(str(shutil.copytree(model, tmp_path / "model", ignore=shutil.ignore_patterns("1_Pooling"))))
    assert "the mean of its tokens is taken" in caplog.text


def test_a_scan_without_the_flag_imports_no_runtime(bench, tmp_path):
    corpus = put(tmp_path / "corpus.jsonl", lines([LEAK]))
    runtimes = {"torch", "transformers", "onnxruntime", "tokenizers", "integrity.models.embedding"}
    code = (
        f"import integrity, sys; integrity.scan({str(bench)!r}, {str(corpus)!r}); print({runtimes} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("step", ["to", "forward"])
def test_a_full_gpu_is_named_as_the_cause_in_loading_and_in_running(model, step, monkeypatch):
    def fail(*arguments, **keywords):
        raise RuntimeError("CUDA error: out of memory")

    monkeypatch.setattr(f"transformers.BertModel.{step}", fail)
    with pytest.raises(InputError, match="the GPU's memory is full"):
        Embedder(model).embed([LEAK])
