"""Reads OpenCompass's `results/<model>/<data set>.json`, alone or in the folder tree of its run.

A file has the data set's figures, mostly as percentages, and its items under `details`: as a list, or as an object by
position. Since version 0.4 each field of an item is a list, with one value for each time that the data set was run.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np

from corpora_adapters.record_text import text_of
from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.records.read import read_records
from integrity.scores.choice import PASS_AT_K, choose
from integrity.scores.columns import ID_COLUMNS, column_named, columns_of
from integrity.scores.harnesses.metadata import record_totals, stated_fields
from integrity.scores.headline import agrees
from integrity.scores.score_file import ScoreFile
from integrity.scores.subjects import pool_subjects
from integrity.scores.system import ReadOptions, Setup, StatedFigure, System, statistics_of_scores
from integrity.scores.values import as_id, as_score, is_score

_Sample = dict[str, Any]

# The order in which OpenCompass's summary prefers metrics (`METRIC_WHITELIST` in summarizers/default.py).
_PREFERRED_METRICS = (
    "score", "aucscore", "accuracy", "humanevalpass1", "rouge1", "avgtoxicityscore", "bleurtdiff",
    "matthewscorrelation", "truth", "f1", "exactmatch",
)  # fmt: skip
_VERDICT_FIELDS = ("correct", "iscorrect", "cascadecorrect", "passed", "pass", "score", "acc")
_FIELD_OF_METRIC = {"promptlevelstrictaccuracy": "isstrictcorrect", "promptlevellooseaccuracy": "isloosecorrect"}
_PREDICTION_FIELDS = ("predictions", "pred", "prediction", "completion")
_ANSWER_FIELDS = ("references", "refr", "answer", "answers", "reference", "gold")
_AVERAGE_OF_RUNS = re.compile(r" \(\d+ runs average\)$")
# The summary's groups (configs/summarizers/groups) that are a plain average of subjects, by how their files begin.
_GROUP_OF_PREFIX = {
    "lukaemon_mmlu_": "mmlu", "mmlu_pro_": "mmlu_pro", "cmmlu-": "cmmlu", "ceval-test-": "ceval-test",
    "ceval-": "ceval", "bbh-": "bbh", "agieval-": "agieval", "mgsm_": "mgsm",
}  # fmt: skip


def recognises(file: ScoreFile) -> bool:
    run_folder = _run_folder(file.path)
    if run_folder and (run_folder / "predictions" / file.path.absolute().parent.name).is_dir():
        return bool(file.document)
    first = next(iter(_details(file.document).values()), {})
    if "example_abbr" in first:
        return True
    # People's own scripts write `details` too. Those that give their items ids are read as tables.
    fields = list(first)
    has_verdict = column_named(fields, (*_VERDICT_FIELDS, "predictions")) is not None
    return has_verdict and bool(_figures(file.document)) and column_named(fields, ID_COLUMNS) in (None, "task_id")


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    """Read one data set, or all the subjects of its group that were given with it."""
    run_folder, group = _run_folder(file.path), _group_of(file.path)
    subjects = [path for path in file.given_with if path.parent == file.path.parent and _group_of(path) == group]
    if not run_folder or not group or len(subjects) < 2:
        return [_read_data_set(file.path, file.document, options)] if file.claim(file.path) else []
    subjects = [path for path in subjects if file.claim(path)]
    parts = {path.stem: _read_data_set(path, stated_fields(read_records(path).document), options) for path in subjects}
    pooled = pool_subjects(parts, task=group, source=str(file.path.parent), average="macro")
    if (
        len(subjects) == sum(_group_of(path) == group for path in file.path.parent.glob("*.json"))
        and not options.metric
    ):
        pooled.stated += _summary_figure(run_folder, group, pooled.name)
    return [pooled]


def _run_folder(path: Path) -> Path | None:
    """Return the folder of the run, if the file lies where OpenCompass puts results."""
    results = path.absolute().parent.parent
    return results.parent if results.name == "results" else None


def _group_of(path: Path) -> str:
    groups = (group for prefix, group in _GROUP_OF_PREFIX.items() if path.name.startswith(prefix))
    return next(groups, "") if path.suffix == ".json" else ""


def _details(results: dict[str, Any]) -> dict[str, _Sample]:
    """Return the items by their positions. Among them may stand a `type`, which is no item."""
    details = results.get("details")
    by_position = dict(enumerate(details)) if isinstance(details, list) else stated_fields(details)
    return {str(position): item for position, item in by_position.items() if isinstance(item, dict)}


def _figures(results: dict[str, Any]) -> dict[str, float]:
    return {_AVERAGE_OF_RUNS.sub("", name): value for name, value in results.items() if isinstance(value, int | float)}


def _samples(results: dict[str, Any]) -> list[tuple[str, _Sample]]:
    """Return each sample with its item's position."""
    samples = []
    for position, item in _details(results).items():
        if "example_abbr" not in item:
            samples.append((position, item))
            continue
        fields = {name: values for name, values in item.items() if isinstance(values, list)}
        runs = max(map(len, fields.values()), default=0)
        complete = {name: values for name, values in fields.items() if len(values) == runs}
        samples += [(position, {name: values[run] for name, values in complete.items()}) for run in range(runs)]
    return samples


def _read_data_set(path: Path, results: dict[str, Any], options: ReadOptions) -> System:
    positioned = _samples(results)
    if not positioned:
        raise InputError(f"{path}: holds only totals ({', '.join(results)}). Run OpenCompass with --dump-eval-details.")
    samples = [sample for _, sample in positioned]
    ids = [as_id(sample.get("task_id", position)) for position, sample in positioned]
    notes: list[str] = []
    figures = _figures(results)
    metric = choose(
        "metric", list(figures), asked=options.metric, preferred=_PREFERRED_METRICS, source=str(path), notes=notes
    )
    scores = _scores(samples, metric, path, notes)

    logged = _predictions_beside(path)
    prompts = {
        item_id: sample.get("prompt") or stated_fields(logged.get(position)).get("origin_prompt")
        for item_id, (position, sample) in zip(ids, positioned, strict=True)
    }
    system = System(
        name=path.name.partition(".json")[0],
        source=str(path),
        metric=metric,
        ids=ids,
        statistics=statistics_of_scores(scores),
        texts={item_id: _question(prompt) for item_id, prompt in prompts.items() if prompt},
        logged_prompts={item_id: text_of(prompt) for item_id, prompt in prompts.items() if prompt},
        outputs=_texts_under(_PREDICTION_FIELDS, samples),
        expected=_texts_under(_ANSWER_FIELDS, samples),
        notes=notes,
    )
    # `humaneval_pass@10` is a pass@k, and `G-Pass@16_0.5` is not.
    if (pass_at_k := PASS_AT_K.fullmatch(re.sub(r"^\w+_(?=pass@)", "", metric))) and pass_at_k["k"] != "1":
        system.reducer = f"pass@{pass_at_k['k']}"
    if _run_folder(path):
        system.name = path.absolute().parent.name
        system.setup = Setup(task=path.stem, model=system.name)
    record_totals(system, samples=len(ids), stated_mean=_on_scale_of(scores, figures[metric]))
    return system


def _scores(samples: list[_Sample], metric: str, path: Path, notes: list[str]) -> list[float]:
    """Return each sample's score. Which field that is, is a guess that the file's own figure then checks."""
    columns = columns_of(samples)
    numeric = [column for column in columns if all(is_score(sample.get(column)) for sample in samples)]
    field = column_named(numeric, (_FIELD_OF_METRIC.get(name_key(metric), name_key(metric)), *_VERDICT_FIELDS))
    if field:
        return [as_score(sample.get(field)) for sample in samples]
    prediction, answer = column_named(columns, _PREDICTION_FIELDS), column_named(columns, _ANSWER_FIELDS)
    if not prediction or not answer:
        raise InputError(
            f"{path}: its details hold no score for {metric}. Their keys are {', '.join(columns)}. "
            "Export `id` and `score` as a table."
        )
    notes.append("its details have no verdicts, so a prediction is right if it equals its reference")
    return [float(str(sample.get(prediction)) == str(sample.get(answer))) for sample in samples]


def _on_scale_of(scores: list[float], figure: float) -> float:
    """Turn a percentage into a share. A few evaluators state a share, or score each item from 0 to 100."""
    known = np.array(scores)[~np.isnan(scores)]
    is_on_scale = len(known) and (known.max() > 1 or agrees(float(known.mean()), figure))
    return figure if is_on_scale else figure / 100


def _texts_under(names: tuple[str, ...], samples: list[_Sample]) -> list[str]:
    field = column_named(list(samples[0]), names)
    return [str(sample.get(field, "")) for sample in samples] if field else []


def _predictions_beside(path: Path) -> dict[str, Any]:
    """Return the run's predictions by position, which have the prompts that many evaluators leave out."""
    run_folder = _run_folder(path)
    predictions = run_folder / "predictions" / path.absolute().parent.name / path.name if run_folder else None
    return stated_fields(read_records(predictions).document) if predictions and predictions.exists() else {}


def _question(prompt: Any) -> str:
    """Return a prompt's text. Of a dialogue that is the user's last turn, since the others are worked examples."""
    turns = [turn for turn in prompt if isinstance(turn, dict)] if isinstance(prompt, list) else []
    asked = [turn.get("prompt", turn.get("content")) for turn in turns if turn.get("role") in ("HUMAN", "user")]
    return text_of(asked[-1] if asked else prompt)


def _summary_figure(run_folder: Path, group: str, model: str) -> list[StatedFigure]:
    """Return the group's average from the run's latest summary, if that has it."""
    summaries = sorted(run_folder.glob("summary/summary_*.csv"))
    rows = read_records(summaries[-1]).records if summaries else []
    cells = [row.get(model) for row in rows if row.get("dataset") == group]
    figures = [as_score(cell) / 100 for cell in cells[:1] if is_score(cell)]
    return [StatedFigure(figure) for figure in figures if not np.isnan(figure)]
