import json

import numpy as np
import pytest

import integrity
from integrity.scores.inspect_logs import zipfile
from tests.samples import ITEMS, LEAK, lines, put

A, B = [1, 1, 1, 1, 1, 1, 1, 1, 0, 1], [0, 0, 0, 0, 0, 0, 0, 1, 0, 1]  # seven discordant items: p = 2 / 2**7
WIDE = "id,a,b\n" + "".join(f"q{n},{a},{b}\n" for n, (a, b) in enumerate(zip(A, B, strict=True)))


def table(scores, first=0):
    return "id,score\n" + "".join(f"{n},{score}\n" for n, score in enumerate(scores, first))


def wide(**columns):
    return [dict(zip(("id", *columns), row, strict=True)) for row in zip(range(10**6), *columns.values(), strict=False)]


def halves(n):
    return [{"id": at, "verdict": "contaminated" if at < n // 2 else "clean"} for at in range(n)]


@pytest.mark.parametrize(
    "files",
    [
        {"s.csv": WIDE},
        {"s.csv": WIDE + "Total,9,2\n"},
        {
            "s.csv": "Results\n\n"
            + WIDE.replace(",1", ";1.0").replace(",0", ";0.0").replace(",", ";").replace(".", ",").replace("id", "ID")
        },
        {"s.tsv": WIDE.replace(",1", "\tTRUE").replace(",0", "\tFALSE").replace(",", "\t").encode("utf-16")},
        {"s.csv": WIDE.replace(",1", ",100%").replace(",0", ",0%")},
        {"a.csv": table(A), "b.csv": table([100 * score for score in B])},
        {
            "s.jsonl": lines(
                {"item_id": n, "model": name, "correct": bool(own[n]), "tokens": 7}
                for name, own in (("a", A), ("b", B))
                for n in range(10)
            )
        },
        {"a.json": json.dumps(dict(enumerate(A))), "b.csv": table(B)},
    ],
)
def test_tables_in_every_layout(cli, tmp_path, files):
    (found,) = cli("compare", *(put(tmp_path / name, data) for name, data in files.items()), "--json").json[
        "comparisons"
    ]
    expected = {"a": "a", "b": "b", "slice": "all", "n": 10, "test": "mcnemar", "verdict": "a_better"}
    assert {key: found[key] for key in expected} == expected
    assert (found["difference"], found["p"]) == pytest.approx((0.7, 2 / 2**7))


@pytest.mark.parametrize("test", [None, "randomisation", "bootstrap", "t", "wilcoxon"])
@pytest.mark.parametrize("scores", [A, [0.3, 0.9, 0.4] * 9, [0.5] * 9, [1], [0.2]])
def test_identical_constant_and_single_scores(cli, tmp_path, scores, test):
    arguments = [
        "compare",
        put(tmp_path / "a.csv", table(scores)),
        put(tmp_path / "b.csv", table(scores)),
        *(["--test", test] if test else []),
    ]
    (found,) = cli(*arguments, "--json").json["comparisons"]
    assert (found["p"], found["verdict"]) == (1, "inconclusive")
    assert "nan" not in cli(*arguments).out


def test_a_constant_lead_is_tested_by_randomisation():
    (found,) = integrity.compare(wide(a=[0.75] * 8, b=[0.25] * 8), test="t").comparisons
    assert (found.test, found.p) == ("randomisation", 2 / 2**8)


@pytest.mark.parametrize(("verdict", "message"), [("contaminated", "no clean slice"), ("clean", "nothing to compare")])
def test_an_empty_slice(cli, tmp_path, verdict, message):
    slices = put(tmp_path / "slices.csv", "id,verdict\n" + "".join(f"q{n},{verdict}\n" for n in range(10)))
    outcome = cli("compare", put(tmp_path / "s.csv", WIDE), "--slices", slices)
    assert outcome.code == 0
    assert message in outcome.err
    assert "nan" not in outcome.out


def test_missing_extra_and_repeated_items_are_reported(tmp_path):
    analysis = integrity.compare(
        put(tmp_path / "a.csv", table([*A[:-1], "NaN"]) + "0,1\n"), put(tmp_path / "b.csv", table([*B, 1]))
    )
    assert analysis.comparisons[0].n == 9
    for message in ("a: rows without a score", "a: averaged the repeated rows", "b: 2 of its 11 items are missing"):
        assert any(warning.startswith(message) for warning in analysis.warnings)


def test_percentages_beside_fractions(tmp_path):
    analysis = integrity.compare(
        put(tmp_path / "a.csv", table([0.5, 0.25, 0.9])), put(tmp_path / "b.csv", table([50, 25, 90]))
    )
    assert (analysis.comparisons[0].difference, analysis.comparisons[0].p) == (pytest.approx(0), 1)
    assert "read as percentages" in analysis.warnings[0]


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        ({"a.csv": table(A), "b.csv": table(B, 1)}, [], "b numbers its items from 1, and a from 0"),
        ({"a.csv": table(A), "b.csv": WIDE}, [], "no item in common"),
        ({"a.csv": table(A), "b.csv": "score\n1\n0\n"}, [], "b has no id column"),
        ({"a.csv": table([1, 0, "good"])}, [], "a.csv, row 4: 'good'"),
        ({"a.csv": "id,remark\n1,fine\n"}, [], "Its columns are id, remark"),
        ({"a.csv": table(A)}, ["--group", "passage"], "--group passage"),
        ({"a.csv": table(A)}, ["--reference", "missing.csv"], "no such file or system"),
        ({"a.csv": WIDE}, ["--test", "z"], "Choose among mcnemar"),
        (
            {"a.csv": "id,score,day\n1,1,01/02/2024\n"},
            ["--date-column", "day", "--date", "2024-01-15"],
            "day first or month first",
        ),
        ({"a.txt": "Guten Tag\nGute Nacht\n"}, [], "--gold"),
    ],
)
def test_errors_name_their_cause(cli, tmp_path, files, flags, message):
    outcome = cli("compare", *(put(tmp_path / name, data) for name, data in files.items()), *flags)
    assert outcome.code == 2
    assert message in outcome.err


def test_logs_join_an_audit_by_text_whatever_their_ids(tmp_path):
    audit = integrity.scan([{"question": item["question"]} for item in ITEMS], [LEAK], tmp_path / "audit")
    with zipfile.ZipFile(tmp_path / "run.eval", "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("header.json", json.dumps({"status": "success", "eval": {"model": "inspected"}}))
        for number, item in enumerate(ITEMS, 1):
            sample = {
                "id": number,
                "input": f"Solve this.\n{item['question']}\nANSWER:",
                "scores": {"match": {"value": "CII"[number - 1]}},
            }
            archive.writestr(f"samples/{number}_epoch_1.json", json.dumps(sample))
    rows = [
        {"doc_id": 2 - row, "doc": item, "filter": name, "acc": float(row > 0)}
        for name in ("strict", "loose")
        for row, item in enumerate(ITEMS)
    ]
    analysis = integrity.compare(tmp_path / "run.eval", put(tmp_path / "harness.jsonl", lines(rows)), audit=audit)
    assert [(own.slice, own.score) for own in analysis.scores if own.slice != "all"] == [
        ("clean", 0),
        ("contaminated", 1),
        ("clean", 1),
        ("contaminated", 0),
    ]
    assert any("took the filter strict; --filter chooses another (loose)" in note for note in analysis.notes)
    assert [effect.verdict for effect in analysis.effects] == ["not_identifiable"] * 2
    assert "--reference" in analysis.effects[0].detail
    assert json.loads((audit.path / "analyses" / "compare.json").read_text())["family_size"] == 3
    with pytest.raises(integrity.InputError, match="from 1, and the audit from 0"):
        integrity.compare(put(tmp_path / "a.csv", table([1, 0, 0], 1)), audit=audit)
    with pytest.raises(integrity.InputError, match="same ids for different questions"):
        integrity.compare(
            [{"id": n, "score": 1, "question": f"Name lake number {n} please"} for n in range(3)], audit=audit
        )


def test_groups_are_the_unit():
    scores = wide(a=[1] * 40, b=[0] * 40, passage=[f"p{n // 10}" for n in range(40)])
    analysis = integrity.compare(scores, group="passage")
    assert (analysis.comparisons[0].units, analysis.comparisons[0].p) == (4, 2 / 2**4)
    assert "too few groups (4)" in analysis.warnings[0]
    assert "4 groups of 40 items" in analysis.sentences[0]


def test_seeds_are_averaged_and_prompts_are_a_sample():
    rows = [
        {"id": n, "system": name, "seed": seed, "score": own[n]}
        for name, own in (("a", A), ("b", B))
        for n in range(10)
        for seed in range(5)
    ]
    assert integrity.compare(rows).comparisons[0].p == 2 / 2**7
    levels = {"a": (90, 90, 40), "b": (50, 50, 60)}
    rows = [
        {"id": n, "system": name, "prompt": f"v{at}", "score": n < level}
        for name, own in levels.items()
        for at, level in enumerate(own)
        for n in range(100)
    ]
    analysis = integrity.compare(rows)
    assert (analysis.comparisons[0].test, analysis.comparisons[0].verdict) == ("crossed", "inconclusive")
    assert (analysis.prompts[0].mean, analysis.prompts[0].rank_flips) == (pytest.approx(2.2 / 3), ("b",))


def test_equivalence_needs_a_margin():
    scores = wide(a=[1] * 50 + [0] * 950, b=[0] * 950 + [1] * 50)
    verdicts = [integrity.compare(scores, margin=margin).comparisons[0] for margin in (None, 0.01, 0.02)]
    assert [entry.verdict for entry in verdicts] == ["inconclusive", "inconclusive", "equivalent"]
    assert verdicts[0].minimum_detectable == pytest.approx(2.8016 * (0.1 / 1000) ** 0.5, rel=1e-4)


def test_a_ranking_that_only_the_contaminated_items_carry():
    (ranking,) = integrity.compare(
        wide(a=[1] * 50 + [0, 0, 1, 0, 0] * 10, b=[0] * 50 + [1, 0, 1, 0, 1] * 10), slices=halves(100)
    ).rankings
    assert (ranking.verdict, ranking.changed, ranking.change) == ("reversed", True, pytest.approx(1.4))


def test_twins_need_a_reference():
    rng = np.random.default_rng(0)
    original, honest = 1 * (rng.random((2, 400)) < 0.8)
    twins = {
        name: [
            {"id": f"t{n}", "original_id": n, "score": int(score and rng.random() < kept)}
            for n, score in enumerate(own)
        ]
        for name, own, kept in (("a", original, 0.6), ("b", honest, 0.9))
    }
    scores = wide(a=original.tolist(), b=honest.tolist())
    (alone,) = integrity.compare(scores, system="a", twins={"a": twins["a"]}).twins
    (held,) = integrity.compare(scores, reference="b", twins=twins).twins
    assert (alone.verdict, held.verdict, held.reference) == ("not_identifiable", "advantage", "b")
    assert alone.drop_p < 1e-9
    assert 0 < held.excess < held.drop


def test_f1_from_predictions():
    labels = [1, 1, 1, 0, 0, 0]
    assert integrity.compare(wide(prediction=[1, 1, 0, 1, 1, 0], label=labels)).scores[0].score == pytest.approx(4 / 7)
    assert integrity.compare(wide(prediction=[1, 1, 0, 1, 1, 0], label=labels), metric="macro-f1").scores[
        0
    ].score == pytest.approx((4 / 7 + 2 / 5) / 2)


def test_dates_in_any_spelling_make_the_same_slices():
    spellings = [
        "2024-01-31",
        "31.01.2024",
        "Jan 31, 2024",
        "31/1/24",
        1706659200000,
        "45322",
        "2024-01",
        "2024-02-01T00:00:00Z",
        "1 February 2024",
        "2024",
    ]
    analysis = integrity.compare(wide(score=A, day=spellings), date_column="day", date="2024-02-01")
    assert {own.slice: own.n for own in analysis.scores} == {"all": 10, "contaminated": 7, "clean": 2}


def test_the_demo_goes_on_to_a_comparison(cli):
    assert "parrot has an advantage" in cli("demo").out
    assert cli("demo", "--json").json["totals"]["contaminated"] == 16


def test_repeated_ids_that_are_no_samples():
    by_subject = integrity.compare(
        [{"id": n, "subject": subject, "score": 1} for subject in ("art", "law") for n in range(5)]
    )
    assert by_subject.scores[0].n == 10
    by_run = integrity.compare([{"id": n, "run": run, "score": 1} for run in ("llama", "gpt") for n in range(5)])
    assert "rename the column to `system`" in by_run.warnings[0]
    assert [own.system for own in integrity.compare(wide(n_tokens=[90] * 10, a=A, b=B)).scores] == ["a", "b"]
