"""Benchmarks that are given by name, fetched by huggingface_hub from an imitation of the Hub."""

import shutil
import sys
from pathlib import Path

import pytest
from huggingface_hub import constants, hf_hub_download

import integrity
from integrity.benchmark.fields import Fields
from integrity.benchmark.selection import Wanted
from integrity.errors import InputError
from integrity.registry.catalogue import entries
from integrity.workflows.benchmark_source import load_benchmark
from tests.registry.imitated_hub import TOKEN, card, hub  # noqa: F401
from tests.samples import ABSENT, LEAK, OTHER, flagged, lines, put

pytestmark = pytest.mark.usefixtures("hub")

TEST_ROWS = [{"question": LEAK, "answer": "51"}, {"question": ABSENT, "answer": "the goldcrest"}]
TRAIN_ROWS = [{"question": OTHER, "answer": "36"}]
GSM8K = {
    "README.md": card({name: {"train": f"{name}/train-*", "test": f"{name}/test-*"} for name in ("main", "socratic")}),
    "main/test-00000-of-00001.parquet": TEST_ROWS,
    "main/train-00000-of-00001.parquet": TRAIN_ROWS,
    "socratic/test-00000-of-00001.parquet": TRAIN_ROWS,
    "socratic/train-00000-of-00001.parquet": TRAIN_ROWS,
}
CARD_WITHOUT_SPLITS = "---\nconfigs:\n- config_name: default\n  data_files: input.jsonl\n---\n"
UNPINNED, ITS_REPOSITORY = "sciq", "allenai/sciq"


@pytest.fixture
def server(request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    put(tmp_path / "corpus.jsonl", lines([LEAK, OTHER]))
    return request.getfixturevalue("hub")


def loaded(name, **wanted):
    return load_benchmark(name, Fields(), Wanted(**wanted)).benchmark


def questions(name, **wanted):
    return [item.question for item in loaded(name, **wanted).items]


def test_a_scan_by_name_reads_the_scored_split_and_records_the_commit(server, cli):
    commit = server.publish("openai/gsm8k", GSM8K)
    server.publish("openai/gsm8k", {"test.jsonl": TRAIN_ROWS})  # The branch has moved on from the catalogue's commit.
    (entry,) = cli("scan", "gsm8k", "corpus.jsonl", "-o", "audit", "--json").json["benchmarks"]
    assert (entry["name"], entry["items"], entry["contaminated"], entry["split"]) == ("gsm8k", 2, 1, "test")
    assert entry["origin"] == {"benchmark": "gsm8k", "task": "gsm8k", "repository": "openai/gsm8k", "revision": commit}
    assert not server.requests_to("train-") and not server.requests_to("socratic")


@pytest.mark.parametrize(("tables", "shown"), [(1, "b0: openai/gsm8k at revision {}"), (9, "b8@{:.8}")])
def test_the_summary_gives_the_commit(server, cli, tmp_path, tables, shown):
    commit = server.publish("openai/gsm8k", GSM8K)
    suite = tmp_path / "suite.toml"
    suite.write_text("".join(f'[benchmarks.b{number}]\npath = "gsm8k"\n' for number in range(tables)))
    assert shown.format(commit) in cli("scan", "--suite", suite, "corpus.jsonl").out


def test_the_users_split_and_subset_win(server):
    server.publish("openai/gsm8k", GSM8K)
    assert questions("gsm8k", split="train") == questions("gsm8k", subset="socratic") == [OTHER]
    with pytest.raises(InputError, match=r"validation.*train"):
        loaded("gsm8k", split="validation")


def test_subjects_are_one_benchmark_and_each_has_its_name(server):
    subjects = entries.find_task("mmlu").subsets
    files = {
        f"{subject}/test.jsonl": [{"question": f"{LEAK} {subject}?", "choices": ["51", "17", "36", "9"], "answer": 0}]
        for subject in subjects
    }
    server.publish("cais/mmlu", files | {"README.md": card({name: {"test": f"{name}/test.*"} for name in subjects})})
    assert questions("mmlu_anatomy") == [f"{LEAK} anatomy?"]
    assert [item.id for item in loaded("mmlu").items] == [f"{subject}/0" for subject in subjects]


def test_a_subset_or_split_that_the_hub_lacks_is_refused(server):
    server.publish("cais/mmlu", {"README.md": card({"anatomy": {"dev": "dev.jsonl"}}), "dev.jsonl": TEST_ROWS})
    with pytest.raises(InputError, match="has no subset 'abstract_algebra', which the catalogue names"):
        loaded("mmlu")
    with pytest.raises(InputError, match="has no split 'test', which the catalogue names"):
        loaded("mmlu_anatomy")


@pytest.mark.parametrize("description", [{}, {"README.md": CARD_WITHOUT_SPLITS}])
def test_a_file_without_a_split_is_train_whatever_its_split_column_says(server, description):
    rows = [{"prompt": LEAK, "split": "train"}, {"prompt": OTHER, "split": "test"}]
    server.publish("google/IFEval", {"input.jsonl": rows} | description)
    assert questions("ifeval") == [LEAK, OTHER]


def test_a_loading_script_is_never_fetched_and_its_conversion_is_read(server):
    server.publish(ITS_REPOSITORY, {"sciq.py": "raise SystemExit", "test.jsonl": TRAIN_ROWS})
    with pytest.raises(InputError, match="loading script"):
        loaded(UNPINNED)
    commit = server.publish(ITS_REPOSITORY, {"default/test/0000.parquet": TEST_ROWS}, "refs/convert/parquet")
    assert questions(UNPINNED) == questions(f"{UNPINNED}@{commit}") == [LEAK, ABSENT]
    assert not server.requests_to("sciq.py")


def test_a_conversion_of_part_of_a_split_is_refused(server):
    server.publish(ITS_REPOSITORY, {"default/partial-test/0000.parquet": TEST_ROWS})
    with pytest.raises(InputError, match="only the start"):
        loaded(UNPINNED)


def test_without_a_pin_the_first_commit_stays_until_another_is_asked_for(server):
    first = server.publish(ITS_REPOSITORY, {"test.jsonl": TEST_ROWS})
    assert loaded(UNPINNED).origin.revision == first
    second = server.publish(ITS_REPOSITORY, {"test.jsonl": TRAIN_ROWS})
    server.requests.clear()
    assert loaded(UNPINNED).origin.revision == first
    assert server.requests == []
    assert loaded(f"{UNPINNED}@main").origin.revision == loaded(UNPINNED).origin.revision == second
    assert questions(f"{UNPINNED}@{first}") == [LEAK, ABSENT]
    with pytest.raises(InputError, match="no branch, tag or commit 'v9'"):
        loaded(f"{UNPINNED}@v9")


def test_a_pinned_commit_that_is_gone_is_warned_of(server):
    server.publish("openai/gsm8k", GSM8K, commit="c" * 40)
    assert f"{'c' * 40} was taken in its place" in loaded("gsm8k").warnings[0]


def test_a_suite_pins_a_revision_and_ignores_files_in_the_working_folder(server, tmp_path):
    first = server.publish(ITS_REPOSITORY, {"test.jsonl": TEST_ROWS})
    server.publish(ITS_REPOSITORY, {"test.jsonl": TRAIN_ROWS})
    put(tmp_path / UNPINNED / "test.jsonl", lines(TRAIN_ROWS))
    suite = put(tmp_path / "suite.toml", f'corpora = ["corpus.jsonl"]\n[benchmarks.{UNPINNED}]\nrevision = "{first}"\n')
    assert integrity.scan(suite=suite).items["verdict"].to_pylist() == ["contaminated", "clean"]


def test_a_local_path_wins_and_a_mistyped_one_fetches_nothing(server, tmp_path):
    put(tmp_path / "gsm8k" / "test.jsonl", lines(TRAIN_ROWS))
    assert questions("gsm8k") == [OTHER]
    for path in ("./mmlu", "mmlu.jsonl", tmp_path / "mmlu"):
        with pytest.raises(InputError, match="no such file"):
            loaded(path)
    with pytest.raises(InputError, match="no such file"):
        integrity.scan(Path("mmlu"), "corpus.jsonl")
    assert server.requests == []


@pytest.mark.parametrize(
    ("name", "message"),
    [("gsm9k", "Did you mean gsm8k"), ("openai/gsm8k", "give the name gsm8k"), ("zzzz", "integrity registry TEXT")],
)
def test_an_unknown_name_gets_the_nearest(server, cli, name, message):
    outcome = cli("scan", name, "corpus.jsonl")
    assert outcome.code == 2 and message in " ".join(outcome.err.split())
    assert server.requests == []


def test_a_list_of_names_is_no_list_of_questions_and_a_group_is_its_members(server):
    server.publish("openai/gsm8k", GSM8K)
    configurations = {name: {"test": f"{name}.jsonl"} for name in ("ARC-Easy", "ARC-Challenge")}
    files = {"ARC-Easy.jsonl": TEST_ROWS, "ARC-Challenge.jsonl": TRAIN_ROWS}
    server.publish("allenai/ai2_arc", files | {"README.md": card(configurations)})
    audit = integrity.scan(["gsm8k", "ai2_arc"], "corpus.jsonl")
    assert audit.items["benchmark"].to_pylist() == ["gsm8k", "gsm8k", "arc_challenge", "arc_easy", "arc_easy"]
    with pytest.raises(InputError, match="Did you mean mmlu"):
        integrity.scan(["gsm8k", "mmlo"], "corpus.jsonl")


def test_offline_the_cache_serves_what_it_has_and_names_what_it_lacks(server, monkeypatch):
    server.publish("openai/gsm8k", GSM8K)
    loaded("gsm8k")
    server.requests.clear()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert loaded("gsm8k").warnings == ()
    for name, split in (("gsm8k", "train"), ("mmlu", None)):
        with pytest.raises(InputError, match=r"HF_HUB_OFFLINE is set.*Run this once with a connection"):
            loaded(name, split=split)
    assert server.requests == []


def test_offline_another_programs_copy_is_used_unless_it_lacks_shards(server, monkeypatch):
    shards = {f"data/test-0000{number}-of-00002.parquet": [row] for number, row in enumerate(TEST_ROWS)}
    files = shards | {"README.md": card({"default": {"test": "data/test-*"}})}
    server.publish(ITS_REPOSITORY, files)
    paths = [hf_hub_download(ITS_REPOSITORY, file, repo_type="dataset") for file in files]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    benchmark = loaded(UNPINNED)
    assert len(benchmark.items) == 2 and "may lack some files" in benchmark.warnings[0]
    shutil.move(paths[0], "elsewhere")
    with pytest.raises(InputError, match="only 1 of its 2 shards"):
        loaded(UNPINNED)


def test_a_hub_that_fails_or_lacks_the_repository_is_named(server):
    with pytest.raises(InputError, match="private or gone"):
        loaded(UNPINNED)
    server.faults = [400]
    with pytest.raises(InputError, match="answered with the status 400"):
        loaded(UNPINNED)


def test_a_gated_set_says_how_to_get_in(server, monkeypatch):
    server.publish("openai/gsm8k", GSM8K)
    server.gated.add("openai/gsm8k")
    with pytest.raises(InputError, match=r"is gated. Accept its terms at .*/datasets/openai/gsm8k.*HF_TOKEN"):
        loaded("gsm8k")
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert questions("gsm8k") == [LEAK, ABSENT]


def test_the_missing_extra_is_named(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(InputError, match=r"gsm8k.*\.\[hub\]"):
        loaded("gsm8k")


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        ([{"problem": LEAK}, {"problem": ABSENT}], "lacks the catalogue's field 'text'"),
        ([{"question": LEAK, "text": "ferries"}, {"question": ABSENT, "text": "birds"}], "both are searched"),
        ([{"question": OTHER[::-1], "text": LEAK}, {"question": ABSENT, "text": LEAK[::-1]}], "both are searched"),
    ],
    ids=["the field is gone", "the catalogue is wrong", "the guess is wrong"],
)
def test_a_wrong_field_hides_no_leak(server, rows, warning):
    server.publish("cimec/lambada", {"test.jsonl": rows})
    audit = integrity.scan("lambada_standard", "corpus.jsonl")
    assert flagged(audit) == {"0"}
    assert warning in " ".join(audit.warnings)


def test_perturb_takes_a_name(server, tmp_path):
    rows = [row | {"choices": [row["answer"], "17", "the wren", "9"]} for row in TEST_ROWS]
    server.publish(ITS_REPOSITORY, {"test.jsonl": rows, "train.jsonl": TRAIN_ROWS})
    assert integrity.perturb(UNPINNED, tmp_path / "twins.jsonl").twins == 2
