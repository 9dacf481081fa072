"""The packaged registry, users' additions to it, and the verdicts that follow from their dates."""

import csv
import datetime
import json

import pytest

import integrity
from integrity import dates
from integrity.registry.entries import ALLOWED_VALUES, DATE_FIELDS, KINDS
from integrity.registry.lookup import publication_of
from integrity.registry.store import PACKAGED_FOLDER, Registry
from integrity.registry.verdict import verdict_of
from tests.samples import DATA, ITEMS, LEAK, lines, needs_data, put

REGISTRY = Registry()
SOURCE_FIELDS = {"release_date": "release_source", "training_cutoff": "cutoff_source"}


@pytest.mark.parametrize("kind", KINDS)
def test_every_row_is_valid_and_every_name_resolves_to_it(kind):
    names = getattr(REGISTRY, kind)
    with (PACKAGED_FOLDER / f"{kind}.csv").open(encoding="utf-8") as file:
        assert len(list(csv.DictReader(file))) == len(names.entries)
    for entry in names.entries.values():
        for name in (entry.id, *entry.aliases):
            resolve = names.task if kind == "benchmarks" else names.served
            assert resolve(name) == resolve(name.upper()) == entry
        for field in DATE_FIELDS:
            if value := getattr(entry, field, ""):
                assert str(dates.parse(value)) == value
                assert getattr(entry, SOURCE_FIELDS[field] if kind == "models" else "source"), entry.id
        assert all(getattr(entry, field, allowed[0]) in allowed for field, allowed in ALLOWED_VALUES.items())
        assert all(REGISTRY.corpora.exact(name) for name in getattr(entry, "corpora", ()))
        assert all(REGISTRY.models.exact(name) for name in getattr(entry, "known_targets", ()))


def test_no_cutoff_is_after_its_release():
    for model in REGISTRY.models.entries.values():
        if model.training_cutoff:
            assert dates.parse(model.training_cutoff).first <= dates.parse(model.release_date).last, model.id


def test_material_public_since_is_the_oldest_date_in_a_benchmarks_lineage():
    for benchmark in REGISTRY.benchmarks.entries.values():
        oldest = publication_of(benchmark, REGISTRY).period
        assert oldest.first == dates.parse(benchmark.material_public_since).first, benchmark.id


def test_no_moving_alias_is_also_a_models_name():
    assert [alias for alias in REGISTRY.moving_aliases.entries if REGISTRY.models.served(alias)] == []


@pytest.mark.parametrize(
    ("public", "cutoff", "release", "verdict"),
    [
        ("2024-05", "2024-06", "2024-09", "before_cutoff"),
        ("2024-05", "2024-06", None, "before_cutoff"),
        ("2024-06-15", "2024-06", "2024-09", "uncertain"),
        ("2024-07", "2024-06", "2024-09", "before_release"),
        ("2024-07", None, "2024-09", "before_release"),
        ("2024-07", "2024-06", None, "uncertain"),
        ("2024", None, "2024-09-01", "uncertain"),
        ("2024-09-01", None, "2024-09-01", "uncertain"),
        ("2024-09-02", None, "2024-09-01", "after_release"),
        (None, "2024-06", "2024-09", "uncertain"),
    ],
)
def test_a_date_is_an_interval(public, cutoff, release, verdict):
    assert verdict_of(*(date and dates.parse(date) for date in (public, cutoff, release))) == verdict


def test_verdicts_come_with_dates_and_sources(cli):
    outcome = cli("cutoff", "GSM8K", "--model", "gpt2", "gpt-4-0314", "-m", "meta-llama/Llama-2-7b-hf", "--json")
    results = outcome.json["results"]
    assert {result["model"]: result["verdict"] for result in results} == {
        "gpt2": "after_release",
        "gpt-4-0314": "before_release",
        "llama-2-7b": "before_cutoff",
    }
    for result in results:
        for date in ("benchmark", "cutoff", "release"):
            assert result[f"{date}_date"] and result[f"{date}_source"]
    assert "closed" in cli("cutoff", "gsm8k", "mmlu", "-m", "gpt2").out


def test_a_model_among_the_benchmarks_is_taken_as_a_model():
    results = integrity.cutoff(["gsm8k", "gpt-4-0314"], "gpt2")
    assert [(result.benchmark, result.model) for result in results] == [("gsm8k", "gpt2"), ("gsm8k", "gpt-4-0314")]


@pytest.mark.parametrize(
    ("benchmark", "model", "verdicts"),
    [
        ("MATH-500", "openai/GPT-4-0314", ["before_cutoff"]),
        ("mmlu_anatomy", "hf/Llama-2-7b-hf", ["before_cutoff"]),
        ("HumanEval+", "gpt-4-0314", ["before_cutoff"]),
        ("gsm8k", "gpt-4o", ["before_cutoff"] * 3),
        ("gsm8k", "chatgpt-4o-latest", ["uncertain"]),
        ("livecodebench", "gpt-4o-2024-05-13", ["uncertain"]),
        ("hellaswag", "gpt2", ["uncertain"]),  # made from wikiHow, which is older
    ],
)
def test_derived_rolling_and_moving_names(benchmark, model, verdicts):
    assert [result.verdict for result in integrity.cutoff(benchmark, model)] == verdicts


@pytest.mark.parametrize(
    ("benchmark", "model", "hint"),
    [
        ("gsm8k", "gpt-4-0315", "gpt-4-0314"),
        ("gsm9k", "gpt2", "gsm8k"),
        ("arc_agi", "gpt2", "arc-agi-2"),
        ("math_arena", "gpt2", "math"),
        ("gsm8k", "someone/gpt2", "gpt2"),
    ],
)
def test_an_unknown_name_gets_suggestions(cli, benchmark, model, hint):
    outcome = cli("cutoff", benchmark, "--model", model)
    assert outcome.code == 2
    assert hint in outcome.err.split("Did you mean")[1]


@pytest.fixture
def user_file(tmp_path):
    """A registry file as a Windows editor may save it. It adds two entries, and overrides one."""
    text = """
        [models.mine]
        release_date = 2021-01-05
        aliases = ["lab/Mine"]
        [models.GPT2]
        release_date = "March 2030"
        [benchmarks.quiz]
        first_public = 2025
        derived_from = "gsm8k"
    """
    return put(tmp_path / "mine.toml", text.replace("\n", "\r\n").encode("utf-16"))


def test_a_users_file_adds_and_overrides_entries(user_file):
    results = integrity.cutoff("quiz", ["lab/mine", "gpt2"], registry=user_file)
    assert [(result.verdict, result.benchmark_date, result.release_source) for result in results] == [
        ("after_release", "2021-10", str(user_file)),
        ("before_release", "2021-10", str(user_file)),
    ]


def test_dates_given_as_flags_need_no_entry(cli):
    outcome = cli("cutoff", "new", "-m", "newer", "--published", "2024-03", "--cutoff", "2024-04", "--json")
    assert outcome.json["results"][0]["verdict"] == "before_cutoff"


def test_the_command_and_the_function_search_alike(cli, user_file):
    (model,) = integrity.registry_entries("LAB/mi", registry=user_file)["models"]
    (printed,) = cli("registry", "LAB/mi", "--registry", user_file, "--json").json["models"]
    assert model["id"] == "mine"
    assert printed == json.loads(json.dumps(model))
    assert "2021-01-05" in cli("registry", "LAB/mi", "--registry", user_file).out
    assert "No entry's name holds 'LAB/mi'" in cli("registry", "LAB/mi").out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[models.a]\nrelease = 2024", "Did you mean 'release_date'"),
        ('[models.a]\nrelease_date = "03/04/2024"', "day first or month first"),
        ("[models.a-1.5]\nrelease_date = 2024", "quotation marks"),
        ("[model.a]", "Did you mean 'models'"),
        ("format_version = 2", "format_version is 2"),
        ('format_version = "1"', "without quotes"),
        ("[models.a]\nrelease_date = 2024-06", "line 2"),
    ],
)
def test_a_wrong_registry_file_is_named(tmp_path, text, message):
    with pytest.raises(integrity.InputError, match=f"mine.toml.*{message}"):
        integrity.cutoff("gsm8k", "gpt2", registry=put(tmp_path / "mine.toml", text))


def test_importing_models_dev_keeps_what_is_known(cli, tmp_path):
    models = {"new-1.5": {"release_date": "2026-01-02", "knowledge": "2026-06"}, "gpt2": {"release_date": "2030-01-01"}}
    put(tmp_path / "api.json", json.dumps({"lab": {"models": models}}))
    put(tmp_path / "mine.toml", "# mine")
    for added in (["new-1.5"], []):
        assert cli("registry", "--import", "api.json", "-o", "mine.toml", "--json").json["added"] == added
    new, old = integrity.cutoff("gsm8k", ["new-1.5", "gpt2"], registry="mine.toml")
    assert (new.verdict, new.cutoff_date, old.verdict) == ("before_release", None, "after_release")
    assert (tmp_path / "mine.toml").read_text().startswith("# mine\n")


def test_importing_a_folder_of_toml_files_appends_in_the_files_encoding(tmp_path, user_file):
    put(tmp_path / "lab" / "provider.toml", 'name = "Lab"')
    put(tmp_path / "lab" / "models" / "lab-2.toml", 'release_date = "2026-01-02"\nopen_weights = true')
    assert integrity.registry_entries(import_=tmp_path / "lab", output=user_file)["added"] == ["lab-2"]
    (model,) = integrity.registry_entries("lab-2", registry=user_file)["models"]
    assert (model["release_date"], model["weights"]) == ("2026-01-02", "open")


@pytest.mark.parametrize(("maker", "release"), [("anthropic", "2026-02-02"), ("another-shop", "2026-01-01")])
def test_an_import_takes_the_makers_dates_or_else_the_earliest(tmp_path, user_file, maker, release):
    listings = {
        "shop": ("claude-wren", "2026-03-03"),
        "router": ("acme/claude-wren", "2026-01-01"),
        maker: ("claude-wren", "2026-02-02"),
    }
    api = {provider: {"models": {name: {"release_date": day}}} for provider, (name, day) in listings.items()}
    integrity.registry_entries(import_=put(tmp_path / "api.json", json.dumps(api)), output=user_file)
    models = integrity.registry_entries("claude-wren", registry=user_file)["models"]
    assert {model["release_date"] for model in models} == {release}


def test_a_dead_link_does_not_stop_an_import(tmp_path, user_file):
    model = put(tmp_path / "lab" / "models" / "lab-2.toml", 'release_date = "2026-01-02"')
    model.with_name("lab-1.toml").symlink_to("gone.toml")
    assert integrity.registry_entries(import_=tmp_path / "lab", output=user_file)["added"] == ["lab-2"]


def test_a_scan_of_an_unknown_model_advises_what_works(cli, tmp_path):
    scan = (
        "scan",
        put(tmp_path / "gsm8k" / "test.jsonl", lines(ITEMS)),
        put(tmp_path / "a.txt", LEAK),
        "-m",
        "wren-1.5",
    )
    with pytest.raises(integrity.InputError) as refusal:
        integrity.scan(scan[1], scan[2], model="wren-1.5")
    assert "--released" not in str(refusal.value)
    table, _, field = str(refusal.value).partition("--registry file: ")[2].partition(" and below it ")
    put(tmp_path / "mine.toml", f"{table}\n{field.rstrip('.').replace('YYYY-MM-DD', '2019-01-01')}\n")
    (cutoff,) = cli(*scan, "--registry", "mine.toml", "--json").json["cutoffs"]
    assert cutoff["verdict"] == "after_release"


def test_an_import_needs_an_output():
    with pytest.raises(integrity.InputError, match="go together"):
        integrity.registry_entries(import_="api.json")


@needs_data
@pytest.mark.parametrize("name", ["", "api.reconstructed.json", "models/openai/gpt-5.toml"])
def test_real_models_dev_files_are_understood(cli, name):
    outcome = cli("registry", "--import", DATA / "registry" / "models.dev" / name, "-o", "mine.toml", "--json")
    assert outcome.json["added"] or "already known" in outcome.err


def test_a_scan_records_the_verdict_and_looks_for_known_canaries(cli, tmp_path):
    corpus = put(tmp_path / "a.txt", f"{LEAK} {REGISTRY.benchmarks.exact('gpqa').canary}")
    result = cli("scan", put(tmp_path / "gsm8k" / "test.jsonl", lines(ITEMS)), corpus, "--model", "gpt2", "--json").json
    assert [cutoff["verdict"] for cutoff in result["cutoffs"]] == ["after_release"]
    assert [canary["source"] for canary in result["canaries"] if canary["documents"]] == ["gpqa, gpqa-diamond"]
    assert cli("scan", "gsm8k", corpus, "--model", "gpt-9").code == 2


def test_dated_items_give_slices(tmp_path):
    days = ["25/08/2021", "01/02/2022", datetime.date(2023, 3, 15)]
    items = [item | {"Date": day} for item, day in zip(ITEMS, days, strict=True)]
    items.append({"id": "new", "question": "When?"})
    (result,) = integrity.cutoff(items, "gpt-4-0314", output=tmp_path / "slices.csv")
    assert (result.items, result.items_after_release) == (3, 1)
    assert (tmp_path / "slices.csv").read_text().split()[1:] == [
        "leak,contaminated,2021-08-25",
        "other,suspect,2022-02-01",
        "absent,clean,2023-03-15",
        "new,unchecked,",
    ]


def test_a_table_without_questions_may_list_an_id_with_several_dates(tmp_path):
    rows = [("a", "2020-01-05"), ("a", "2024-02-01"), ("b", "2024-02-01")]
    document = {"models": ["m"], "results": [{"question_id": item_id, "date": day} for item_id, day in rows]}
    (result,) = integrity.cutoff(put(tmp_path / "log.json", json.dumps(document)), "gpt-4-0314")
    assert (result.items, result.items_after_release) == (2, 1)


@needs_data
def test_livecodebenchs_dates_give_slices_that_compare_takes(cli):
    log = DATA / "results" / "livecodebench" / "performances_generation.json.gz"
    outcome = cli("cutoff", log, "-m", "deepseek-coder", "--released", "2023-08-31", "-o", "slices.csv")
    assert "of its 400 items are newer" in outcome.out
    flags = "--slices slices.csv --where platform=leetcode --system DSCoder-33b-Base --reference *llama* --json"
    result = cli("compare", log, *flags.split()).json
    assert {score["slice"]: score["n"] for score in result["scores"]} == {"all": 181, "contaminated": 79, "clean": 102}
    assert result["effects"][0]["verdict"] == "advantage"
