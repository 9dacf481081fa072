"""A suite file gives each benchmark its own settings, and names its own mistakes."""

import pytest

import integrity
from integrity.workflows.benchmark_source import CatalogueName
from integrity.workflows.scan.suite import read_suite
from tests.samples import ABSENT, ITEMS, LEAK, OTHER, filler, lines, put

SUITE = """\
format_version = 1
corpora = ["mix"]
fail_above = "10%"

[benchmarks.attacks]
path = "evals/a.jsonl"
question = "adversarial"
fail_above = "50%"

[benchmarks."sums-1.1"]
path = "evals/b.jsonl"
"""


@pytest.fixture
def suite(tmp_path):
    """Two benchmarks, of which one item each has leaked. The first one's question cannot be guessed."""
    folder = tmp_path / "job [1]"
    attacks = [{"vanilla": filler(60, seed), "adversarial": text} for seed, text in enumerate([LEAK, ABSENT])]
    put(folder / "evals" / "a.jsonl", lines(attacks))
    put(folder / "evals" / "b.jsonl", lines(ITEMS[1:]))
    put(folder / "mix" / "web.jsonl", lines([LEAK, OTHER]))
    return put(folder / "suite.toml", SUITE)


def rewritten(suite, old, new):
    assert old in SUITE
    return put(suite, SUITE.replace(old, new, 1))


def verdicts_of(audit):
    return [(item["benchmark"], item["verdict"]) for item in audit.items.to_pylist()]


def test_each_benchmark_has_its_own_name_fields_and_limit(cli, suite):
    outcome = cli("scan", "--suite", suite, "--json")
    assert [entry["fields"]["question"] for entry in outcome.json["benchmarks"]] == ["adversarial", "question"]
    assert verdicts_of(integrity.open_audit("audit")) == [
        ("attacks", "contaminated"),
        ("attacks", "clean"),
        ("sums-1.1", "contaminated"),
        ("sums-1.1", "clean"),
    ]
    failures = [line for line in outcome.err.splitlines() if line.startswith("Gate failed")]
    assert failures == ["Gate failed: 1 of the 2 items of sums-1.1 are contaminated, which is above 10%."]
    assert outcome.code == 1


def test_one_repository_can_be_listed_once_for_each_split_and_subset(tmp_path):
    for subset, test, train in (("boats", LEAK, ABSENT), ("roofs", ABSENT, OTHER)):
        put(tmp_path / "quiz" / subset / "test.jsonl", lines([{"question": test}]))
        put(tmp_path / "quiz" / subset / "train.jsonl", lines([{"question": train}]))
    suite = put(
        tmp_path / "suite.toml",
        """[benchmarks]
        boats = { path = "quiz", subset = "boats" }
        roofs = { path = "quiz", subset = ["roofs"] }
        practice = { path = "quiz", subset = "roofs", split = "train" }""",
    )
    audit = integrity.scan(suite=suite, corpus=[LEAK, OTHER])
    assert verdicts_of(audit) == [("boats", "contaminated"), ("roofs", "clean"), ("practice", "contaminated")]


def test_a_name_is_the_catalogues_unless_a_file_beside_the_suite_has_it(tmp_path):
    local = put(tmp_path / "mmlu" / "test.jsonl", lines(ITEMS)).parent
    suite = put(
        tmp_path / "suite.toml",
        """[benchmarks]
        gsm8k = {}
        practice = { path = "gsm8k", split = "train" }
        mmlu = {}
        published = { path = "mmlu", revision = "main" }""",
    )
    sources = [benchmark.source for benchmark in read_suite(suite).benchmarks]
    assert sources == [CatalogueName("gsm8k"), CatalogueName("gsm8k"), local, CatalogueName("mmlu", "main")]


def test_flags_replace_the_top_of_the_file_and_say_so(cli, suite, tmp_path):
    other_corpus = put(tmp_path / "other.jsonl", lines([LEAK, ABSENT]))
    outcome = cli("scan", "--suite", suite, other_corpus, "--fail-above", "100%", "--json")
    assert [corpus["name"] for corpus in outcome.json["corpora"]] == [str(other_corpus)]
    assert "in place of the corpora of" in outcome.err
    assert "--fail-above does not apply to attacks" in outcome.err
    assert outcome.err.count("Gate failed") == 1 and "of attacks are contaminated, which is above 50%" in outcome.err


def test_flags_that_describe_a_benchmark_apply_to_those_of_b_alone(cli, suite, tmp_path):
    extra = put(tmp_path / "extra.jsonl", lines([{"question": ABSENT, "original": LEAK}]))
    entries = cli("scan", "--suite", suite, "-b", extra, "--question", "original", "--json").json["benchmarks"]
    assert [entry["fields"]["question"] for entry in entries] == ["adversarial", "question", "original"]
    refused = cli("scan", "--suite", suite, "--question", "original")
    assert refused.code == 2 and "Write the key `question` in the benchmark's table" in refused.err


def test_a_suite_given_as_a_benchmark_is_recognised(cli, suite):
    for corpora in ([], [suite.parent / "mix"]):
        outcome = cli("scan", suite, *corpora)
        assert outcome.code == 2 and "--suite" in outcome.err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("question =", "qestion =", "benchmarks.attacks: the key 'qestion' is unknown. Did you mean 'question'?"),
        ("corpora", "corpus", "Did you mean 'corpora'?"),
        ('fail_above = "50%"', 'limit = "50%"', "Did you mean 'fail_above'?"),
        ("[benchmarks.attacks]", "[benchmark.attacks]", "Did you mean 'benchmarks'?"),
        ("[benchmarks.attacks]", "[attacks]", "Did you mean [benchmarks.attacks]?"),
        ('"sums-1.1"', "sums-1.1", "Put a name with a dot in it in quotation marks"),
        ('question = "adversarial"', 'corpora = ["mix"]', "'corpora' belongs at the top of the file"),
        ("format_version = 1", 'split = "test"', "'split' belongs in a table"),
        ("format_version = 1", 'baseline = "old"', "Give --baseline on the command line"),
        ("question =", "name =", "has the name of its table"),
        ("format_version = 1", "format_version = 2", "format_version is 2"),
        ("evals/a.jsonl", "evals/a.json", "Did you mean 'evals/a.jsonl'?"),
        ('"50%"', "5", "benchmarks.attacks.fail_above: '5' is not a share"),
        ('"50%"', "50%", "go in quotation marks"),
        ('question = "adversarial"', 'revision = "main"', "a revision is for a benchmark of the catalogue"),
        ('"adversarial"', '"adversary"', "benchmarks.attacks: "),
        ('"adversarial"', '""', "benchmarks.attacks.question: is empty"),
        ('"adversarial"', "\u201cadversarial\u201d", "straight quotation marks"),
        ("question = ", "question =\u00a0", "Use plain spaces"),
        ("evals/a.jsonl", "evals\\a.jsonl", "with forward slashes"),
        ('"sums-1.1"', "attacks", "is given twice"),
        ('corpora = ["mix"]', "", "list `corpora` at the top"),
        (SUITE, "", "has no benchmarks"),
    ],
)
def test_a_mistake_is_named_with_its_fix_before_anything_is_written(cli, suite, tmp_path, old, new, message):
    outcome = cli("scan", "--suite", rewritten(suite, old, new))
    assert outcome.code == 2 and message in outcome.err and "suite.toml" in outcome.err
    assert not (tmp_path / "audit").exists()


def test_every_benchmark_that_cannot_be_loaded_is_named_at_once(suite):
    put(suite, SUITE.replace('"adversarial"', '"adversary"') + 'answer = "gold"\n')
    with pytest.raises(integrity.InputError, match=r"(?s)benchmarks.attacks: .*adversary.*benchmarks.sums-1.1: .*gold"):
        integrity.scan(suite=suite)


def test_a_remedy_names_the_key_and_not_the_flag(suite):
    put(suite.parent / "evals" / "b.jsonl", lines([{"n": 1, "question": LEAK}, {"n": 1, "question": OTHER}]))
    put(suite, SUITE + 'id = "n"\n')
    with pytest.raises(integrity.InputError, match="unique values with the key `id`"):
        integrity.scan(suite=suite)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SUITE.replace("\n", "\r\n").encode(),
        SUITE.encode("utf-16"),
        SUITE.replace("\n", "\r").encode(),
        SUITE.replace("evals/", "evals\\\\").encode(),
        SUITE.replace("fail_above", "Fail-Above").replace('["mix"]', '"mix/"').encode(),
    ],
    ids=["notepad", "powershell", "carriage-returns", "backslashes", "other-spellings"],
)
def test_a_file_as_people_save_it_reads_the_same(suite, saved):
    expected = read_suite(suite)
    assert read_suite(put(suite, saved)) == expected


def test_globs_start_at_the_file_and_urls_stay_as_they_are(suite):
    assert integrity.scan(suite=rewritten(suite, '"mix"', '"mix/*.jsonl"')).documents == 2
    remote = ("s3://bucket/mix/", "infini-gram:v4_piletrain_llama", "-")
    assert read_suite(rewritten(suite, '["mix"]', str(list(remote)))).corpora == remote
