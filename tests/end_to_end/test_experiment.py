import csv
import json
import re
import shutil
import tomllib
from xml.etree import ElementTree

import pytest

import integrity
from tests.samples import DATA, lines, needs_data, put
from tests.walkthrough import follow

SECTIONS = [
    "Probe readiness",
    "Reporting-floor gaps",
    "Statistical plan",
    "Prompt-sensitivity status",
    "Error-analysis design",
]


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walkthrough")
    follow("experiments.md", folder)
    return folder / "my-study"


class Study:
    def __init__(self, folder):
        self.folder, self.path = folder, folder / "experiment.toml"

    def edit(self, old, new, after=""):
        text = self.path.read_text()
        at = text.index(old, text.index(after))
        self.path.write_text(text[:at] + new + text[at + len(old) :])

    def add(self, text):
        self.path.write_text(self.path.read_text() + "\n" + text)

    def rows(self, pattern, change):
        """`change` returns the row, or None to drop it."""
        for path in self.folder.glob(pattern):
            rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
            with path.open("w", newline="") as file:
                writer = csv.DictWriter(file, list(next(filter(None, map(change, map(dict, rows))))))
                writer.writeheader()
                writer.writerows(filter(None, map(change, rows)))

    def copy(self, source, target):
        for dataset in ("crates", "carts"):
            for seed in range(3):
                shutil.copy(*(self.folder / f"logs/{dataset}/{own}-seed{seed}.csv" for own in (source, target)))

    def remove(self, pattern):
        for path in self.folder.glob(pattern):
            path.unlink()

    def said(self, check, status, **options):
        (own,) = (own for own in integrity.check(self.path, **options).checks if own.id == check)
        return "\n".join(found.detail for found in own.findings if found.status == status)


@pytest.fixture
def study(walked, tmp_path):
    return Study(shutil.copytree(walked, tmp_path / "study"))


def test_the_walkthrough_ends_in_a_report_of_five_sections(walked):
    assert re.findall(r"(?m)^## (.*)", (walked / "report.md").read_text()) == SECTIONS
    assert all(title in (walked / "report.html").read_text() for title in SECTIONS)


def test_the_sound_study_passes_and_statements_stay_manual(cli, study):
    outcome = cli("check", study.path, "--strict", "--json", "-o", "checks.xml")
    assert outcome.code == 0
    assert {own["status"] for own in outcome.json["checks"]} == {"pass", "manual", "not_run"}
    found = [found for own in outcome.json["checks"] for found in own["findings"]]
    assert {own["status"] for own in found if "stated" in own["detail"]} == {"manual"}
    assert outcome.json["checks"][0]["paper"] == "Section 3.2"
    assert {case.get("classname") for case in ElementTree.parse("checks.xml").iter("testcase")} == set(SECTIONS)


def one_lucky_seed(study):
    study.copy("plain", "hinted")
    study.rows("logs/*/hinted-seed0.csv", lambda row: row | {"score": 1})


def cut_scan(study):
    put(study.folder / "data/cut.jsonl", '{"text": "whole"}\n{"text": "cut')
    data = study.folder / "data"
    with pytest.warns(UserWarning, match="incomplete"):
        integrity.scan(data / "crates.jsonl", [data / "train.jsonl", data / "cut.jsonl"], study.folder / "audit")


def gain_only_on_leaks(study):
    study.copy("plain", "hinted")
    study.rows("logs/crates/hinted-seed*.csv", lambda row: row | {"score": 1} if int(row["id"][7:]) < 30 else row)


def own_control(study):
    for name in ("data/{}.jsonl", "logs/{}/calculator.csv", "logs/{}/unaided.csv"):
        shutil.copy(*(study.folder / name.format(own) for own in ("crates", "fresh")))


def one_run_as_three_prompts(study):
    study.rows("logs/*/unaided.csv", lambda row: row | {"score": int(row["id"][-1]) % 2})


def edit(*arguments):
    return lambda study: study.edit(*arguments)


def drop(key, after=""):
    return edit(f"\n{key} = ", "\n# ", after)


FLAWS = [
    ("baseline-fairness", "6 tuning trials", edit('"data/sweep.csv"', "2", "[systems.plain]")),
    ("baseline-fairness", "1,000 training records", edit("train.jsonl", "web.jsonl", "[systems.plain]")),
    ("baseline-fairness", "40 prompts tried", edit("shots = 4", "shots = 4\nprompts_tried = 40")),
    ("coverage", "de was not evaluated", edit('["en"]', '["en", "de"]')),
    ("coverage", "law was not evaluated", edit('["en"]', '["en"]\ndomains = "law"')),
    ("coverage", "multilingual", edit("English", "multilingual")),
    ("contamination", "no `audits`", drop("audits")),
    ("contamination", "incomplete", cut_scan),
    ("contamination", "was not scanned", edit('data = ["data/train.jsonl"', 'data = ["data/fresh.jsonl"')),
    ("contamination", "post-cutoff or perturbed", edit('"2025-08"', '"2025-02"')),
    ("contamination", "dates of example-1b are unknown", drop("released")),
    ("contamination", "no lead", gain_only_on_leaks),
    ("contamination", "post-cutoff or perturbed", own_control),
    ("prompt-sensitivity", "1 of the 3", one_run_as_three_prompts),
    ("significance", "no correction", edit('"Holm"', '"no correction"')),
    ("fine-tuned-models", "budget", edit("6 GPU hours", "unknown")),
    ("fine-tuned-models", "uses the test set", edit("lowest validation loss", "best accuracy on crates")),
    ("variance", "within the noise", one_lucky_seed),
    ("variance", "best of 3 seeds", edit("79.8", "81.2")),
    ("mechanism", "no `ablation`", drop("ablation")),
    ("mechanism", "not shown to go with it", lambda study: study.copy("hinted", "blank-hints")),
    ("fine-tuned-models", "one seed", lambda study: study.remove("logs/*/plain-seed[12].csv")),
    (
        "fine-tuned-models",
        "like one run",
        edit('"logs/crates/plain-seed*.csv"', json.dumps(["logs/crates/plain-seed0.csv"] * 3)),
    ),
    ("fine-tuned-models", "selection criterion", drop("selection")),
    ("fine-tuned-models", "uses the test set", edit("lowest validation loss", "best test accuracy")),
    ("fine-tuned-models", "budget", drop("compute")),
    ("api-models", "moving alias", edit("example-chat-2025-03-01", "openai/gpt-4o")),
    ("api-models", "query date", drop("queried")),
    ("api-models", "temperature", edit("temperature = 0, ", "")),
    ("api-models", "polite is not given verbatim", drop("polite")),
    ("human-evaluation", "two raters", lambda study: study.remove("clarity-ben.csv")),
    ("human-evaluation", "states 5 raters", edit('pay = "none"', 'pay = "none"\nraters = 5')),
    *(("human-evaluation", key, drop(key)) for key in ("recruitment", "training", "guidelines", "pay")),
    ("human-evaluation", "sampling", edit("clarity-*.csv", "data/labels.csv")),
    *(("new-data-set", key, drop(key)) for key in ("collection", "licence", "agreement", "splits")),
    ("new-data-set", "share 600 items", edit('train = "data/train', 'train = "data/crates')),
    *(("significance", key, drop(key)) for key in ("test", "unit", "resamples", "comparisons", "correction")),
    ("significance", "no correction", edit('"Holm"', '"none"')),
    ("significance", "claims make 8", edit("comparisons = 8", "comparisons = 2")),
    ("significance", "more than its margin", edit("margin = 0.05", "margin = 0.01")),
    ("significance", "no power", drop("margin")),
    (
        "significance",
        "share a document",
        lambda study: study.rows("logs/carts/*", lambda row: row | {"document": row["id"][:-1]}),
    ),
    (
        "prompt-sensitivity",
        "2 of the 3",
        lambda study: study.rows("logs/*/unaided.csv", lambda row: row if row["prompt"] != "terse" else None),
    ),
    ("prompt-sensitivity", "2 of the 3", edit("prompts/polite.txt", "prompts/terse.txt")),
    (
        "prompt-sensitivity",
        "never reshuffled",
        lambda study: study.rows("logs/*/unaided.csv", lambda row: row if row["shots_seed"] == "0" else None),
    ),
    (
        "prompt-sensitivity",
        "about prompts",
        lambda study: study.rows(
            "logs/*/unaided.csv", lambda row: row | {"score": 1} if row["prompt"] == "terse" else row
        ),
    ),
    (
        "prompt-sensitivity",
        "differ in temperature",
        edit(
            "runs = [",
            'runs = [{system = "unaided", dataset = "carts", scores = "logs/carts/unaided.csv", decoding = '
            "{temperature = 1}},",
        ),
    ),
    ("error-analysis", "two raters", lambda study: study.remove("errors-ben.csv")),
]


@pytest.mark.parametrize(("check", "words", "spoil"), FLAWS, ids=[f"{check}: {words}" for check, words, _ in FLAWS])
def test_one_flaw_is_caught_by_name(study, check, words, spoil):
    spoil(study)
    assert words in study.said(check, "fail")


def test_an_audit_of_other_items_under_the_same_ids_does_not_count(study):
    path = study.folder / "data/carts.jsonl"
    put(path, path.read_text().replace("How many", "Then what number of"))
    assert "none of its `audits` holds" in study.said("contamination", "fail")


def test_perturbed_twins_stand_in_for_newer_items(study):
    study.edit('"2025-08"', '"2024-01"')
    path = study.folder / "data/fresh.jsonl"
    put(path, lines(json.loads(line) | {"original_id": "x"} for line in path.read_text().splitlines()))
    assert "200 perturbed twins" in study.said("contamination", "pass")


def test_dated_items_give_the_slice(study):
    study.edit('published = "2025-06"', 'date_column = "day"')
    study.rows("logs/carts/*", lambda row: row | {"day": "2025-03-01" if int(row["id"][6:]) < 150 else "2 March 2025"})
    assert "250 items of carts are newer than its release" in study.said("contamination", "manual")


def test_the_manifest_cannot_outvote_the_registry(study):
    study.edit("example-chat-2025-03-01", "claude-3-5-sonnet-20241022")
    study.edit('"2025-03-01"', '"2020-01"')
    assert "registry's 2024-10-22 is used" in study.said("contamination", "warn")
    assert "items of crates are newer than its release" not in study.said("contamination", "manual")


def test_a_denial_is_no_flaw(study):
    study.edit("validation loss", "loss; the test set was never used")
    study.edit("word problems.", "word problems; we make no claim about other languages.")
    assert integrity.check(study.path).passed


def test_unequal_decoding_and_an_undertuned_ablation_warn(study):
    study.edit("max_tokens = 256", "max_tokens = 4096")
    study.edit('"data/sweep.csv"', "1", "[systems.blank-hints]")
    assert "different settings" in study.said("baseline-fairness", "warn")
    assert "6 tuning trials" in study.said("mechanism", "warn")


def test_lower_can_be_better(study):
    study.rows("logs/carts/*", lambda row: row | {"score": 1 - int(row["score"])})
    assert "the baseline is better" in study.said("variance", "fail")
    study.edit('published = "2025-06"', 'published = "2025-06"\nlower_is_better = true')
    assert integrity.check(study.path).passed


def test_waivers_and_baselines_leave_a_warning(cli, study):
    drop("ablation")(study)
    assert cli("check", study.path, "-o", "baseline.json").code == 1
    assert cli("check", study.path, "--baseline", "baseline.json", "--strict").code == 0
    study.add('[waivers]\nmechanism = "It is future work."')
    assert cli("check", study.path).code == 0 and study.said("mechanism", "fail")


def test_a_budget_cuts_confirming_data_sets_then_sizes_and_never_seeds(tmp_path):
    text = 'datasets = {a.languages = "en", b.languages = "en", c.languages = "de", twins.control_for = "c"}\n'
    for size in ("400M", "7B", "70B"):
        text += f'[claims.{size}]\nsystem = "ours-{size}"\nbaselines = "base-{size}"\nlanguages = ["en", "de"]\n'
        for system in (f"ours-{size}", f"base-{size}"):
            text += f'[systems.{system}]\nkind = "finetuned"\nsize = "{size}"\n'
            for name in ("a", "b", "c", "twins"):
                text += f'[[runs]]\nsystem = "{system}"\ndataset = "{name}"\nseed = [0, 1, 2]\n'
    put(tmp_path / "experiment.toml", text)
    study = Study(tmp_path)
    assert "72 planned runs fit" in study.said("run-budget", "pass", budget=72)
    said = study.said("run-budget", "warn", budget=10)
    assert re.findall(r"cut \d: the (.*?),.*leaves (\d+)", said) == [
        ("data set b", "54"),
        ("model size 7B", "36"),
        ("model size 70B", "18"),
    ]
    assert "never cut" in said and "cut 2" not in study.said("run-budget", "warn", budget=54)


def test_a_data_set_that_disagrees_is_not_cut(study):
    assert "data set carts" in study.said("run-budget", "warn", budget=40)
    study.rows("logs/carts/plain-*", lambda row: row | {"score": 1})
    assert "data set carts" not in study.said("run-budget", "warn", budget=40)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("baselines =", "baslines =", "claims.hints: the key 'baslines' is unknown. Did you mean 'baselines'?"),
        ("[significance]", "[signifcance]", "Did you mean 'significance'?"),
        ("shots = 4", 'shots = "four"', 'systems.calculator.shots: is "four". Write a whole number'),
        ("new = true", 'new = "yes"', "true or false"),
        ('kind = "api"', 'kind = "apy"', "Did you mean 'api'?"),
        ('kind = "api"', "", "has no 'kind'. Add it: one of finetuned, api, local."),
        ("data/sweep.csv", "data/sweeps.csv", "there is no file 'data/sweeps.csv'. Did you mean 'data/sweep.csv'?"),
        ("logs/carts/unaided", "log/carts/unaided", "Did you mean 'logs/carts/unaided.csv'?"),
        ('["plain"]', '["plian"]', "Did you mean 'plain'?"),
        ('"2025-08"', '"last summer"', "YYYY-MM-DD"),
        ("[systems.plain]", "[systems.plain-1.5b]", "quotation marks"),
        ("[error_analysis]", "[[error_analysis]]", "Write a table"),
        ("format_version = 1", "format_version = 2", "Upgrade"),
        ("margin = 0.05", "margin = 1", "write 0.01"),
        ('"2025-08"', '"2999-01"', "has not come yet"),
        ('published = "2025-06"', 'benchmark = "gsm8kk"', "Did you mean 'gsm8k'?"),
        ("variance =", "varience =", "Did you mean 'variance'?"),
    ],
)
def test_a_mistake_in_the_manifest_is_named_with_its_fix(cli, study, old, new, message):
    study.edit(old, new)
    outcome = cli("check", study.path)
    assert outcome.code == 2 and "experiment.toml" in outcome.err and message in outcome.err


def test_the_manifests_text_stays_text(cli, study):
    study.edit('"none"', json.dumps("<script>alert(1)</script> \x1b[2J [a](http://b)"))
    outcome = cli("check", study.path, "-o", "r.html", "-o", "r.md")
    page, markdown = ((study.folder.parent / name).read_text() for name in ("r.html", "r.md"))
    assert "<script>" not in page and "\\[a\\]" in markdown and "\x1b" not in outcome.out + page + markdown


def test_init_never_overwrites(cli, study):
    before = study.path.read_text()
    assert cli("check", study.path, "--init", study.folder / "logs").code == 2 and study.path.read_text() == before


@needs_data
def test_init_reads_real_logs_and_its_draft_runs(cli, tmp_path):
    assert cli("check", "--init", DATA / "results/lm_eval/replayed").code == 0
    draft = tomllib.loads((tmp_path / "experiment.toml").read_text())
    assert draft["claims"]["main"]["system"] == "replay/6b_verification" and len(draft["runs"]) == 2
    assert draft["datasets"] == {"gsm8k": {"benchmark": "gsm8k"}}
    assert "{{question}}" in draft["prompts"]["prompt-1"]["text"]
    (gain,) = cli("check", "experiment.toml", "--json").json["comparisons"]
    assert gain["p"] == integrity.compare(DATA / "results/lm_eval/replayed").comparisons[0].p


@needs_data
def test_an_api_logs_own_settings_count_as_evidence(cli):
    cli("check", "--init", DATA / "results/lighteval")
    (check,) = (own for own in cli("check", "experiment.toml", "--json").json["checks"] if own["id"] == "api-models")
    passed = " ".join(own["detail"] for own in check["findings"] if own["status"] == "pass")
    assert "logged as 2025-12-12" in passed and "temperature = 0" in passed


@needs_data
def test_a_log_of_another_model_than_the_stated_one_fails(cli, tmp_path):
    cli("check", "--init", DATA / "results/lighteval/gpt-5.2")
    study = Study(tmp_path)
    study.edit('model = "openrouter/openai/gpt-5.2"', 'model = "gpt-4o-2024-08-06"')
    assert "a log of it is of openrouter/openai/gpt-5.2" in study.said("api-models", "fail")
