"""`integrity compare`, from files and tables to verdicts."""

import json
import logging
import zipfile

import numpy as np
import pytest

import integrity
from tests.samples import ITEMS, LEAK, lines, put

# A is right on seven items where B is wrong, and never the reverse, so McNemar's exact p is 2 / 2**7.
A = [1, 1, 1, 1, 1, 1, 1, 1, 0, 1]
B = [0, 0, 0, 0, 0, 0, 0, 1, 0, 1]
P_OF_A_AGAINST_B = 2 / 2**7


def one_system_csv(scores, first_id=0):
    return "id,score\n" + "".join(f"{id_},{score}\n" for id_, score in enumerate(scores, first_id))


def two_systems_csv(separator=",", right="1", wrong="0", id_column="id"):
    """Spell the scores of A and B as a table with a column for each."""
    rows = [(id_column, "a", "b")]
    for number, scores in enumerate(zip(A, B, strict=True)):
        rows.append((f"q{number}", *(right if score else wrong for score in scores)))
    return "".join(separator.join(row) + "\n" for row in rows)


def long_records(**shared_fields):
    """Give the scores of A and B with a record for each system and item."""
    return [
        {"item_id": id_, "model": name, "correct": bool(score), **shared_fields}
        for name, scores in (("a", A), ("b", B))
        for id_, score in enumerate(scores)
    ]


def wide_records(**columns):
    """Turn columns of equal length into records, with ids from 0."""
    rows = zip(*columns.values(), strict=True)
    return [{"id": id_, **dict(zip(columns, row, strict=True))} for id_, row in enumerate(rows)]


def first_half_contaminated(items):
    return [{"id": id_, "verdict": "contaminated" if id_ < items // 2 else "clean"} for id_ in range(items)]


def write_files(folder, files):
    return [put(folder / name, contents) for name, contents in files.items()]


def slice_sizes(analysis):
    return {scored.slice: scored.n for scored in analysis.scores}


# Reading and joining scores

LAYOUTS = {
    "a column for each system": {"s.csv": two_systems_csv()},
    "a row of totals": {"s.csv": two_systems_csv() + "Total,9,2\n"},
    "a title and decimal commas": {"s.csv": "Results\n\n" + two_systems_csv(";", "1,0", "0,0", id_column="ID")},
    "booleans in UTF-16": {"s.tsv": two_systems_csv("\t", "TRUE", "FALSE").encode("utf-16")},
    "percent signs": {"s.csv": two_systems_csv(right="100%", wrong="0%")},
    "a file for each system": {"a.csv": one_system_csv(A), "b.csv": one_system_csv([100 * score for score in B])},
    "a row for each system and item": {"s.jsonl": lines(long_records(tokens=7))},
    "a mapping from id to score": {"a.json": json.dumps(dict(enumerate(A))), "b.csv": one_system_csv(B)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_a_table_gives_the_same_comparison(cli, tmp_path, layout):
    (comparison,) = cli("compare", *write_files(tmp_path, LAYOUTS[layout]), "--json").json["comparisons"]
    expected = {"a": "a", "b": "b", "slice": "all", "n": 10, "test": "mcnemar", "verdict": "a_better"}
    assert {key: comparison[key] for key in expected} == expected
    assert (comparison["difference"], comparison["p"]) == pytest.approx((0.7, P_OF_A_AGAINST_B))


def test_missing_extra_and_repeated_items_are_reported(tmp_path):
    files = {"a.csv": one_system_csv([*A[:-1], "NaN"]) + "0,1\n", "b.csv": one_system_csv([*B, 1])}
    analysis = integrity.compare(write_files(tmp_path, files))
    assert analysis.comparisons[0].n == 9
    for message in ("a: rows without a score", "a: averaged the repeated rows", "b: 2 of its 11 items are missing"):
        assert any(warning.startswith(message) for warning in analysis.warnings)


def test_percentages_beside_fractions_become_fractions(tmp_path):
    files = {"a.csv": one_system_csv([0.5, 0.25, 0.9]), "b.csv": one_system_csv([50, 25, 90])}
    analysis = integrity.compare(write_files(tmp_path, files))
    assert (analysis.comparisons[0].difference, analysis.comparisons[0].p) == (pytest.approx(0), 1)
    assert "read as percentages" in analysis.warnings[0]


def test_ids_that_restart_in_each_subject_are_different_items():
    records = [{"id": id_, "subject": subject, "score": 1} for subject in ("art", "law") for id_ in range(5)]
    assert integrity.compare(records).scores[0].n == 10


def test_runs_that_look_like_systems_get_a_warning():
    records = [{"id": id_, "run": run, "score": 1} for run in ("llama", "gpt") for id_ in range(5)]
    assert "rename the column to `system`" in integrity.compare(records).warnings[0]


def test_a_column_of_token_counts_is_no_system():
    analysis = integrity.compare(wide_records(n_tokens=[90] * 10, a=A, b=B))
    assert [scored.system for scored in analysis.scores] == ["a", "b"]


def test_where_keeps_only_the_matching_rows():
    records = wide_records(a=A, b=B, platform=["web"] * 7 + ["desk"] * 3)
    (comparison,) = integrity.compare(records, where="platform = Web").comparisons
    assert (comparison.n, comparison.difference) == (7, 1)


@pytest.mark.parametrize(("metric", "expected"), [(None, 4 / 7), ("macro-f1", (4 / 7 + 2 / 5) / 2)])
def test_predictions_are_scored_by_f1(metric, expected):
    records = wide_records(prediction=[1, 1, 0, 1, 1, 0], label=[1, 1, 1, 0, 0, 0])
    assert integrity.compare(records, metric=metric).scores[0].score == pytest.approx(expected)


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        ({"a.csv": one_system_csv(A), "b.csv": one_system_csv(B, 1)}, [], "b numbers its items from 1, and a from 0"),
        ({"a.csv": one_system_csv(A), "b.csv": two_systems_csv()}, [], "no item in common"),
        ({"a.csv": one_system_csv(A), "b.csv": "score\n1\n0\n"}, [], "b has no id column"),
        ({"a.csv": one_system_csv([1, 0, "good"])}, [], "a.csv, row 4: 'good'"),
        ({"a.csv": "id,remark\n1,fine\n"}, [], "Its columns are id, remark"),
        ({"a.csv": one_system_csv(A)}, ["--group", "passage"], "--group passage"),
        ({"a.csv": one_system_csv(A)}, ["--reference", "missing.csv"], "no such file or system"),
        ({"a.txt": "Guten Tag\nGute Nacht\n"}, [], "--gold"),
        (
            {"a.csv": "id,score,day\n1,1,01/02/2024\n"},
            ["--date-column", "day", "--date", "2024-01-15"],
            "day first or month first",
        ),
    ],
)
def test_errors_in_the_files_name_their_cause(cli, tmp_path, files, flags, message):
    outcome = cli("compare", *write_files(tmp_path, files), *flags)
    assert outcome.code == 2
    assert message in outcome.err


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"test": "z"}, "Choose among mcnemar, randomisation, bootstrap, t, wilcoxon."),
        ({"test": "crossed"}, "--test 'crossed' is unknown"),
        ({"correction": "sidak"}, "Choose among holm, bh, none."),
        ({"suspect": "all"}, "Choose among clean, contaminated."),
        ({"alpha": 0.95}, "--alpha must lie between"),
        ({"margin": 0}, "--margin must be above 0"),
        ({"resamples": 10}, "--resamples must lie between"),
        ({"seed": -1}, "--seed must be 0 or more"),
        ({"where": "platform"}, "--where takes COLUMN=VALUE"),
        ({"date": "2024"}, "--date-column and --date go together"),
        ({"date": "2024", "date_column": "day", "slices": "slices.csv"}, "Give only one"),
        ({"rule": "gpt3"}, "Give --audit too"),
    ],
)
def test_bad_keywords_are_refused_by_the_python_function(keywords, message):
    with pytest.raises(integrity.InputError, match=message):
        integrity.compare(long_records(), **keywords)


def test_notes_and_warnings_are_logged_once_and_nothing_is_printed(caplog, capsys):
    with caplog.at_level(logging.INFO, "integrity"):
        analysis = integrity.compare(long_records(), slices=[{"id": 0, "verdict": "clean"}])
    assert analysis.notes and analysis.warnings
    assert [(record.levelname, record.message) for record in caplog.records] == [
        *(("INFO", f"Note: {note}.") for note in analysis.notes),
        *(("WARNING", warning) for warning in analysis.warnings),
    ]
    assert capsys.readouterr().out == ""


# Slices


@pytest.fixture
def audit(tmp_path):
    """An audit of three items without ids, of which the first is contaminated."""
    return integrity.scan([{"question": item["question"]} for item in ITEMS], [LEAK], tmp_path / "audit")


def write_inspect_log(path, grades):
    """Inspect numbers the items from 1, and logs the whole prompt in place of the question."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.json", json.dumps({"status": "success", "eval": {"model": "inspected"}}))
        for id_, (item, grade) in enumerate(zip(ITEMS, grades, strict=True), start=1):
            prompt = f"Solve this.\n{item['question']}\nANSWER:"
            sample = {"id": id_, "input": prompt, "scores": {"match": {"value": grade}}}
            archive.writestr(f"samples/{id_}_epoch_1.json", json.dumps(sample))
    return path


def test_logs_join_an_audit_by_text_whatever_their_ids(tmp_path, audit):
    inspect_log = write_inspect_log(tmp_path / "run.eval", ["C", "I", "I"])
    numbered_backwards = [
        {"doc_id": 2 - row, "doc": item, "filter": filter_name, "acc": float(row > 0)}
        for filter_name in ("strict", "loose")
        for row, item in enumerate(ITEMS)
    ]
    lm_eval_log = put(tmp_path / "harness.jsonl", lines(numbered_backwards))

    analysis = integrity.compare(inspect_log, lm_eval_log, audit=audit)

    on_slices = [(scored.slice, scored.score) for scored in analysis.scores if scored.slice != "all"]
    assert on_slices == [("clean", 0), ("contaminated", 1), ("clean", 1), ("contaminated", 0)]
    assert any("took the filter strict; --filter chooses another (loose)" in note for note in analysis.notes)
    assert [effect.verdict for effect in analysis.effects] == ["not_identifiable", "not_identifiable"]
    assert "--reference" in analysis.effects[0].detail
    assert json.loads((audit.path / "analyses" / "compare.json").read_text())["family_size"] == 3


def test_scores_that_do_not_fit_the_audit_are_refused(tmp_path, audit):
    with pytest.raises(integrity.InputError, match="from 1, and the audit from 0"):
        integrity.compare(put(tmp_path / "a.csv", one_system_csv([1, 0, 0], first_id=1)), audit=audit)
    other_questions = [{"id": id_, "score": 1, "question": f"Name lake number {id_} please"} for id_ in range(3)]
    with pytest.raises(integrity.InputError, match="same ids for different questions"):
        integrity.compare(other_questions, audit=audit)


def test_slicing_by_a_published_rule_is_stated_for_the_paper(tmp_path):
    audit = integrity.scan(ITEMS, [LEAK], tmp_path / "audit", rules="gpt3")
    analysis = integrity.compare([{"id": item["id"], "score": 1} for item in ITEMS], audit=audit, rule="gpt3")
    assert slice_sizes(analysis) == {"all": 3, "clean": 2, "contaminated": 1}
    assert analysis.sentences[-1] == "The items were sliced by the published rule gpt3."


@pytest.mark.parametrize(("verdict", "message"), [("contaminated", "no clean slice"), ("clean", "nothing to compare")])
def test_an_empty_slice_is_explained(cli, tmp_path, verdict, message):
    slices = put(tmp_path / "slices.csv", "id,verdict\n" + "".join(f"q{number},{verdict}\n" for number in range(10)))
    outcome = cli("compare", put(tmp_path / "s.csv", two_systems_csv()), "--slices", slices)
    assert outcome.code == 0
    assert message in outcome.err
    assert "nan" not in outcome.out


@pytest.mark.parametrize(("suspect", "clean", "contaminated"), [(None, 4, 3), ("clean", 6, 3), ("contaminated", 4, 5)])
def test_suspect_items_are_in_neither_slice_unless_moved(suspect, clean, contaminated):
    verdicts = ["clean"] * 4 + ["contaminated"] * 3 + ["suspect"] * 2 + ["unchecked"]
    analysis = integrity.compare(long_records(), slices=wide_records(verdict=verdicts), suspect=suspect)
    assert slice_sizes(analysis) == {"all": 10, "clean": clean, "contaminated": contaminated}


def test_dates_in_any_spelling_make_the_same_slices():
    before = ["2024-01-31", "31.01.2024", "Jan 31, 2024", "31/1/24", 1706659200000, "45322", "2024-01"]
    on_the_day = ["2024-02-01T00:00:00Z", "1 February 2024"]
    on_either_side = ["2024"]
    records = wide_records(score=A, day=before + on_the_day + on_either_side)
    analysis = integrity.compare(records, date_column="day", date="2024-02-01")
    assert slice_sizes(analysis) == {"all": 10, "contaminated": 7, "clean": 2}


# Tests of pairs


@pytest.mark.parametrize("test", [None, "randomisation", "bootstrap", "t", "wilcoxon"])
@pytest.mark.parametrize("scores", [A, [0.3, 0.9, 0.4] * 9, [0.5] * 9, [1], [0.2]])
def test_identical_systems_are_inconclusive_under_every_test(cli, tmp_path, scores, test):
    files = write_files(tmp_path, {"a.csv": one_system_csv(scores), "b.csv": one_system_csv(scores)})
    flags = ["--test", test] if test else []
    (comparison,) = cli("compare", *files, *flags, "--json").json["comparisons"]
    assert (comparison["p"], comparison["verdict"]) == (1, "inconclusive")
    assert "nan" not in cli("compare", *files, *flags).out


def test_a_constant_lead_is_tested_by_randomisation():
    (comparison,) = integrity.compare(wide_records(a=[0.75] * 8, b=[0.25] * 8), test="t").comparisons
    assert (comparison.test, comparison.p) == ("randomisation", 2 / 2**8)


@pytest.mark.parametrize("source", ["column", "table", "lines"])
def test_groups_are_the_unit(tmp_path, source):
    passages = [f"p{id_ // 10}" for id_ in range(40)]
    groups = {
        "column": "passage",
        "table": put(tmp_path / "passages.jsonl", lines(wide_records(passage=passages))),
        "lines": put(tmp_path / "passages.docs", "\n".join(passages)),
    }
    analysis = integrity.compare(wide_records(a=[1] * 40, b=[0] * 40, passage=passages), group=groups[source])
    assert (analysis.comparisons[0].units, analysis.comparisons[0].p) == (4, 2 / 2**4)
    assert "too few groups (4)" in analysis.warnings[0]
    assert "4 groups of 40 items" in analysis.sentences[0]


def test_seeds_are_averaged_and_do_not_count_as_items():
    records = [record for seed in range(5) for record in long_records(seed=seed)]
    assert integrity.compare(records).comparisons[0].p == P_OF_A_AGAINST_B


def test_a_lead_that_depends_on_the_prompt_is_inconclusive():
    right_answers_by_prompt = {"a": (90, 90, 40), "b": (50, 50, 60)}
    records = [
        {"id": id_, "system": name, "prompt": f"v{prompt}", "score": id_ < right_answers}
        for name, by_prompt in right_answers_by_prompt.items()
        for prompt, right_answers in enumerate(by_prompt)
        for id_ in range(100)
    ]
    analysis = integrity.compare(records)
    assert (analysis.comparisons[0].test, analysis.comparisons[0].verdict) == ("crossed", "inconclusive")
    assert (analysis.prompts[0].mean, analysis.prompts[0].rank_flips) == (pytest.approx(2.2 / 3), ("b",))


def test_equivalence_needs_a_margin():
    records = wide_records(a=[1] * 50 + [0] * 950, b=[0] * 950 + [1] * 50)
    comparisons = [integrity.compare(records, margin=margin).comparisons[0] for margin in (None, 0.01, 0.02)]
    assert [comparison.verdict for comparison in comparisons] == ["inconclusive", "inconclusive", "equivalent"]
    standard_errors_for_80_percent_power = 1.9600 + 0.8416
    expected = standard_errors_for_80_percent_power * (0.1 / 1000) ** 0.5
    assert comparisons[0].minimum_detectable == pytest.approx(expected, rel=1e-4)


# Rankings, references and twins


def test_a_ranking_that_only_the_contaminated_items_carry_is_reversed():
    records = wide_records(a=[1] * 50 + [0, 0, 1, 0, 0] * 10, b=[0] * 50 + [1, 0, 1, 0, 1] * 10)
    (ranking,) = integrity.compare(records, slices=first_half_contaminated(100)).rankings
    assert (ranking.verdict, ranking.changed, ranking.change) == ("reversed", True, pytest.approx(1.4))


def test_a_thin_slice_without_spread_is_not_taken_for_certain():
    """F1 is 1 in every resample of the three contaminated items, so their own variance is 0."""
    records = wide_records(prediction=[1, 1, 1] + [1, 0, 1, 0] * 50, label=[1, 1, 1] + [1, 1, 0, 0] * 50)
    slices = wide_records(verdict=["contaminated"] * 3 + ["clean"] * 200)
    (gap,) = integrity.compare(records, slices=slices, resamples=999).gaps
    assert gap.difference == pytest.approx(0.5)
    assert gap.naive_p > 0.1


@pytest.mark.parametrize(("references", "suggestive"), [(8, False), (2, True)])
def test_only_the_system_that_memorised_the_leaks_has_an_advantage(references, suggestive):
    rng = np.random.default_rng(0)
    difficulty = rng.random(400)

    def answers(ability):
        return (rng.random(400) * ability > difficulty / 2).astype(int).tolist()

    scores = wide_records(honest=answers(0.6), parrot=[1] * 200 + answers(0.6)[200:])
    panel = wide_records(**{f"r{number}": answers(0.4 + 0.06 * number) for number in range(references)})
    honest, parrot = integrity.compare(scores, reference=panel, slices=first_half_contaminated(400)).effects
    assert (honest.verdict, parrot.verdict) == ("no_evidence", "advantage")
    assert (parrot.references, parrot.suggestive) == (references, suggestive)


def test_a_reference_that_lacks_many_items_is_left_out():
    sparse = {"sparse": dict(enumerate(B[:8]))}
    analysis = integrity.compare({"a": dict(enumerate(A))}, reference=sparse, slices=first_half_contaminated(10))
    assert "the reference sparse lacks 2 of the 10 items, so it was left out." in analysis.warnings
    assert analysis.effects[0].verdict == "not_identifiable"


def test_a_drop_on_twins_counts_only_against_a_reference():
    rng = np.random.default_rng(0)
    of_a, of_b = (rng.random((2, 400)) < 0.8).astype(int).tolist()

    def on_twins(scores, share_kept):
        return [
            {"id": f"t{id_}", "original_id": id_, "score": int(score and rng.random() < share_kept)}
            for id_, score in enumerate(scores)
        ]

    records = wide_records(a=of_a, b=of_b)
    twins = {"a": on_twins(of_a, 0.6), "b": on_twins(of_b, 0.9)}
    (alone,) = integrity.compare(records, system="a", twins={"a": twins["a"]}).twins
    (against_b,) = integrity.compare(records, reference="b", twins=twins).twins
    assert (alone.verdict, against_b.verdict, against_b.reference) == ("not_identifiable", "advantage", "b")
    assert alone.drop_p < 1e-9
    assert 0 < against_b.excess < against_b.drop


def test_the_demo_goes_on_to_a_comparison(cli):
    assert "parrot has an advantage" in cli("demo").out
    assert cli("demo", "--json").json["totals"]["contaminated"] == 16
