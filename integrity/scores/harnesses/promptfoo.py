"""Reads what `promptfoo eval -o` writes as JSON, in its versions 2 and 3, or as JSON Lines.

There is one result for each test, provider and prompt. Each pair of a provider and a prompt is a column of promptfoo's
own table, and a system here. Its figure is the share of its tests that pass, among which an error is a failure.
"""

import json
import math
from typing import Any

from corpora_adapters.record_text import text_of
from integrity.errors import InputError
from integrity.scores.choice import choose
from integrity.scores.harnesses.metadata import day_of, is_hosted, record_totals, stated_fields
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores
from integrity.scores.values import as_score

_Result = dict[str, Any]

_FAILURE_BY_ERROR = 2  # This is promptfoo's `ResultFailureReason.ERROR`. A failed assertion also fills in `error`.
_COUNTS_OF_TESTS = ("testPassCount", "testFailCount", "testErrorCount")
_MAX_PROMPT_LABEL_CHARS = 30  # A prompt without a label is labelled with its whole text.


def recognises(file: ScoreFile) -> bool:
    return bool(_summary(file.document)) or _is_result(file.first_record)


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    source = str(file.path)
    summary = _summary(file.document)
    results: list[_Result] = summary["results"] if summary else file.content.records
    if not results:
        raise InputError(f"{source}: holds no results. Give the output of an evaluation that has finished.")
    results = sorted(results, key=lambda result: (result.get("promptIdx", 0), result.get("testIdx", 0)))
    notes: list[str] = []
    named_scores = dict.fromkeys(name for result in results for name in stated_fields(result.get("namedScores")))
    metric = choose("metric", ["success", "score", *named_scores], asked=options.metric, source=source, notes=notes)

    # `--repeat` gives each repeat a number of its own, though all are samples of one test.
    test_ids: dict[str, str] = {}
    columns: dict[tuple[Any, ...], list[_Result]] = {}
    for result in results:
        test_ids.setdefault(_test_of(result), str(result.get("testIdx", len(test_ids))))
        columns.setdefault((result.get("promptIdx"), _provider(result), _prompt_label(result)), []).append(result)
    prompt_labels = list(dict.fromkeys(map(_prompt_label, results)))

    systems = []
    for column in columns.values():
        ids = [test_ids[_test_of(result)] for result in column]
        system = _read_column(column, ids, metric, source, summary)
        system.name = _system_name(column[0], prompt_labels)
        system.notes = list(notes)
        systems.append(system)
    return systems


def _summary(document: dict[str, Any]) -> dict[str, Any]:
    """Return the object that holds the results. The command wraps it in another, and the library does not."""
    for summary in (stated_fields(document.get("results")), document):
        results = summary.get("results")
        if (
            "version" in summary
            and isinstance(results, list)
            and (_is_result(results[0]) if results else "stats" in summary)
        ):
            return summary
    return {}


def _is_result(record: Any) -> bool:
    return (
        isinstance(record, dict) and isinstance(record.get("prompt"), dict) and record.keys() >= {"provider", "success"}
    )


def _read_column(results: list[_Result], ids: list[str], metric: str, source: str, summary: dict[str, Any]) -> System:
    first = results[0]
    provider = str(stated_fields(first["provider"]).get("id", ""))
    by_id = dict(zip(ids, results, strict=True))
    system = System(
        name="",
        source=source,
        metric=metric,
        ids=ids,
        statistics=statistics_of_scores(_score(result, metric) for result in results),
        records=[stated_fields(result.get("metadata")) | _variables(result) for result in results],
        texts={test: text_of(_variables(result)) for test, result in by_id.items() if _variables(result)},
        logged_prompts={test: result["prompt"]["raw"] for test, result in by_id.items() if result["prompt"].get("raw")},
        outputs=[text_of(stated_fields(result.get("response")).get("output", "")) for result in results],
        errored=[_ended_in_error(result) for result in results],
        setup=Setup(
            model=provider.rpartition(":")[2],
            hosted=is_hosted(provider.replace(":", "/")),
            date=day_of(summary.get("timestamp", "")),
            prompt=_prompt_label(first),
        ),
    )
    totals = _totals_of_column(summary, first)
    tests = sum(totals.get(count, 0) for count in _COUNTS_OF_TESTS)
    if tests:
        stated_sum = {"success": totals.get("testPassCount"), "score": totals.get("score")}.get(metric)
        stated_mean = None if stated_sum is None else stated_sum / tests
        record_totals(system, samples=len(results), declared_samples=tests, stated_mean=stated_mean)
    return system


def _totals_of_column(summary: dict[str, Any], result: _Result) -> dict[str, Any]:
    """Return the counts in the head of the result's column. Version 2 has the heads in its table, without numbers."""
    heads = summary.get("prompts") or stated_fields(stated_fields(summary.get("table")).get("head")).get("prompts", [])
    if "promptIdx" in result:
        heads = heads[result["promptIdx"] : result["promptIdx"] + 1]
    else:
        column = (_provider(result), _prompt_label(result))
        heads = [head for head in heads if (head.get("provider"), _prompt_label({"prompt": head})) == column]
    return stated_fields(heads[0].get("metrics")) if len(heads) == 1 else {}


def _score(result: _Result, metric: str) -> float:
    if metric in ("success", "score"):
        return as_score(result.get(metric) or 0)
    return as_score(stated_fields(result.get("namedScores")).get(metric, math.nan))


def _ended_in_error(result: _Result) -> bool:
    if result["success"]:
        return False
    if "failureReason" in result:
        return bool(result["failureReason"] == _FAILURE_BY_ERROR)
    return bool(result.get("error")) and not result.get("gradingResult")


def _variables(result: _Result) -> dict[str, Any]:
    """Return the test's own variables. Those that promptfoo adds at run time start with an underscore."""
    variables = stated_fields(result.get("vars") or stated_fields(result.get("testCase")).get("vars"))
    return {name: value for name, value in variables.items() if not name.startswith("_") and name != "sessionId"}


def _test_of(result: _Result) -> str:
    """Return what tells a test from the others, and is the same in its repeats."""
    test = stated_fields(result.get("testCase"))
    content = _variables(result) or result.get("testIdx")
    return json.dumps([content, test.get("description"), test.get("assert")], sort_keys=True)


def _provider(result: _Result) -> str:
    provider = result["provider"]
    return str(provider.get("label") or provider["id"]) if isinstance(provider, dict) else str(provider)


def _prompt_label(result: _Result) -> str:
    return str(result["prompt"].get("label") or result["prompt"].get("display") or "")


def _system_name(result: _Result, prompt_labels: list[str]) -> str:
    if len(prompt_labels) == 1:
        return _provider(result)
    label = _prompt_label(result)
    if len(label) > _MAX_PROMPT_LABEL_CHARS or "{{" in label or "\n" in label:
        label = f"prompt {prompt_labels.index(label) + 1}"
    return f"{_provider(result)}, {label}"
