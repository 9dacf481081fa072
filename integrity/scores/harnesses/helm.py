"""Reads a HELM run, which is a folder of JSON files.

`per_instance_stats.json` has the scores, with all splits and perturbations mixed. The other files may be missing:
`scenario_state.json` has the texts, `run_spec.json` the settings, and `stats.json` the totals.
"""

from pathlib import Path
from typing import Any, NamedTuple

from integrity.records.read import read_records
from integrity.scores.choice import choose
from integrity.scores.harnesses.metadata import is_hosted, record_totals, stated_fields
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores
from integrity.scores.values import as_id, as_score

_SCORES_FILE = "per_instance_stats.json"
# HELM lists these among the scores, though they only describe the request.
_BOOKKEEPING_PREFIXES = (
    "num_", "finish_reason", "training_", "prompt_truncated", "inference_", "batch_size", "max_prob", "logprob",
)  # fmt: skip
# Most scenarios report exact match, even those that are judged by something else. So it comes last.
_PREFERRED_METRICS = (
    "f1score", "mathequivchainofthought", "mathequiv", "finalnumberexactmatch", "chainofthoughtcorrectness",
    "exactmatch",
)  # fmt: skip
_DECODING_SETTINGS = ("temperature", "max_tokens", "stop_sequences")


class _Score(NamedTuple):
    instance_id: Any
    split: str
    metric: str
    value: Any


def is_run_folder(path: Path) -> bool:
    return (path / _SCORES_FILE).exists()


def recognises(file: ScoreFile) -> bool:
    """Recognise a run's folder, and any JSON file in it."""
    return is_run_folder(file.path) or (file.path.suffix == ".json" and is_run_folder(file.path.parent))


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    folder = file.path if file.path.is_dir() else file.path.parent
    if not file.claim(folder):
        return []
    source = str(folder)
    notes: list[str] = []

    scores = _unperturbed_scores(folder)
    splits = sorted({score.split for score in scores})
    split = choose("filter", splits, asked=options.filter, preferred=("test",), source=source, notes=notes)
    scores = [score for score in scores if score.split == split and not score.metric.startswith(_BOOKKEEPING_PREFIXES)]
    metrics = list(dict.fromkeys(score.metric for score in scores))
    metric = choose("metric", metrics, asked=options.metric, preferred=_PREFERRED_METRICS, source=source, notes=notes)
    scores = [score for score in scores if score.metric == metric]

    setup = _setup(_read_optional(folder / "run_spec.json"))
    system = System(
        name=setup.model or folder.resolve().name,
        source=source,
        metric=metric,
        ids=[as_id(score.instance_id) for score in scores],
        statistics=statistics_of_scores(as_score(score.value) for score in scores),
        setup=setup,
        notes=notes,
    )
    _add_texts(system, folder)
    totals = _totals(folder, split)
    record_totals(
        system,
        samples=len(set(system.ids)),
        declared_samples=totals.get("num_instances"),
        stated_mean=totals.get(metric),
    )
    return [system]


def _read_optional(path: Path) -> Any:
    """Return a JSON file's content, or an empty object if the file is missing."""
    if not path.exists():
        return {}
    content = read_records(path)
    return content.records if content.document is None else content.document


def _unperturbed_scores(folder: Path) -> list[_Score]:
    return [
        _Score(
            instance_id=instance["instance_id"],
            split=statistic["name"].get("split", "test"),
            metric=statistic["name"]["name"],
            value=statistic["mean"],
        )
        for instance in _read_optional(folder / _SCORES_FILE)
        if not instance.get("perturbation")
        for statistic in instance["stats"]
        if "mean" in statistic  # A statistic that was never measured has a count of 0 and no mean.
    ]


def _totals(folder: Path, split: str) -> dict[str, Any]:
    """Return the means over a whole split. A name with further keys is that of a perturbation or a subset."""
    return {
        statistic["name"]["name"]: statistic.get("mean")
        for statistic in _read_optional(folder / "stats.json")
        if statistic["name"].get("split") == split and statistic["name"].keys() <= {"name", "split"}
    }


def _add_texts(system: System, folder: Path) -> None:
    """Add the questions, outputs and right answers, from the first request that was made for each instance."""
    requests = _read_optional(folder / "scenario_state.json").get("request_states", ())
    first_request = {
        as_id(request["instance"]["id"]): request
        for request in reversed(requests)
        if not request["instance"].get("perturbation")
    }
    system.texts = {item_id: request["instance"]["input"]["text"] for item_id, request in first_request.items()}
    if all(item_id in first_request for item_id in system.ids):
        system.outputs = [_completion(first_request[item_id]) for item_id in system.ids]
        system.expected = [_right_answers(first_request[item_id]["instance"]) for item_id in system.ids]


def _completion(request: dict[str, Any]) -> str:
    """Return what the model wrote. The letter of a choice is replaced by that choice's text."""
    completions = stated_fields(request.get("result")).get("completions") or [{}]
    text = str(completions[0].get("text", ""))
    return str(stated_fields(request.get("output_mapping")).get(text.strip(), text))


def _right_answers(instance: dict[str, Any]) -> str:
    references = instance.get("references", ())
    return " / ".join(reference["output"]["text"] for reference in references if "correct" in reference["tags"])


def _setup(run_spec: dict[str, Any]) -> Setup:
    adapter = stated_fields(run_spec.get("adapter_spec"))
    scenario = run_spec.get("name", "").partition(":")[0]
    scenario_arguments = stated_fields(stated_fields(run_spec.get("scenario_spec")).get("args"))
    return Setup(
        task="_".join([scenario, *map(str, scenario_arguments.values())]),
        model=adapter.get("model", ""),
        hosted=is_hosted(adapter.get("model_deployment", "")),
        shots=adapter.get("max_train_instances"),
        prompt=_prompt_template(adapter) if adapter else "",
        decoding={key: adapter[key] for key in _DECODING_SETTINGS if key in adapter},
    )


def _prompt_template(adapter: dict[str, Any]) -> str:
    before = "".join(adapter.get(key, "") for key in ("global_prefix", "instructions", "input_prefix"))
    after = "".join(adapter.get(key, "") for key in ("input_suffix", "output_prefix"))
    return before + "{input}" + after
