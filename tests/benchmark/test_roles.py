"""Fields get their roles from names and from content, and a wrong guess hides nothing."""

import itertools
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import integrity
from integrity.benchmark.fields import Fields
from integrity.benchmark.load import load
from integrity.findings.results import Status
from integrity.workflows.check.dataset.checks.structure import split_counts, unique_ids
from integrity.workflows.check.dataset.reading import open_repository
from integrity.workflows.check.gate import Config
from tests.benchmark.invented import (
    COUNT,
    good,
    loaded,
    options,
    passage,
    question,
    result,
    second_item,
    statement,
    town,
    working,
)
from tests.samples import lines, put


def code(n):
    return f"def tally(crates):\n    kept = [c for c in crates if c > {n}]\n    return sum(kept) * {n + 2}"


def german(n):
    return f"Die Fuhrleute aus {town(n)} verkauften im Herbst {n + 40} Ladungen auf dem Markt am Fluss."


LAYOUTS = {
    "summary": (
        lambda n: {"document": passage(n), "summary": german(n), "id": n},
        {"question": passage(1), "answer": german(1), "solution": german(1), "context": ""},
    ),
    "empty input": (
        lambda n: {"input": "", "context": passage(n), "answers": [town(n)]},
        {"question": passage(1), "answer": town(1), "solution": ""},
    ),
    "shared instruction": (
        lambda n: {"prompt": "Sum up the report in a line.", "article": passage(n)},
        {"question": passage(1)},
    ),
    "code and its input": (
        lambda n: {"code": code(n), "input": f"[{n}, 9]", "output": result(n)},
        {"question": f"{code(1)}\n[1, 9]", "answer": result(1)},
    ),
    "a kind called question": (
        lambda n: {
            "premise": statement(n),
            "question": ["cause", "effect"][n % 2],
            "choice1": options(n)[0],
            "choice2": options(n)[1],
            "label": n % 2,
        },
        {"question": statement(1), "answer": options(1)[1], "context": ""},
    ),
    "pair": (
        lambda n: {"question1": question(n), "question2": question(n + 30), "label": n % 2},
        {"context": question(1), "question": question(31), "is_pair": True, "other_answers": ("yes", "true")},
    ),
    "inference in three classes": (
        lambda n: {"premise": passage(n), "hypothesis": statement(n), "label": n % 3},
        {"answer": "1", "is_pair": False, "other_answers": ("neutral", "neither", "maybe", "inconclusive")},
    ),
    "inference in two classes": (
        lambda n: {"sentence1": passage(n), "sentence2": statement(n), "label": n % 2},
        {"is_pair": False, "other_answers": ("not entailment", "false", "no")},
    ),
    "boolean": (
        lambda n: {"question": question(n), "answer": n % 2 == 0},
        {"answer": "False", "other_answers": ("no",)},
    ),
    "withheld label": (
        lambda n: {"question": question(n), "choices": options(n), "label": -1, "level": n % 3},
        {"answer": "", "label": ""},
    ),
    "empty label": (
        lambda n: {"ctx": statement(n), "endings": options(n), "label": "", "activity_label": good(n)},
        {"answer": ""},
    ),
    "a result of -1": (lambda n: {"question": question(n), "answer": -n}, {"answer": "-1"}),
    "exponent": (lambda n: {"question": question(n), "answer": n * 1e-5}, {"other_answers": ("0.00001",)}),
    "aliases": (
        lambda n: {"question": question(n), "answer": {"value": town(n), "aliases": [f"Old {town(n)}", town(n)]}},
        {"answer": town(1), "other_answers": (f"Old {town(1)}",)},
    ),
    "spans": (
        lambda n: {"question": question(n), "answers_spans": {"spans": [town(n), good(n)], "types": ["span"] * 2}},
        {"answer": town(1), "other_answers": (good(1),)},
    ),
    "solution beside the answer": (
        lambda n: {"problem": question(n), "answer": result(n), "extra": {"solution": working(n)}},
        {"answer": result(1), "solution": working(1)},
    ),
    "patch": (
        lambda n: {"patch": code(n), "problem_statement": passage(n), "base_commit": f"{n:040x}"},
        {"question": passage(1), "answer": code(1), "solution": code(1)},
    ),
    "passage in lists": (
        lambda n: {"question": question(n), "context": {"parts": [passage(n), statement(n)], "tags": ["flood"]}},
        {"context": f"{passage(1)}\n{statement(1)}"},
    ),
    "translation by keys": (
        lambda n: {"translation": {"en": statement(n), "de": german(n)}},
        {"question": statement(1), "answer": german(1), "solution": german(1), "is_reversible": True},
    ),
    "translation by suffixes": (
        lambda n: {"id": n, "line_eng_Latn": statement(n), "line_gsw_Latn": german(n)},
        {"question": statement(1), "answer": german(1), "is_reversible": True},
    ),
    "a question in two languages": (
        lambda n: {"question_en": question(n), "question_de": german(n), "answer": town(n)},
        {"question": question(1), "further_prompts": (german(1),), "answer": town(1), "is_reversible": False},
    ),
    "two wordings": (
        lambda n: {"long_prompt": f"{passage(n)} Why?", "short_prompt": f"Tell me why: {passage(n)[3:]}"},
        {"question": f"{passage(1)} Why?", "further_prompts": (f"Tell me why: {passage(1)[3:]}",)},
    ),
    "marked choices": (
        lambda n: {
            "question": question(n),
            "options": [{"text": text, "correct": place == n % 3} for place, text in enumerate(options(n))],
        },
        {"choices": tuple(options(1)), "label": "B"},
    ),
    "choices in one line": (
        lambda n: {"Problem": question(n), "options": f"a ) {n} , b ) 1,200 , c ) none", "correct": "b"},
        {"choices": ("1", "1,200", "none"), "answer": "1,200"},
    ),
    "a column called key": (
        lambda n: {"question": question(n), "choices": options(n), "key": "ABC"[n % 3]},
        {"id": "1", "label": "B"},
    ),
    "numbered sentences": (
        lambda n: {f"line_{k}": statement(n + k) for k in (1, 2, 3)},
        {"question": "\n".join(map(statement, (2, 3, 4)))},
    ),
    "Finnish series of choices": (
        lambda n: {
            "kysymys": question(n),
            **{f"vaihtoehto_{k + 1}": options(n)[k] for k in (2, 0, 1)},
            "oikea": n % 3 + 1,
        },
        {"question": question(1), "choices": tuple(options(1)), "label": "B"},
    ),
    "a passage called text beside a question": (
        lambda n: {"text": passage(n), "question": question(n), "answer": good(n + 1)},
        {"question": question(1), "context": passage(1)},
    ),
    "a series with one short choice": (
        lambda n: {
            "question": question(n),
            "ans0": options(n)[0],
            "ans1": options(n)[1],
            "ans2": good(n),
            "label": n % 3,
        },
        {"label": "B"},
    ),
    "tokens": (
        lambda n: {"tokens": statement(n).split(), "tags": [0] * 9},
        {"question": statement(1).replace(" ", "\n")},
    ),
    "a passage called text": (
        lambda n: {"text": passage(n), "kysymys": question(n), "answer": town(n)},
        {"question": question(1), "context": passage(1)},
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts_are_read_without_a_flag_or_a_warning(name):
    record, expected = LAYOUTS[name]
    benchmark = loaded(record)
    assert {part: getattr(benchmark.items[1], part) for part in expected} == expected
    assert (benchmark.warnings, benchmark.unused_fields) == ((), ())


NAMELESS = {
    "key into a list": ([question, options, lambda n: n % 3], {"choices": tuple(options(1)), "label": "B"}),
    "answer among choices": ([question, options, lambda n: options(n)[n % 3]], {"label": "B"}),
    "span of a passage": ([question, passage, town], {"context": passage(1), "answer": town(1)}),
    "shared passage": ([question, lambda n: passage(n // 4)], {"context": passage(0)}),
    "result of a solution": ([question, working, result], {"answer": result(1), "solution": working(1)}),
    "label words": ([question, lambda n: ["yes", "no"][n % 2]], {"answer": "no"}),
}


@pytest.mark.parametrize("name", NAMELESS)
def test_content_alone_gives_the_roles_in_any_order(name):
    columns, expected = NAMELESS[name]
    for order in itertools.permutations(columns):
        item = second_item(
            lambda n, order=order: {key: make(n) for key, make in zip(("zx", "qw", "mv"), order, strict=False)}
        )
        assert item.question == question(1)
        assert {part: getattr(item, part) for part in expected} == expected


def test_an_unsure_guess_names_the_alternative_and_hides_neither_text():
    benchmark = loaded(lambda n: {"left": statement(n), "right": passage(n)})
    assert "took 'left' for the question, but it may be 'right'. Name it with --question." in benchmark.warnings[0]
    assert (benchmark.items[1].unused, benchmark.unused_fields) == ((("right", passage(1)),), ("right",))


def test_a_flag_wins_and_ends_the_doubt():
    benchmark = loaded(lambda n: {"left": question(n), "right": passage(n)}, question="right")
    assert (benchmark.items[1].question, benchmark.warnings, benchmark.unused_fields) == (passage(1), (), ("left",))


def test_a_flag_gives_a_translation_its_direction():
    item = second_item(lambda n: {"translation": {"en": statement(n), "de": german(n)}}, question="translation.de")
    assert (item.question, item.answer, item.is_reversible) == (german(1), statement(1), False)


def test_only_long_varying_new_texts_are_unused():
    benchmark = loaded(
        lambda n: {
            "question": question(n),
            "checks": [code(n)],
            "notes": {"by": "a clerk", "remark": passage(n)},
            "digest": f"{n:064x}",
            "page": f"https://example.invalid/a/long/path/to/page?number={n}",
            "when": f"2020-01-{n + 1:02} 10:00:00.000000+00:00",
            "blob": "QUJD" * 30 + str(n),
            "terms": "This text may be shared by anyone, for any purpose.",
            "filled": f"You are a clerk of the river guild. {question(n)} Be brief.",
            "keywords": [town(n), good(n)] * 5,
        }
    )
    assert benchmark.items[1].unused == (("checks", code(1)), ("notes", passage(1)))


def test_a_further_text_inside_the_passage_is_unused():
    item = second_item(lambda n: {"question": question(n), "document": {"text": passage(n), "gist": code(n)}})
    assert (item.context, item.unused) == (passage(1), (("document.gist", code(1)),))


def test_a_lone_surrogate_in_any_part_is_replaced():
    item = second_item(lambda n: {"question": question(n), "notes": f"{passage(n)}\ud83d"})
    assert item.unused[0][1].encode().startswith(passage(1).encode())


def test_class_names_come_from_the_schema(tmp_path):
    features = {"label": {"_type": "ClassLabel", "names": ["entailment", "contradiction", "neutral"]}}
    records = [{"premise": passage(n), "hypothesis": statement(n), "label": n - 1} for n in range(4)]
    table = pa.Table.from_pylist(records).replace_schema_metadata(
        {"huggingface": json.dumps({"info": {"features": features}})}
    )
    pq.write_table(table, tmp_path / "a.parquet")
    items = load(tmp_path / "a.parquet").items
    assert [item.other_answers[:1] for item in items] == [(), ("entailment",), ("contradiction",), ("neutral",)]
    assert items[0].answer == ""


def asked(n):
    return [(question(2 * n + k), town(2 * n + k)) for k in (0, 1)]


NESTED = {
    "marked answers": lambda n: {
        "idx": n,
        "passage": {
            "text": passage(n),
            "questions": [
                {"question": text, "answers": [{"text": "Nowhere", "label": 0}, {"text": answer, "label": 1}]}
                for text, answer in asked(n)
            ],
        },
    },
    "choices": lambda n: {
        "context": passage(n),
        "questions": [{"question": text, "choices": [answer, "Nowhere"], "answer": 0} for text, answer in asked(n)],
    },
    "qas": lambda n: {
        "passage": {"text": passage(n)},
        "qas": [{"query": text, "answers": [{"start": 3, "text": answer}]} for text, answer in asked(n)],
    },
    "parallel lists": lambda n: {
        "story": passage(n),
        "questions": [text for text, _ in asked(n)],
        "answers": {"input_text": [answer for _, answer in asked(n)], "answer_start": [0, 9]},
    },
    "parallel objects": lambda n: {
        "story": passage(n),
        "questions": [{"input_text": text, "turn_id": 1} for text, _ in asked(n)],
        "answers": [{"input_text": answer, "turn_id": 1} for _, answer in asked(n)],
    },
    "unknown names": lambda n: {"zx": passage(n), "qw": [{"mv": text, "answer": answer} for text, answer in asked(n)]},
}


@pytest.mark.parametrize("name", NESTED)
def test_a_nested_record_gives_several_items_that_keep_its_row(name):
    benchmark = loaded(NESTED[name])
    item = benchmark.items[3]
    assert (item.id, item.question, item.answer, item.context) == ("3", question(3), town(3), passage(1))
    assert benchmark.rows == [number // 2 for number in range(2 * COUNT)]
    assert question(2) not in str(benchmark.records[3])
    assert benchmark.warnings == ()


def test_the_questions_of_squad_have_a_row_each(tmp_path):
    paragraph = {"context": passage(0), "qas": [{"question": text} for text, _ in asked(0)]}
    (tmp_path / "a.json").write_text(json.dumps({"data": [{"title": "Floods", "paragraphs": [paragraph]}]}))
    assert load(tmp_path / "a.json").rows == [0, 1]


def test_a_flag_that_names_one_of_the_nested_questions_keeps_the_record_whole():
    records = [NESTED["choices"](n) for n in range(3)]
    assert len(load(records, Fields(question="questions.0.question")).items) == 3


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (NESTED["choices"], "nested record"),
        (lambda n: {"left": statement(n), "right": passage(n)}, "Name it with --question"),
        (lambda n: {"question": question(n), "options": options(n), "label": ["A", "C"]}, "several of its choices"),
        (lambda n: {"question": question(n), "options": options(n), "label": "option_b"}, "in words"),
        (LAYOUTS["translation by keys"][0], "translation"),
    ],
)
def test_perturb_refuses_what_it_cannot_change_safely(tmp_path, record, reason):
    with pytest.raises(integrity.InputError, match=reason):
        integrity.perturb([record(n) for n in range(COUNT)], tmp_path / "twins.jsonl")


def test_check_tells_conversations_apart_by_their_later_turns(tmp_path):
    put(tmp_path / "test.jsonl", lines([{"turns": [question(0), passage(n % 2)]} for n in range(3)]))
    (repeated,) = open_repository(tmp_path, Fields(), Config()).datasets[0].repeated_items
    assert [row.number for row in repeated] == [0, 2]


def test_check_counts_a_nested_record_and_its_id_once(tmp_path):
    put(tmp_path / "test.jsonl", lines([NESTED["marked answers"](n) for n in range(3)]))
    put(tmp_path / "README.md", "---\ndataset_info:\n  splits:\n  - name: test\n    num_examples: 3\n---\n")
    dataset = open_repository(tmp_path, Fields(), Config()).datasets[0]
    assert (split_counts(dataset).status, unique_ids(dataset).status) == (Status.PASS, Status.PASS)


@pytest.mark.parametrize("name", ["marked choices", "a column called key", "Finnish series of choices"])
def test_twins_keep_their_answers(tmp_path, name):
    records = [LAYOUTS[name][0](n) for n in range(COUNT)]
    integrity.perturb(records, tmp_path / "twins.jsonl")
    for original, twin in zip(load(records).items, load(tmp_path / "twins.jsonl").items, strict=True):
        assert (twin.answer, twin.label != original.label) == (original.answer, True)
