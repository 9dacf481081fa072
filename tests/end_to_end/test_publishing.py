"""A model card's table claims only what is known, and lm-eval's samples are never more than the clean items."""

import json

import pytest

import integrity
from tests.registry.imitated_hub import hub  # noqa: F401
from tests.samples import ABSENT, ITEMS, LEAK, OTHER, filler, lines, put

STOP = [999_999_999]
FRESH = "Which alloy did the bell founders of the river towns prefer for chimes that had to carry across frozen water?"
LEAKED, ALSO_LEAKED, CLEAN, ALSO_CLEAN, UNCHECKED = (
    {"question": question, "answer": "51"} for question in (LEAK, OTHER, ABSENT, FRESH, "What is it?")
)


@pytest.fixture
def scanned(tmp_path):
    """Scans benchmarks, given as files, against a corpus that holds LEAK and OTHER."""

    def scan(files, *benchmarks, **options):
        for name, records in files.items():
            put(tmp_path / name, lines(records))
        put(tmp_path / "corpus" / "a.jsonl", lines([LEAK, f"{LEAK} {OTHER}", filler(30)]))
        paths = [tmp_path / name for name in benchmarks or files]
        return integrity.scan(paths, tmp_path / "corpus", output=tmp_path / "audit", **options)

    return scan


def samples(audit, **options):
    return json.loads(integrity.report(audit, format="lm-eval", **options))


def test_a_card_says_removed_only_of_a_copy_that_lost_them(scanned, tmp_path):
    audit = scanned({"fer|ry.jsonl": [LEAKED, CLEAN, UNCHECKED], "tiles.jsonl": [ALSO_LEAKED, ALSO_CLEAN]})
    foreseen = integrity.report(audit, format="card")
    assert "| Documents to remove |" in foreseen
    assert "| fer\\|ry | 3 | 1 (33.3%) | 0 | 1 | 2 |\n| tiles | 2 | 1 (50.0%) | 0 | 0 | 1 |" in foreseen
    assert "would remove 2 documents" in foreseen
    assert "Nothing is known of the 1 unchecked item" in foreseen
    assert "ferryman" not in foreseen

    copy = integrity.clean(audit, tmp_path / "copy", benchmark="tiles").path
    card = integrity.report(audit, format="card", cleaned=copy)
    assert "| Documents removed |" in card
    assert "| 1 | not cleaned |\n| tiles | 2 | 1 (50.0%) | 0 | 0 | 1 |" in card
    marked = integrity.report(audit, format="card", cleaned=integrity.clean(audit, tmp_path / "tags", tag=True).path)
    assert "| Documents marked |" in marked
    assert "removed nothing, and marked 2 documents" in marked

    with pytest.raises(integrity.InputError, match="another audit"):
        integrity.report(integrity.scan(ITEMS, copy), format="card", cleaned=copy)
    with pytest.raises(integrity.InputError, match="missing or damaged"):
        integrity.report(audit, format="card", cleaned=tmp_path / "corpus")


@pytest.mark.filterwarnings("ignore:the scan is incomplete")
def test_an_incomplete_scan_gives_lower_bounds_and_no_samples(scanned, tmp_path):
    put(tmp_path / "corpus" / "b.parquet", b"PAR1 cut short")
    audit = scanned({"quiz.jsonl": [LEAKED, CLEAN]})
    card = integrity.report(audit, format="card")
    assert "| quiz | 2 | at least 1 (50.0%) | at least 0 | 0 | at least 2 |" in card
    assert "The scan is incomplete" in card
    with pytest.raises(integrity.InputError, match="incomplete"):
        samples(audit)


def test_samples_are_the_positions_of_clean_items_whatever_their_ids(scanned, cli, tmp_path):
    records = [record | {"id": 9 - row} for row, record in enumerate([LEAKED, CLEAN, UNCHECKED, ALSO_CLEAN])]
    audit = scanned({"quiz.jsonl": records})
    outcome = cli("report", audit.path, "--format", "lm-eval")
    assert outcome.json == {"quiz": [1, 3]}
    assert "4 original samples" in outcome.err
    assert "--task quiz=TASK" in outcome.err
    cli("report", audit.path, "--format", "lm-eval", "--task", "mine", "-o", "samples.json")
    assert json.loads((tmp_path / "samples.json").read_text()) == {"mine": [1, 3]}
    named = samples(audit, task="quiz=gsm8k")
    assert named["gsm8k"] == named["gsm8k_cot"] == [1, 3]


@pytest.mark.parametrize("in_one_file", [False, True])
def test_each_subject_is_counted_from_0_and_an_empty_list_is_never_given(scanned, caplog, in_one_file):
    subjects = {"anatomy": [LEAKED, CLEAN], "astronomy": [ALSO_LEAKED], "virology": [ALSO_CLEAN, LEAKED]}
    files = {f"mmlu/test/{subject}_test.jsonl": records for subject, records in subjects.items()}
    if in_one_file:
        files = {"mmlu/test.jsonl": [record | {"subject": name} for name in subjects for record in subjects[name]]}
    given = samples(scanned(files, "mmlu"))
    assert [given[f"mmlu_{subject}"] for subject in subjects] == [[1], STOP, [0]]
    assert "mmlu" not in given
    assert "out of --tasks" in caplog.text
    assert "which lm-eval would score whole" in caplog.text


def test_a_task_that_keeps_one_category_counts_within_it(scanned):
    categories = zip([LEAKED, CLEAN, ALSO_CLEAN], ["law", "health", "law"], strict=True)
    given = samples(scanned({"mmlu_pro.jsonl": [record | {"category": name} for record, name in categories]}))
    assert (given["mmlu_pro_law"], given["mmlu_pro_health"], given["leaderboard_mmlu_pro"]) == ([1], [0], [1, 2])


def test_positions_run_through_the_shards_of_a_split(scanned):
    files = {"quiz/test-00000-of-00002.jsonl": [CLEAN, LEAKED], "quiz/test-00001-of-00002.jsonl": [LEAKED, ALSO_CLEAN]}
    assert samples(scanned(files, "quiz")) == {"quiz": [0, 3]}


def test_files_that_are_tasks_are_named_by_a_pattern(scanned):
    audit = scanned({"quiz/art.jsonl": [LEAKED, CLEAN], "quiz/law.jsonl": [ALSO_CLEAN]}, "quiz")
    with pytest.raises(integrity.InputError, match=r"--task 'quiz=quiz_\{subject\}'"):
        samples(audit)
    assert samples(audit, task="quiz_{subject}") == {"quiz_art": [1], "quiz_law": [0]}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"quiz/test.jsonl": [LEAKED, ALSO_LEAKED]}, "no clean item"),
        ({"gsm8k/train.jsonl": [CLEAN, LEAKED]}, "cannot be told"),
        ({"paws_de/test.jsonl": [CLEAN, LEAKED]}, "cannot be told"),
        (
            {"quiz/test-00000-of-00003.jsonl": [CLEAN], "quiz/test-00002-of-00003.jsonl": [ALSO_CLEAN]},
            "one whole split",
        ),
        ({"quiz/test-00001-of-00002.jsonl": [CLEAN, LEAKED]}, "one whole split"),
        ({"quiz/test.jsonl": [{"article": filler(60), "problems": [CLEAN, ALSO_CLEAN]}] * 2}, "several items"),
    ],
)
def test_positions_that_cannot_be_trusted_are_refused(scanned, tmp_path, files, message):
    audit = scanned(files, next(iter(files)).partition("/")[0])
    with pytest.raises(integrity.InputError, match=message):
        integrity.report(audit, tmp_path / "samples.json", format="lm-eval")
    assert not (tmp_path / "samples.json").exists()


def test_tasks_choose_among_the_benchmarks_of_a_suite(scanned):
    audit = scanned({"ferry.jsonl": [LEAKED], "tiles.jsonl": [ALSO_LEAKED, CLEAN]})
    assert samples(audit) == {"ferry": STOP, "tiles": [1]}
    assert samples(audit, task=["tiles=roofs"]) == {"roofs": [1]}
    for task, message in [("roofs", "BENCHMARK=TASK"), (["ferry=a", "tiles=a"], "Both"), ("tile=a", "no benchmark")]:
        with pytest.raises(integrity.InputError, match=message):
            samples(audit, task=task)


def test_a_benchmark_by_name_needs_no_warning(hub, tmp_path, caplog):  # noqa: F811
    shards = {"main/test-00000-of-00002.parquet": [LEAKED, CLEAN], "main/test-00001-of-00002.parquet": [ALSO_CLEAN]}
    hub.publish("openai/gsm8k", shards)
    audit = integrity.scan("gsm8k", put(tmp_path / "mix.jsonl", lines([LEAK])))
    caplog.clear()
    assert samples(audit)["gsm8k"] == [1, 2]
    assert not caplog.text
