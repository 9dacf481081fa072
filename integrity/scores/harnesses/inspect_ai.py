"""Reads Inspect's logs: one JSON object, or an `.eval` file, which is a zip archive of that object's pieces."""

import json
import math
import sys
from pathlib import Path
from typing import Any

from corpora_adapters.record_text import text_of
from integrity.errors import InputError
from integrity.scores.harnesses.inspect_scores import score_samples
from integrity.scores.harnesses.metadata import day_of, is_hosted, record_limit, record_totals, stated_fields
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores
from integrity.scores.values import as_id

# Newer archives are compressed with zstd, which the standard library reads from Python 3.14 on.
if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

# The other fields of a sample, such as its transcript, can be far larger and are dropped as it is read.
_SAMPLE_FIELDS = ("id", "input", "scores", "metadata", "output", "target", "choices", "error")
# These stand among the settings for generation, but do not change what a model writes.
_TRANSPORT_SETTINGS = ("max_connections", "max_retries", "timeout", "cache", "batch")


def recognises(file: ScoreFile) -> bool:
    if _is_archive(file.path):
        return True
    return isinstance(file.document.get("eval"), dict) and ("plan" in file.document or "status" in file.document)


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    log = _read_archive(file.path) if _is_archive(file.path) else file.document
    source = str(file.path)
    samples = log.get("samples")
    if not samples:
        raise InputError(
            f"{source}: holds no per-item scores, because its samples were not logged. "
            "Run it again without --no-log-samples."
        )
    system = System(
        name=log["eval"].get("model") or file.path.stem,
        source=source,
        metric="",
        ids=[as_id(sample["id"]) for sample in samples],
        statistics=statistics_of_scores([]),
        records=[_other_fields(sample) for sample in samples],
        texts={as_id(sample["id"]): _question(sample) for sample in samples},
        logged_prompts={as_id(sample["id"]): _prompt(sample) for sample in samples},
        outputs=[_completion(sample) for sample in samples],
        expected=[text_of(sample.get("target")) for sample in samples],
        setup=_setup(log),
    )
    status = log.get("status", "started")
    if status != "success":
        system.cut_short = True
        system.warnings.append(f"{source}: the run's status is {status!r}, so it may be unfinished.")
    record_totals(system, samples=len(samples), declared_samples=stated_fields(log.get("results")).get("total_samples"))
    _record_limit(system, log["eval"])
    score_samples(system, log, options)
    return [system]


def _record_limit(system: System, run: dict[str, Any]) -> None:
    """`dataset.samples` is the size of the whole data set, which a generous limit does not reach."""
    config = stated_fields(run.get("config"))
    setting = next((name for name in ("limit", "sample_id") if name in config), None)
    if setting and len(set(system.ids)) < stated_fields(run.get("dataset")).get("samples", math.inf):
        record_limit(system, f"--{setting.replace('_', '-')}")


def _is_archive(path: Path) -> bool:
    return path.suffix == ".eval" and path.exists()


def _read_archive(path: Path) -> dict[str, Any]:
    """Put an archive's members together into the object that a JSON log holds."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = dict.fromkeys(archive.namelist())  # A member that was written twice is listed twice.
            # The header is written last, so a run that was cut short has only the record of its start.
            header = "header.json" if "header.json" in members else "_journal/start.json"
            log: dict[str, Any] = json.loads(archive.read(header))
            if "reductions.json" in members:
                log["reductions"] = json.loads(archive.read("reductions.json"))
            log["samples"] = []
            for member in members:
                if member.startswith("samples/") and member.endswith(".json"):
                    sample = json.loads(archive.read(member))
                    log["samples"].append({field: sample.get(field) for field in _SAMPLE_FIELDS})
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, RecursionError) as error:
        raise InputError(f"{path}: is not a whole Inspect log ({error}). Copy it again.") from None
    return log


def _other_fields(sample: dict[str, Any]) -> dict[str, Any]:
    return stated_fields({"choices": sample.get("choices")}) | (sample.get("metadata") or {})


def _question(sample: dict[str, Any]) -> str:
    """Return the sample's input. Of a conversation, that is the user's last message, since examples may precede it."""
    question = sample.get("input")
    if isinstance(question, list):
        user_messages = [message.get("content") for message in question if message.get("role") == "user"]
        return text_of(user_messages[-1:])
    return text_of(question)


def _prompt(sample: dict[str, Any]) -> str:
    """Return the sample's whole input and its choices, of which the solvers make what the model is sent."""
    content = sample.get("input")
    if isinstance(content, list):
        content = [message.get("content") for message in content]
    return text_of([content, sample.get("choices") or []])


def _completion(sample: dict[str, Any]) -> str:
    """Return what the model wrote. Older logs have it only in the first message, as a text or a list of blocks."""
    output = stated_fields(sample.get("output"))
    if output.get("completion"):
        return str(output["completion"])
    first_choice = stated_fields((output.get("choices") or [{}])[0])
    content = stated_fields(first_choice.get("message")).get("content", "")
    if isinstance(content, list):
        return "".join(stated_fields(block).get("text", "") for block in content)
    return str(content)


def _setup(log: dict[str, Any]) -> Setup:
    run = log["eval"]
    plan = stated_fields(log.get("plan"))
    model = run.get("model") or ""
    hosted = is_hosted(model)
    if hosted:
        # A provider answers with the name of the snapshot that an alias stood for.
        model = stated_fields(log["samples"][0].get("output")).get("model") or model
    decoding = stated_fields(run.get("model_generate_config")) | stated_fields(plan.get("config"))
    seed = decoding.pop("seed", None)
    templates = [stated_fields(step.get("params")).get("template") for step in plan.get("steps", ())]
    return Setup(
        task=str(run.get("task", "")).rpartition("/")[2],
        model=model,
        hosted=hosted,
        date=day_of(run.get("created", "")),
        seed=seed,
        prompt="\n".join(str(template) for template in templates if template),
        decoding={key: value for key, value in decoding.items() if key not in _TRANSPORT_SETTINGS},
    )
