"""`diff` and `scan --baseline`: what is new, what is gone, and what may not be called either."""

import json
import shutil
from pathlib import Path

import pytest

import integrity
from tests.samples import ABSENT, ITEMS, LEAK, OTHER, filler, lines, put

pytestmark = pytest.mark.filterwarnings("ignore::integrity.workflows.incomplete.IncompleteWarning")

STORED = Path(__file__).parents[1] / "stored" / "1"
PAGES = {
    "leak": f"{filler(20, 1)} {LEAK}",
    "other": f"{filler(20, 2)} {OTHER}",
    "absent": f"{filler(20, 3)} {ABSENT} The goldcrest.",
    "leak again": f"{filler(20, 4)} {LEAK}",
    "nothing": filler(40, 5),
}
BROKEN_GZIP = b"\x1f\x8b\x08\x00 this is no deflate stream"
CHANGES = ("new", "gone", "in_new_documents", "new_suspects", "unconfirmed")


def shard(path, *pages):
    return put(Path(path), lines({"id": f"page of {page}", "text": PAGES[page]} for page in pages))


@pytest.fixture
def scanned(tmp_path):
    """Scans some of the pages into an audit of the given name."""

    def scan(name, *pages, items=ITEMS, benchmark="bench", **flags):
        shard(tmp_path / f"{name}-corpus" / "web.jsonl", *pages)
        path = put(tmp_path / f"{name}-items" / f"{benchmark}.jsonl", lines(items))
        return integrity.scan(path, tmp_path / f"{name}-corpus", tmp_path / name, workers=1, **flags)

    return scan


def changes(diff):
    """The ids in each list that has any."""
    return {name: [entry["id"] for entry in getattr(diff, name)] for name in CHANGES if getattr(diff, name)}


def new_ids(audit):
    return [item["id"] for item in integrity.open_audit(audit).items.to_pylist() if item["new"]]


def test_new_and_gone_leaks_are_listed_with_their_documents(scanned, cli):
    scanned("old", "leak", "other")
    scanned("new", "nothing", "leak", "absent", "leak again")
    outcome = cli("diff", "old", "new", "--json")
    assert outcome.code == 0
    listed = {
        name: [(entry["benchmark"], entry["id"], entry["row"], entry["document_id"]) for entry in outcome.json[name]]
        for name in CHANGES
    }
    assert listed == {
        "new": [("bench", "absent", 2, "page of absent")],
        "gone": [("bench", "other", 1, "page of other")],
        "in_new_documents": [("bench", "leak", 3, "page of leak again")],
        "new_suspects": [],
        "unconfirmed": [],
    }
    assert outcome.json["caveats"] == []
    printed = cli("diff", "old", "new").out
    assert printed.startswith("1 new leak; 1 leak was known, of which 1 is in new documents; 1 leak is gone.")
    assert cli(*printed.splitlines()[-1].split("integrity ")[1].split()).code == 0


def test_moves_other_shards_and_a_reordered_and_renamed_benchmark_change_nothing(scanned, tmp_path):
    without_ids = [{"question": item["question"], "answer": item["answer"]} for item in ITEMS]
    old = scanned("old", "leak", "nothing", "other", "leak again", items=without_ids)
    shard(tmp_path / "new-corpus" / "deep" / "a.jsonl", "other", "leak again")
    new = scanned("new", "nothing", "leak", items=without_ids[::-1], benchmark="renamed")
    diff = integrity.diff(old, new)
    assert (changes(diff), diff.known, diff.caveats) == ({}, 2, [])


def test_another_copy_of_a_document_and_one_that_takes_its_place_are_new_documents(scanned, tmp_path):
    old = scanned("old", "leak")
    shard(tmp_path / "copied-corpus" / "added.jsonl", "leak")
    (copy,) = integrity.diff(old, scanned("copied", "leak")).in_new_documents
    assert (Path(copy["shard"]).name, copy["documents"]) == ("added.jsonl", 1)
    assert changes(integrity.diff(old, scanned("swapped", "leak again"))) == {"in_new_documents": ["leak"]}


def test_another_item_under_a_known_id_is_new_and_the_earlier_one_is_not_gone(scanned):
    old = scanned("old", "leak", "other", items=ITEMS[:1])
    diff = integrity.diff(old, scanned("new", "leak", "other", items=[ITEMS[1] | {"id": "leak"}]))
    assert changes(diff) == {"new": ["leak"], "unconfirmed": ["leak"]}
    assert "another text" in diff.new[0]["note"]


def test_a_corrected_answer_makes_no_new_leak(scanned):
    diff = integrity.diff(
        scanned("old", "leak"), scanned("new", "leak", items=[ITEMS[0] | {"answer": "52"}, *ITEMS[1:]])
    )
    assert changes(diff) == {}
    assert diff.caveats == ["1 item has another answer in the later scan, or other fields."]


def test_another_field_of_a_known_record_is_a_new_leak(scanned):
    items = [{"first": LEAK, "second": OTHER}]
    old = scanned("old", "leak", items=items, question="first")
    assert changes(integrity.diff(old, scanned("new", "other", items=items, question="second"))) == {"new": ["0"]}


def test_a_corpus_that_is_left_out_is_said(bench, tmp_path):
    corpora = [shard(tmp_path / "a.jsonl", "leak"), shard(tmp_path / "b.jsonl", "other")]
    diff = integrity.diff(integrity.scan(bench, corpora, workers=1), integrity.scan(bench, corpora[:1], workers=1))
    assert changes(diff) == {"gone": ["other"]}
    assert "its corpus was left out" in diff.caveats[0]


def test_a_second_benchmark_with_a_known_item_has_its_own_leak(scanned, tmp_path):
    old = scanned("old", "leak")
    new = scanned("new", "leak", more_benchmarks=[put(tmp_path / "added.jsonl", lines(ITEMS[:1]))])
    assert [entry["benchmark"] for entry in integrity.diff(old, new).new] == ["added"]
    backwards = integrity.diff(new, old)
    assert changes(backwards) == {"unconfirmed": ["leak"]}
    assert any("nothing is known of its leaks" in caveat for caveat in backwards.caveats)


def test_nothing_is_gone_from_an_incomplete_scan(scanned, tmp_path, cli):
    scanned("old", "leak")
    put(tmp_path / "new-corpus" / "broken.jsonl.gz", BROKEN_GZIP)
    scanned("new", "nothing")
    with pytest.warns(UserWarning, match="incomplete"):
        assert changes(integrity.diff("old", "new")) == {"unconfirmed": ["leak"]}
    outcome = cli("diff", "old", "new")
    assert outcome.code == 3
    assert outcome.out.startswith("No new leaks found so far")
    assert "may have been there already" in cli("diff", "new", "old").out


def test_nothing_is_gone_from_a_scan_of_fewer_fields(scanned):
    diff = integrity.diff(scanned("old", "leak"), scanned("new", "leak", text_field="id"))
    assert changes(diff) == {"unconfirmed": ["leak"]}
    assert "text fields (all, then id)" in diff.caveats[0]


def test_a_leak_that_a_review_or_a_threshold_takes_away_is_not_gone(scanned, monkeypatch):
    monkeypatch.setitem(PAGES, "edited", OTHER.replace("wooden", "sturdy"))
    old, new = scanned("old", "leak", "edited"), scanned("new", "leak", "edited")
    integrity.review(new, threshold=1, item="leak", overrule="clean", reason="a folk tale")
    diff = integrity.diff(old, new)
    assert changes(diff) == {"unconfirmed": ["leak", "other"]}
    assert [entry["note"] for entry in diff.unconfirmed] == [
        "a review has made it clean",
        "its document is still there, but the item counts as suspect",
    ]
    assert changes(integrity.diff(scanned("none", "nothing"), new)) == {"new_suspects": ["other"]}


def test_a_leak_whose_document_went_is_gone_though_a_review_cleared_another(scanned):
    old, new = scanned("old", "leak"), scanned("new", "leak again")
    integrity.review(new, item="leak", overrule="clean", reason="a folk tale")
    assert changes(integrity.diff(old, new)) == {"gone": ["leak"]}


def test_a_new_canary_is_said(scanned):
    canary = PAGES["nothing"][:80].rsplit(" ", 1)[0]
    diff = integrity.diff(scanned("old", "leak", canary=canary), scanned("new", "leak", "nothing", canary=canary))
    assert diff.caveats == ["A canary of --canary stands in 1 document, up from 0."]


def test_an_audit_of_format_1_is_compared_and_left_as_it_is(scanned, tmp_path):
    old = shutil.copytree(STORED / "audit", tmp_path / "old")
    files = {path: path.read_bytes() for path in old.rglob("*") if path.is_file()}
    new = scanned("new", "leak", "leak again", "absent", baseline=old)
    assert new_ids(new) == ["absent"]
    diff = integrity.diff(old, new)
    assert changes(diff) == {"new": ["absent"], "in_new_documents": ["leak"]}
    assert "method" in diff.caveats[0]
    assert "by their number alone" in diff.caveats[1]
    assert changes(integrity.diff(old, scanned("cleaned", "nothing"))) == {"gone": ["leak"]}
    assert {path: path.read_bytes() for path in old.rglob("*") if path.is_file()} == files


def test_a_leak_that_another_method_misses_in_the_same_file_is_not_gone(tmp_path):
    corpus = shutil.copytree(STORED / "corpus", tmp_path / "corpus")
    put(corpus / "web.jsonl", (corpus / "web.jsonl").read_text().replace(LEAK, "x" * len(LEAK)))
    new = integrity.scan(STORED / "bench.jsonl", corpus, workers=1)
    assert [entry["id"] for entry in integrity.diff(STORED / "audit", new).unconfirmed] == ["leak"]


def test_an_audit_whose_folder_was_scanned_again_is_refused(scanned):
    old, new = scanned("audit", "leak"), scanned("audit", "leak", "other")
    with pytest.raises(integrity.InputError, match="scanned again"):
        integrity.diff(old, new)
    assert "same audit" in integrity.diff(new, new.path).caveats[0]


def test_the_gate_counts_only_new_leaks_also_after_a_review(scanned):
    old = scanned("old", "leak")
    assert scanned("same", "leak", "leak again", baseline=old, fail_above=0).passed
    new = scanned("new", "leak", "other", baseline=old, fail_above=0)
    assert new.gate_failures == ("1 of the 3 items of bench are newly contaminated, which is above 0.",)
    assert new_ids(new) == ["other"]
    shutil.rmtree(old.path)
    assert integrity.review(new, item="other", overrule="clean", reason="a common exercise").passed
    assert new_ids(new) == []


@pytest.fixture
def rescan(cli, bench):
    """Scans a corpus with one leak, adds another, and gives the command that has the same folder as its baseline."""
    shard("corpus/1.jsonl", "leak")
    cli("scan", bench, "corpus", "--workers", 1)
    shard("corpus/2.jsonl", "other")
    flags = ("--workers", 1, "--baseline", "./audit/", "--fail-above", "0%")
    return lambda *more: cli("scan", bench, "corpus", *flags, *more)


def test_the_baseline_may_be_the_folder_that_is_written(rescan):
    outcome = rescan()
    assert (outcome.code, new_ids("audit")) == (1, ["other"])
    assert "1 new leak since the baseline" in outcome.out
    assert "--accept-new" in outcome.err


def test_leaks_that_failed_the_gate_stay_new_until_they_are_accepted(rescan, cli, bench):
    assert [rescan().code, rescan().code] == [1, 1]
    assert cli("scan", bench, "corpus", "--workers", 1, "--baseline", "audit").code == 0  # It has no limit.
    assert [rescan("--part", "1/1").code, rescan("--merge").code] == [0, 1]
    assert (rescan("--accept-new").code, new_ids("audit")) == (0, ["other"])
    assert (rescan().code, new_ids("audit")) == (0, [])
    shard("corpus/3.jsonl", "absent")
    assert (rescan().code, new_ids("audit")) == (1, ["absent"])


@pytest.mark.parametrize("remedy", ["removed", "cleared"])
def test_the_gate_passes_once_the_new_leaks_are_dealt_with(rescan, remedy):
    assert rescan().code == 1
    if remedy == "removed":
        Path("corpus/2.jsonl").unlink()
    else:
        integrity.review("audit", item="other", overrule="clean", reason="a common exercise")
    assert (rescan().code, new_ids("audit")) == (0, [])


def test_new_leaks_within_the_limit_become_known(rescan):
    assert (rescan("--fail-above", "50%").code, new_ids("audit")) == (0, ["other"])
    assert (rescan().code, new_ids("audit")) == (0, [])


def test_another_folder_that_failed_its_gate_is_a_baseline_with_a_warning(rescan):
    rescan()
    outcome = rescan("-o", "next")
    assert outcome.code == 0
    assert "failed its gate, and its 1 new leak will count as known" in outcome.err


def test_nothing_is_accepted_without_a_baseline(cli, bench):
    outcome = cli("scan", bench, shard("corpus/1.jsonl", "leak"), "--fail-above", "0%", "--accept-new")
    assert outcome.code == 2 and "Give --baseline too" in outcome.err


def test_a_replaced_baseline_outlasts_an_interrupted_scan(rescan, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("integrity.workflows.scan.search._Work.run", interrupt)
        assert rescan().code == 130
    assert (rescan().code, new_ids("audit")) == (1, ["other"])


def test_a_replaced_baseline_outlasts_an_incomplete_scan(rescan):
    broken = put(Path("corpus/3.jsonl.gz"), BROKEN_GZIP)
    assert rescan().code == 3
    broken.unlink()
    assert (rescan().code, new_ids("audit")) == (1, ["other"])


def test_a_replaced_baseline_outlasts_a_job_array(rescan):
    assert [rescan("--part", part).code for part in ("1/2", "2/2")] == [0, 0]
    assert (rescan("--merge").code, new_ids("audit")) == (1, ["other"])


def test_a_wrong_baseline_is_refused_before_anything_is_withdrawn(rescan, cli, bench):
    before = Path("audit/audit.json").read_bytes()
    outcome = cli("scan", bench, "corpus", "--baseline", "adit")
    assert outcome.code == 2
    assert "--baseline adit: not an audit" in outcome.err
    assert Path("audit/audit.json").read_bytes() == before


def test_a_scan_without_a_baseline_keeps_nothing_of_an_earlier_one(rescan, cli, bench):
    rescan()
    assert cli("scan", bench, "corpus", "--workers", 1, "--fail-above", "50%").code == 1
    assert json.loads(Path("audit/audit.json").read_text())["baseline"] is None
    assert not Path("audit/known-leaks.json").exists()
