import csv
import json

import krippendorff
import numpy as np
import pytest
from statsmodels.stats import inter_rater

import integrity
from tests.samples import DATA, needs_data, put

LEVELS = ["nominal", "ordinal", "interval"]


def table(tmp_path, rows, header="item,system,rater,rating"):
    return put(tmp_path / "ratings.csv", "\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def noisy(raters, missing=0.0):
    rng = np.random.default_rng(raters)
    grid = np.clip(rng.integers(1, 6, 60) + rng.integers(-1, 2, (raters, 60)), 1, 5) ** 2.0
    grid[rng.random(grid.shape) < missing] = np.nan
    return grid, [(item, "s", rater, value) for (rater, item), value in np.ndenumerate(grid)]


@pytest.mark.parametrize("level", LEVELS)
def test_alpha_equals_the_reference_with_gaps(tmp_path, level):
    grid, rows = noisy(4, missing=0.4)
    result = integrity.agreement(table(tmp_path, rows), level=level)
    assert result.alpha == pytest.approx(krippendorff.alpha(grid, level_of_measurement=level))
    assert result.alpha_interval[0] < result.alpha < result.alpha_interval[1]
    assert str(np.isnan(grid).sum()) in result.warnings[0]


def test_the_kappas_equal_statsmodels(tmp_path):
    grid, rows = noisy(2)
    expected = inter_rater.cohens_kappa(inter_rater.to_table(grid.T)[0]).kappa
    assert integrity.agreement(table(tmp_path, rows)).kappa == pytest.approx(expected)
    grid, rows = noisy(3)
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(grid.T)[0])
    assert integrity.agreement(table(tmp_path, rows)).kappa == pytest.approx(expected)


@needs_data
@pytest.mark.parametrize("level", LEVELS)
def test_squality(cli, level):
    path, outputs = DATA / "ratings" / "squality.csv", {}
    for row in csv.DictReader(path.read_text().splitlines()):
        outputs.setdefault((row["item"], row["system"]), []).append(float(row["overall"]))
    grid = np.array(list(outputs.values()))
    result = json.loads(cli("agreement", path, "--rating", "overall", "--level", level, "--json").out)
    assert result["alpha"] == pytest.approx(krippendorff.alpha(grid.T, level_of_measurement=level))
    assert result["kappa"] == pytest.approx(inter_rater.fleiss_kappa(inter_rater.aggregate_raters(grid)[0]))


def test_skewed_labels_warn_and_ac1_holds(tmp_path):
    rows = [(n, "s", "a", "no" if n == 0 else "Yes") for n in range(20)]
    rows += [(n, "s", "b", "no" if n == 1 else "yes") for n in range(20)]
    result = integrity.agreement(table(tmp_path, rows))
    chance = 2 * 0.95 * 0.05
    assert (result.raw_agreement, result.ac1) == pytest.approx((0.9, (0.9 - chance) / (1 - chance)))
    assert result.kappa < 0 and "95%" in result.warnings[0]


def test_a_generous_rater_does_not_make_a_system_win(cli, tmp_path):
    rows = [(n, system, "strict", 1 + n % 2 + (system == "[b]")) for n in range(20) for system in ("a", "[b]")]
    rows += [(n, "a", "kind", 5 + n % 2) for n in range(21)]
    result = integrity.agreement(path := table(tmp_path, rows), level="interval")
    assert [rater.bias for rater in result.raters] == [4, -4]
    assert (result.pairs[0].a, result.pairs[0].net_wins, result.pairs[0].items) == ("[b]", 1, 20)
    assert result.pairs[0].p < 0.001
    assert "[b] was rated on 20 of the 21" in cli("agreement", path).err


def test_an_order_effect_names_its_rater(tmp_path):
    rows = [(n, rater, 5 - n // 8 if rater == "tired" else n % 2, n) for n in range(40) for rater in ("tired", "fresh")]
    result = integrity.agreement(table(tmp_path, rows, "item,rater,rating,order"))
    assert result.warnings == ("The ratings of tired fall with their order.",)


def test_one_label_gives_no_alpha(cli, tmp_path):
    path = table(tmp_path, [(n, "s", rater, 3) for n in range(3) for rater in "ab"])
    assert json.loads(cli("agreement", path, "--json").out)["alpha"] is None


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ((1, "s", "b", "good"), "row 3"),
        ((1, "s", "A", 4), "rows 2 and 3"),
        ((1, "s", "", 4), "no rater"),
        ((2, "s", "b", 4), "two raters"),
    ],
)
def test_bad_rows_are_named(cli, tmp_path, second, message):
    outcome = cli("agreement", table(tmp_path, [(1, "s", "a", 3), second]))
    assert outcome.code == 2 and message in " ".join(outcome.err.split())


def test_unicode_forms_are_one_name_and_lone_ratings_are_counted(tmp_path):
    rows = [(1, "caf\u00e9", "a", 2), (1, "cafe\u0301", "b", "\uff12"), (2, "caf\u00e9", "a", 3)]
    result = integrity.agreement(table(tmp_path, rows))
    assert (result.outputs, result.raw_agreement) == (1, 1)
    assert "1 of 2" in result.warnings[0]
