"""Twins of Python problems: the names change everywhere, and the reference solution still passes the tests."""

import csv
import json
import re

import pytest

import integrity
from tests.samples import DATA, needs_data

COMPLETION = {
    "task_id": "Toy/0",
    "prompt": '''def is_long(word, min_size):
    return len(word) >= min_size


def count(words: list, min_size: int = 2) -> int:
    """Count the words of min_size letters or more, and count `words` only once.
    >>> count(["count", "a"])
    1
    """
''',
    "entry_point": "count",
    "canonical_solution": "    return [is_long(word, min_size) for word in words].count(True)  # as is_long says\n",
    "test": 'def check(candidate):\n    assert candidate(["words", "a"]) == count(["é", "ab"]) == 1\n',
}
REQUEST = {
    "task_id": 7,
    "text": "Write a function to find the longest of some words.",
    "code": "def longest(words, key=len): \r\n\treturn max(words, key=key)",
    "test_list": ["assert longest(['a', 'bb']) == 'bb'", "assert longest(['ccc', 'a']) == 'ccc'"],
}


def rows_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def twin_and_task_row(record, tmp_path, **fields):
    result = integrity.perturb([record], tmp_path / "twins.jsonl", **fields)
    (task_file,) = result.task_folder.glob("*_twins.jsonl")
    assert "--confirm_run_unsafe_code" in result.command
    return rows_of(result.path)[0], rows_of(task_file)[0]


def test_a_completion_is_renamed_in_every_part_and_still_passes(tmp_path):
    twin, row = twin_and_task_row(COMPLETION, tmp_path)
    exec(f"{row['prompt']}{twin['canonical_solution']}\n{row['target']}", {})
    with pytest.raises(AssertionError):
        exec(f"{row['prompt']}    return 0\n{row['target']}", {})

    name, words, min_size = re.search(r"def (\w+)\((\w+): list, (\w+)", twin["prompt"]).groups()
    assert not {name, words, min_size} & {"count", "words", "min_size"}
    assert (twin["entry_point"], twin["task_id"]) == (name, "Toy/0")
    assert f"Count the words of {min_size} letters or more, and count `{words}` only once." in twin["prompt"]
    assert f'>>> {name}(["count", "a"])' in twin["prompt"]
    assert "is_long" not in json.dumps(twin)
    assert '["words", "a"]' in twin["test"]


def test_a_request_shows_the_new_name_in_its_tests_and_still_passes(tmp_path):
    twin, row = twin_and_task_row(REQUEST, tmp_path)
    exec(f"{row['prompt']}{twin['code']}\n{row['target']}", {})
    assert twin["text"] == REQUEST["text"]
    assert "key=key" in twin["code"]
    assert "longest(" not in row["prompt"]
    assert twin["test_list"][0] in row["prompt"]


def test_tests_in_one_cell_of_a_table_are_renamed(tmp_path):
    with (tmp_path / "problems.csv").open("w", newline="") as file:
        csv.writer(file).writerows([REQUEST, (REQUEST | {"test_list": json.dumps(REQUEST["test_list"])}).values()])
    (twin,) = rows_of(integrity.perturb(tmp_path / "problems.csv", tmp_path / "twins.jsonl").path)
    exec("\n".join([twin["code"], *json.loads(twin["test_list"])]), {})
    assert "longest(" not in twin["code"]


@pytest.mark.parametrize(
    ("code", "test", "reason"),
    [
        ("def twice(x):\n    return eval('x * 2')", "assert twice(1) == 2", "uses eval"),
        ("from math import *\ndef twice(e):\n    return e * 2", "assert twice(1) == 2", "imports *"),
        ("def abs(x):\n    return x * 2", "assert abs(1) == 2", "Python's own"),
        ("def twice(x):\n    return x * 2", "run('twice(1)')", "used in another way"),
        ("def twice(x):\n    return x * 2", "It doubles.", "tests call no function"),
    ],
)
def test_code_that_may_break_is_left_out(tmp_path, code, test, reason):
    risky = REQUEST | {"task_id": 8, "code": code, "test_list": [test]}
    result = integrity.perturb([REQUEST, risky], tmp_path / "twins.jsonl", question="text", answer="code")
    assert result.twins == 1
    assert reason in result.left_out["8"]


def test_the_code_is_never_run(tmp_path):
    witness = tmp_path / "ran"
    twin_and_task_row(REQUEST | {"code": f"open({str(witness)!r}, 'w')\n{REQUEST['code']}"}, tmp_path)
    assert not witness.exists()


@needs_data
def test_nearly_all_of_humaneval_has_twins(tmp_path):
    result = integrity.perturb(DATA / "benchmarks" / "humaneval", tmp_path / "twins.jsonl")
    assert (result.twins, list(result.left_out)) == (163, ["HumanEval/160"])
