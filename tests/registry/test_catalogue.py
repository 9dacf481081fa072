"""The catalogue's data, its names, and its fields against benchmarks' real layouts."""

import re

import msgspec
import pytest

import integrity
from integrity.benchmark.fields import Fields, values_at
from integrity.benchmark.load import load
from integrity.registry.catalogue import entries
from integrity.registry.catalogue.fields import checked_fields
from tests.samples import DATA, needs_data

SOURCE = r"package:(lm-eval|inspect-evals)==[\d.]+ \S+"


def test_every_entry_has_its_facts_and_their_source():
    assert len(entries.entries()) >= 100
    for entry in entries.entries():
        assert re.fullmatch(r"[\w.-]+/[\w.-]+", entry.repository) and entry.split, entry.id
        assert re.fullmatch(SOURCE, entry.source), entry.id
        if entry.revision:
            assert re.fullmatch(r"[0-9a-f]{40}", entry.revision) and re.fullmatch(SOURCE, entry.revision_source)


def test_no_name_stands_for_two_benchmarks():
    for entry in entries.entries():
        for task in entries.tasks_of(entry):
            assert entries.find_task(task.name).entry is entry, task.name
    for group, members in msgspec.json.decode(entries.GROUPS_FILE.read_bytes()).items():
        assert entries.find_task(group) is None
        assert members and all(map(entries.find_task, members)), group


@pytest.mark.parametrize(
    ("name", "repository", "subsets", "split"),
    [
        ("GSM8K", "openai/gsm8k", ("main",), "test"),
        ("gsm8k_cot", "openai/gsm8k", ("main",), "test"),
        ("mmlu_anatomy", "cais/mmlu", ("anatomy",), "test"),
        ("mmlu_flan_cot_zeroshot_anatomy", "cais/mmlu", ("anatomy",), "validation"),
        ("mmlu-pro", "TIGER-Lab/MMLU-Pro", (), "test"),
        ("hellaswag", "Rowan/hellaswag", (), "validation"),
        ("arc_challenge", "allenai/ai2_arc", ("ARC-Challenge",), "test"),
        ("anli_r2", "facebook/anli", (), "test_r2"),
        ("minerva_math_num_theory", "EleutherAI/hendrycks_math", ("number_theory",), "test"),
        ("gpqa_diamond_zeroshot", "Idavidrein/gpqa", ("gpqa_diamond",), "train"),
        ("HumanEval+", "evalplus/humanevalplus", (), "test"),
    ],
)
def test_a_name_stands_for_what_lm_eval_scores(name, repository, subsets, split):
    task = entries.find_task(name)
    assert (task.entry.repository, task.subsets, task.split) == (repository, subsets, split)


def test_a_subject_that_does_not_exist_is_not_taken_for_the_whole():
    assert len(entries.find_task("mmlu").subsets) == 57
    assert entries.find_task("mmlu_anatomi") is None
    assert entries.nearest_names("mmlu_anatomi")[0] == "mmlu_anatomy"


def test_the_registry_lists_the_catalogue(cli):
    (entry,) = integrity.registry_entries("mmlu_anatomy")["catalogue"]
    assert (entry["id"], entry["repository"]) == ("mmlu", "cais/mmlu")
    assert re.search(r"mmlu +cais/mmlu +57 subsets +test", cli("registry", "mmlu_anatomy").out)
    assert len(cli("registry", "--json").json["catalogue"]) == len(entries.entries())


SAME_NAME = "aime24 anli belebele cnn_dailymail cruxeval drop hellaswag hle medmcqa mmlu_pro nq_open openbookqa piqa"
LAYOUTS = {name: name for name in [*SAME_NAME.split(), "siqa", "triviaqa"]} | {
    "bigcodebench_hf": "bigcodebench",
    "boolq_superglue": "boolq",
    "glue_mrpc": "mrpc",
    "glue_qnli": "qnli",
    "glue_qqp": "qqp",
    "gpqa": "gpqa_main",
    "lambada": "lambada_openai",
    "medqa_hf": "medqa",
    "musr_hf": "musr",
    "pubmedqa_github": "pubmedqa",
    "race": "race_h",
    "squad_hf": "squad_v2",
    "superglue_cb": "cb",
    "superglue_copa": "copa",
    "superglue_record": "record",
    "superglue_rte": "sglue_rte",
    "superglue_wic": "wic",
    "superglue_wsc": "wsc",
    "swe_bench": "swe_bench_verified",
    "winogrande_mc": "winogrande",
}


@needs_data
@pytest.mark.parametrize(("layout", "name"), LAYOUTS.items())
def test_the_fields_are_in_the_published_layout_and_agree_with_the_guess(layout, name):
    entry = entries.find_task(name).entry
    (file,) = load(next((DATA / "layouts" / layout).glob("benchmark*"))).files
    for path in filter(None, (entry.question, entry.answer, entry.context, *entry.choices)):
        assert any(value is not None for value in values_at(file.records, path)), path
    _, warnings = checked_fields(entry, [file], Fields())
    assert warnings == []
