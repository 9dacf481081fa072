"""Inspect logs: `.json`, or `.eval`, which is a zip archive of JSON files."""

import json
import sys
from pathlib import Path
from typing import Any

from corpora_adapters.records import text_of
from integrity.errors import InputError
from integrity.scores.system import (
    Setup,
    System,
    Wanted,
    as_id,
    as_score,
    check_total,
    choose,
    given,
    is_hosted,
    is_score,
    plain,
)

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile  # newer logs are compressed with zstd

_TRANSPORT = ("max_connections", "max_retries", "timeout", "cache", "batch")


def is_log(document: Any) -> bool:
    return (
        isinstance(document, dict)
        and isinstance(document.get("eval"), dict)
        and ("plan" in document or "status" in document)
    )


def read_archive(path: Path, wanted: Wanted) -> System:
    try:
        with zipfile.ZipFile(path) as archive:
            names = dict.fromkeys(archive.namelist())
            log = json.loads(archive.read("header.json" if "header.json" in names else "_journal/start.json"))
            samples = (
                json.loads(archive.read(name))
                for name in names
                if name.startswith("samples/") and name.endswith(".json")
            )
            log["samples"] = [
                {key: sample.get(key) for key in ("id", "input", "scores", "metadata", "output", "target", "choices")}
                for sample in samples
            ]
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
        raise InputError(f"{path}: is not a whole Inspect log ({error}). Copy it again.") from None
    return read(log, str(path), wanted)


def read(log: dict[str, Any], source: str, wanted: Wanted) -> System:
    samples, results = log.get("samples") or [], log.get("results") or {}
    if not samples:
        raise InputError(
            f"{source}: holds no per-item scores, because its samples were not logged. "
            "Run it again without --no-log-samples."
        )
    values = [_values(sample.get("scores") or {}) for sample in samples]
    notes: list[str] = []
    metric = choose(
        "metric", list(dict.fromkeys(name for own in values for name in own)), wanted.metric, source, notes, ()
    )
    ids = [as_id(sample["id"]) for sample in samples]
    system = System(
        log["eval"].get("model") or Path(source).stem,
        source,
        metric,
        ids,
        plain(as_score(own.get(metric)) for own in values),
        notes=notes,
    )
    system.records = [given({"choices": sample.get("choices")}) | (sample.get("metadata") or {}) for sample in samples]
    system.texts = {id_: _question(sample.get("input")) for id_, sample in zip(ids, samples, strict=True)}
    system.outputs = [_completion(given(sample.get("output"))) for sample in samples]
    system.expected = [text_of(sample.get("target")) for sample in samples]
    system.setup = _setup(log)
    if log.get("status") != "success":
        system.warnings.append(
            f"{source}: the run's status is {log.get('status', 'started')!r}, so it may be unfinished."
        )
    stated: dict[str, Any] = next(
        (entry.get("metrics", {}) for entry in results.get("scores") or () if entry.get("name") == metric), {}
    )
    check_total(
        system,
        len(samples),
        results.get("total_samples"),
        (stated.get("accuracy") or stated.get("mean") or {}).get("value"),
    )
    return system


def _setup(log: dict[str, Any]) -> Setup:
    run, plan = log["eval"], given(log.get("plan"))
    decoding = given(run.get("model_generate_config")) | given(plan.get("config"))
    hosted = is_hosted(run.get("model") or "")
    resolved = given(log["samples"][0].get("output")).get("model") if hosted else None
    templates = (given(step.get("params")).get("template") for step in plan.get("steps", ()))
    return Setup(
        str(run.get("task", "")).rpartition("/")[2],
        resolved or run.get("model") or "",
        hosted,
        str(run.get("created", ""))[:10],
        decoding.pop("seed", None),
        prompt="\n".join(map(str, filter(None, templates))),
        decoding={key: value for key, value in decoding.items() if key not in _TRANSPORT},
    )


def _completion(output: dict[str, Any]) -> str:
    content = given(given((output.get("choices") or [{}])[0]).get("message")).get("content", "")
    parts = [given(part).get("text", "") for part in content] if isinstance(content, list) else [content]
    return str(output.get("completion") or "".join(parts))


def _values(scores: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for scorer, score in scores.items():
        value = score.get("value")
        found |= (
            {f"{scorer}.{key}": inner for key, inner in value.items()} if isinstance(value, dict) else {scorer: value}
        )
    return {name: value for name, value in found.items() if is_score(value)}


def _question(asked: Any) -> str:
    if isinstance(asked, list):
        asked = [message.get("content") for message in asked if message.get("role") == "user"][-1:]
    return text_of(asked)
