"""`integrity clean` can foresee its result, keep to some benchmarks, and mark documents in place of dropping them."""

import csv
import io
import json

import pyarrow.parquet as pq
import pytest

import integrity
from tests.corpora_adapters import files
from tests.samples import ITEMS, LEAK, OTHER, filler, flagged, lines, put

COUNTS = ("documents", "removed", "cut", "tagged", "by_benchmark", "by_source")
RECORDS = [
    {"source": "forum", "text": LEAK},
    {"source": "forum", "text": f"{filler(200)} {LEAK} {OTHER}"},
    {"source": "books", "text": OTHER},
    {"source": "books", "text": filler(30)},
]
WITHOUT_FIELDS = {"one-line.json"}


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mix")
    benchmarks = [
        put(folder / "ferry.jsonl", lines([ITEMS[0], ITEMS[2]])),
        put(folder / "tiles.jsonl", lines(ITEMS[1:])),
    ]
    put(folder / "corpus" / "a.jsonl", lines(RECORDS))
    put(folder / "corpus" / "b.jsonl", lines([{"source": "books", "text": filler(20)}]))
    return integrity.scan(benchmarks, folder / "corpus", output=folder / "audit")


def records_in(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def tagged(tmp_path, shards, **options):
    for name, data in shards.items():
        put(tmp_path / "corpus" / name, data)
    return integrity.clean(integrity.scan(ITEMS, tmp_path / "corpus"), tmp_path / "out", tag=True, **options)


@pytest.mark.parametrize("options", [{}, {"cut": True}, {"tag": True}, {"benchmark": "tiles", "cut": True}])
def test_a_dry_run_writes_nothing_and_gives_the_real_counts(audit, tmp_path, options):
    foreseen = integrity.clean(audit, tmp_path / "out", dry_run=True, **options)
    assert (list(tmp_path.iterdir()), foreseen.path, foreseen.manifest) == ([], None, None)
    real = integrity.clean(audit, tmp_path / "out", **options)
    assert [getattr(foreseen, name) for name in COUNTS] == [getattr(real, name) for name in COUNTS]
    assert real.documents == sum(len(records_in(path)) for path in real.path.glob("*.jsonl"))


def test_only_a_dry_run_needs_no_output(cli, audit):
    outcome = cli("clean", audit.path, "--dry-run")
    assert outcome.out.startswith("Would remove 3 of 5 documents (60.0%). Nothing was written.")
    result = cli("clean", audit.path, "--dry-run", "--json").json
    assert (result["by_benchmark"], result["by_source"]) == ({"ferry": 2, "tiles": 2}, {"forum": 2, "books": 1})
    assert result["removed"] == audit.documents_contaminated
    refused = cli("clean", audit.path)
    assert (refused.code, "--dry-run" in refused.err) == (2, True)


def test_only_the_named_benchmarks_lose_their_leaks(cli, audit, tmp_path):
    outcome = cli("clean", audit.path, "-o", "one", "--benchmark", "ferry")
    assert records_in(tmp_path / "one" / "a.jsonl") == RECORDS[2:]
    assert "The leaks of tiles were left alone" in outcome.err
    cli("clean", audit.path, "-o", "both", "--benchmark", "ferry", "--benchmark", "tiles")
    assert records_in(tmp_path / "both" / "a.jsonl") == RECORDS[3:]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"benchmark": ["ferry", "tile"]},
            "no benchmark 'tile'. Did you mean 'tiles'. Its benchmarks are ferry, tiles",
        ),
        ({"benchmark": []}, "no benchmark was named"),
        ({"tag": True, "cut": True}, "only one of them"),
        ({"tag_prefix": "week"}, "together with --tag"),
        ({"tag": True, "tag_prefix": "a,b"}, "cannot begin a field's name"),
    ],
)
def test_options_that_make_no_sense_are_refused(audit, tmp_path, options, message):
    with pytest.raises(integrity.InputError, match=message):
        integrity.clean(audit, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_a_tag_names_the_benchmarks_and_every_document_has_one(audit, tmp_path):
    result = integrity.clean(audit, tmp_path / "out", tag=True)
    names = ["ferry", "ferry+tiles", "tiles", "none"]
    assert records_in(result.path / "a.jsonl") == [
        record | {"contaminated": name != "none", "contaminated_by": name}
        for record, name in zip(RECORDS, names, strict=True)
    ]
    assert records_in(result.path / "b.jsonl")[0]["contaminated"] is False
    assert (result.tagged, result.removed, result.documents) == (3, 0, 5)


def test_each_format_with_fields_is_marked_and_keeps_its_text(tmp_path):
    shards = {name: data for name, data in files.REWRITABLE.items() if name not in WITHOUT_FIELDS}
    shards = {name: data for name, data in shards.items() if not name.endswith((".txt", ".ipynb"))}
    result = tagged(tmp_path, shards)
    assert result.tagged == len(shards)
    for name in shards:
        assert files.read(result.path / name)[0] == files.read(tmp_path / "corpus" / name)[0], name
    assert flagged(integrity.scan(ITEMS, result.path)) == {"leak"}
    marks = [False, True, False]
    assert pq.read_table(result.path / "a.parquet")["contaminated"].to_pylist() == marks
    assert [record["contaminated"] for record in json.loads((result.path / "array.json").read_text())] == marks
    table = csv.DictReader(io.StringIO((result.path / "a.csv").read_text()))
    assert [json.loads(row["contaminated"]) for row in table] == marks


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.txt", LEAK, "the text format has no fields"),
        ("a.zip", files.zipped({"a.jsonl": lines([LEAK])}), "the zip format cannot be rewritten"),
        ("a.json", json.dumps([LEAK]), "row 0 is not a JSON object"),
    ],
)
def test_a_leak_that_cannot_carry_a_mark_is_refused_by_name(tmp_path, name, data, reason, dry_run):
    with pytest.raises(integrity.InputError, match=f"{name}.*{reason}"):
        tagged(tmp_path, {name: data}, dry_run=dry_run)
    assert not (tmp_path / "out").exists()


def test_a_file_without_fields_or_leaks_is_copied_with_a_warning(tmp_path):
    result = tagged(tmp_path, {"a.jsonl": lines([LEAK]), "b.txt": filler(9)})
    assert (result.path / "b.txt").read_text() == filler(9)
    assert "b.txt, cannot hold a tag" in result.warnings[0]


def test_a_field_of_the_corpus_is_never_overwritten(tmp_path):
    shards = {"a.jsonl": lines([{"text": LEAK, "contaminated": "no"}])}
    with pytest.raises(integrity.InputError, match="already has a field 'contaminated'"):
        tagged(tmp_path, shards)
    (record,) = records_in(tagged(tmp_path, shards, tag_prefix="week").path / "a.jsonl")
    assert (record["contaminated"], record["week_contaminated"]) == ("no", True)


@pytest.mark.parametrize(("folder", "corpus"), [("mix", "mix"), ("mix", "mix/**/*.jsonl"), ("mix[1]", "mix[1]")])
def test_files_that_came_after_the_scan_are_named(tmp_path, monkeypatch, folder, corpus):
    monkeypatch.chdir(tmp_path)
    benchmark = put(tmp_path / folder / "bench.jsonl", lines(ITEMS))  # The scan leaves it out.
    put(tmp_path / folder / "old" / "a.jsonl", lines(RECORDS))
    scanned = integrity.scan(benchmark, corpus, tmp_path / "audit", workers=1)
    monkeypatch.chdir(tmp_path / folder)
    assert integrity.clean(scanned, dry_run=True).warnings == ()

    added = put(tmp_path / folder / "new" / "a.jsonl", lines(RECORDS))
    (warning,) = integrity.clean(scanned, tmp_path / "copy").warnings
    assert "lacks 1 file" in warning and str(added) in warning

    (tmp_path / folder / "old").rename(tmp_path / "elsewhere")
    with pytest.raises(integrity.InputError, match="moved or removed since the scan, which read it at"):
        integrity.clean(scanned, dry_run=True)
