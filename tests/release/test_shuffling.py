"""Options are shuffled so that each answer stays right, however it is written, or else they are left."""

import json
from collections import Counter

import pytest

import integrity
from integrity.benchmark.load import load
from integrity.workflows.probe.declared import declared_shuffle
from tests.release.made_up import header_of, items, lettered, records_of, repository

L = "ABCD"
# Each layout writes options and the position of the right one into a record.
LAYOUTS = {
    "letter": lambda o, r: {"choices": o, "answer": L[r]},
    "small letter in brackets": lambda o, r: {"choices": o, "answer": f"({L[r].lower()})"},
    "index from 0": lambda o, r: {"choices": o, "answer": r},
    "index from 1": lambda o, r: {"choices": o, "answer": r + 1},
    "index as text": lambda o, r: {"choices": o, "label": str(r + 1)},
    "text": lambda o, r: {"choices": o, "answer": o[r]},
    "text and index": lambda o, r: {"options": o, "answer": o[r], "answer_index": r},
    "a second key of any name": lambda o, r: {"options": o, "answer": L[r], "meta": {"cop": r + 1}, "label": 1},
    "keys in lists": lambda o, r: {"choices": o, "answer": [L[r]], "gold": [r]},
    "dict": lambda o, r: {"choices": dict(zip(L, o, strict=True)), "answer": L[r]},
    "columns": lambda o, r: {**dict(zip(L, o, strict=True)), "answer": L[r]},
    "named columns": lambda o, r: {f"option_{L[p]}": t for p, t in enumerate(o)} | {"answer": f"option_{L[r]}"},
    "parallel lists": lambda o, r: {"choices": {"text": o, "label": list("1234")}, "answerKey": str(r + 1)},
    "objects": lambda o, r: {"choices": [{"label": c, "text": t} for c, t in zip(L, o, strict=True)], "answer": L[r]},
    "labelled texts": lambda o, r: {"choices": [f"{c}) {t}" for c, t in zip(L, o, strict=True)], "answer": L[r]},
    "scores": lambda o, r: {"target_scores": {text: int(place == r) for place, text in enumerate(o)}},
    "JSON in a cell": lambda o, r: {"choices": json.dumps(o), "answer": L[r]},
    "Python in a cell": lambda o, r: {"choices": repr(o), "answer": L[r]},
    "labels in a cell": lambda o, r: {"options": "a ) {} , b ) {} , c ) {} , d ) {}".format(*o), "correct": "abcd"[r]},
}  # fmt: skip


def released(tmp_path, records, **flags):
    result = integrity.release(
        repository(tmp_path / "q", {"test.jsonl": records}), tmp_path / "o", shuffle=True, **flags
    )
    return result, {record["id"]: record for record in records_of(tmp_path / "o" / "test.jsonl")}


@pytest.mark.parametrize("layout", [*LAYOUTS, "in the question"])
def test_the_answer_stays_right_and_its_spelling_the_same(tmp_path, layout):
    def written(item, options):
        right = options.index(item["options"][item["right"]])
        if layout in LAYOUTS:
            return {"id": item["id"], "question": item["question"], **LAYOUTS[layout](options, right)}
        listed = "".join(f"\n({letter}) {option}" for letter, option in zip(L, options, strict=True))
        return {"id": item["id"], "input": f"{item['question']}\nOptions:{listed}", "target": f"({L[right]})"}

    originals = items(24)
    result, records = released(tmp_path, [written(item, item["options"]) for item in originals], seed=1)

    assert (result.shuffled.options_shuffled, result.warnings) == (24, ())
    assert list(records) != [item["id"] for item in originals]
    moved = 0
    for item in originals:
        record = records[item["id"]]
        text = json.dumps(record).replace(item["question"], "")
        order = sorted(item["options"], key=lambda option: text.index(option))
        assert json.dumps(record) == json.dumps(written(item, order) | {"canary": result.canary})
        moved += order != item["options"]
    assert moved >= 20


@pytest.mark.parametrize("spelling", [int, str])
def test_a_number_that_is_an_options_text_is_not_moved_as_a_key(tmp_path, spelling):
    records = [
        record | {"choices": list(map(spelling, [2, 1, 3, 10 + row])), "answer": spelling([1, 2, 3, 10 + row][row % 4])}
        for row, record in enumerate(lettered(20))
    ]

    result, after = released(tmp_path, records, seed=1)

    assert result.shuffled.options_shuffled == 20
    assert [after[record["id"]]["answer"] for record in records] == [record["answer"] for record in records]


@pytest.mark.parametrize(
    ("further", "is_shuffled"),
    [({"version": 1, "level": 0}, True), ({"gold": 0}, True), ({"hits": [1, 0, 0, 0]}, False)],
)
def test_where_the_first_option_is_always_right_a_constant_is_a_key_only_by_its_name(tmp_path, further, is_shuffled):
    records = [record | {"answer": "A"} | further for record in lettered(20)]

    result, after = released(tmp_path, records, seed=1)

    assert bool(result.shuffled.options_shuffled) is is_shuffled
    for record in after.values():
        assert {name: record[name] for name in further} == {
            name: L.index(record["answer"]) if name == "gold" else value for name, value in further.items()
        }


def test_every_order_is_as_likely_the_old_one_too(tmp_path):
    from scipy.stats import chisquare

    records = lettered(720)
    _, after = released(tmp_path, records, seed=1)

    orders = Counter(tuple(map(record["choices"].index, after[record["id"]]["choices"])) for record in records)
    assert len(orders) == 24
    assert chisquare(list(orders.values())).pvalue > 0.01


UNSAFE = [
    {"choices": ["lark", "wren", "owl", "None of the above"]},
    {"choices": ["lark", "wren", "both A and B", "owl"]},
    {"choices": ["云雀", "鹪鹩", "猫头鹰", "以上都是"]},
    {"choices": ["lark", "wren", "lark", "owl"]},
    {"choices": ["B", "A", "D", "C"]},
    {"question": "Why is the second option wrong, and which bird is meant instead?"},
    {"question": "Which sings at night? A. lark B. wren C. owl D. tit", "choices": ["lark", "wren", "owl", "tit"]},
    {"explanation": "Only that one sings at night, so the answer is B."},
    {"explanation": "A is wrong, since it sleeps at night."},
    {"explanation": "它在夜里唱歌，故选C。"},
    {"explanation": "We can rule out (d), since it sleeps."},
    {"explanation": "The last option sleeps at night."},
    {"votes": [3, 0, 1, 0]},
    {"meta": {"votes": {"A": 3, "B": 0, "C": 1, "D": 0}}},
    {"answer": "C", "old_answer": 2},
    {"answer": ""},
]


def test_options_stay_wherever_something_may_refer_to_their_places(tmp_path):
    records = [record | {"explanation": f"A bird sings {row} songs."} for row, record in enumerate(lettered(40))]
    records[: len(UNSAFE)] = [record | change for record, change in zip(records, UNSAFE, strict=False)]

    result, after = released(tmp_path, records, seed=1)

    unsafe = records[: len(UNSAFE)]
    assert [after[record["id"]] for record in unsafe] == [record | {"canary": result.canary} for record in unsafe]
    shuffled = header_of(tmp_path / "o")["shuffled"]
    assert (shuffled["seed"], shuffled["orders"]) == (1, ["items", "options"])
    assert set(shuffled["options_left"]) == {record["id"] for record in unsafe}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda row: {"answer": 1 + row % 3}, "from 0 or from 1"),
        (lambda row: {"answer": 1}, "from 0 or from 1"),
        (lambda row: {"choices": ["yes", "no", "maybe", "never"]}, "classes"),
        (lambda row: {f"why_{letter}": f"reason {row}" for letter in "abcd"}, "an entry for each option"),
    ],
)
def test_a_whole_file_is_left_and_the_card_claims_no_shuffled_options(tmp_path, change, reason):
    records = [record | change(row) for row, record in enumerate(lettered(12))]

    result, after = released(tmp_path, records, seed=1)

    assert [after[record["id"]]["choices"] for record in records] == [record["choices"] for record in records]
    assert reason in next(iter(result.shuffled.options_left))
    assert header_of(tmp_path / "o")["shuffled"] == {"seed": 1, "orders": ["items"]}


def test_probe_knows_a_left_item_without_an_id_even_after_rows_have_gone(tmp_path):
    records = [{key: record[key] for key in list(record)[1:]} for record in lettered(12)]
    records[3] |= {"note": "See option B."}
    first, second = tmp_path / "first", tmp_path / "second"
    integrity.release(repository(tmp_path / "q", {"test.jsonl": records}), first, shuffle=True, seed=1)
    integrity.release(first, second, hold_back="40%", seed=2)

    for folder in (first, second):
        benchmark = load(folder / "test.jsonl")
        left = declared_shuffle(benchmark).options_left
        assert [item.question for item in benchmark.items if item.id in left] == [records[3]["question"]]


def test_a_seed_repeats_a_shuffle_and_is_new_otherwise(tmp_path):
    quiz = repository(tmp_path / "quiz", {"test.jsonl": [record | {"canary": "ours"} for record in lettered(20)]})

    seed = integrity.release(quiz, tmp_path / "a", shuffle=True).seed
    integrity.release(quiz, tmp_path / "b", shuffle=True, seed=seed)
    integrity.release(quiz, tmp_path / "c", shuffle=True)

    a, b, c = (records_of(tmp_path / name / "test.jsonl") for name in "abc")
    assert a == b != c
