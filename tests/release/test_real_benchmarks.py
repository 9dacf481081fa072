"""Published benchmarks go through `release`. Their data is not in this repository."""

import csv
import shutil

import pytest

import integrity
from tests.release.made_up import failures, repository
from tests.samples import SHARED

BENCHMARKS = SHARED / "data" / "benchmarks"
SUBJECTS = slice(4, None, 12)  # All subjects would take a minute.

pytestmark = pytest.mark.skipif(not BENCHMARKS.is_dir(), reason="the real benchmarks are not here")


def released(source, out, croissant):
    result = integrity.release(source, out, shuffle=True, hold_back="10%", seed=1)
    assert failures(integrity.check(out)) == {(each.check, each.key) for each in result.left if each.status == "fail"}
    assert not croissant(out).metadata.issues.errors
    return result


@pytest.mark.parametrize(("name", "has_header"), [("mmlu", False), ("cmmlu", True)])
def test_multiple_choice_keeps_every_answer(tmp_path, load, croissant, name, has_header):
    def content(cells):
        question, *options, key = cells[-6:]
        return question, tuple(sorted(options)), options["ABCD".index(key)]

    originals = {}
    (tmp_path / name / "test").mkdir(parents=True)
    for path in sorted((BENCHMARKS / name / "test").iterdir())[SUBJECTS]:
        shutil.copyfile(path, tmp_path / name / "test" / path.name)
        with path.open(newline="") as file:
            rows = list(csv.reader(file))[has_header:]
        originals |= {(f"test/{path.name}", row): content(cells) for row, cells in enumerate(rows)}

    result = released(tmp_path / name, tmp_path / "out", croissant)

    for dropped in result.dropped:
        del originals[dropped.file, dropped.row]
    rows = [row for folder in (result.path, result.private_path) for row in load(folder)["test"]]
    assert sorted(content(list(row.values())[:-1]) for row in rows) == sorted(originals.values())
    assert result.shuffled.options_shuffled > len(rows) / 2


def test_eleven_languages_stay_parallel(tmp_path, load, croissant):
    files = {f"{path.stem[-2:]}/test.tsv": path.read_bytes() for path in sorted((BENCHMARKS / "mgsm").glob("*.tsv"))}
    card = {"configs": [{"config_name": name[:2], "data_dir": name[:2]} for name in files]}

    result = released(repository(tmp_path / "mgsm", files, card), tmp_path / "out", croissant)

    assert len(result.subsets) == 11
    orders = set()
    for name, content in files.items():
        originals = [tuple(line.split("\t")) for line in content.decode().splitlines()]
        rows = [row for folder in (result.path, result.private_path) for row in load(folder, name[:2])["test"]]
        orders.add(tuple(originals.index((row["question"], str(row["answer"]))) for row in rows))
    (order,) = orders
    assert sorted(order) == list(range(250)) != list(order)
