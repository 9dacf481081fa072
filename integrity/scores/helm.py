"""HELM runs: a folder with `per_instance_stats.json`, in which splits and perturbations are mixed."""

from pathlib import Path
from typing import Any

from integrity.scores.system import System, Wanted, as_id, as_score, check_total, choose, plain
from integrity.tabular import read_sheet

STATS = "per_instance_stats.json"
_BOOKKEEPING = (
    "num_",
    "finish_reason",
    "training_",
    "prompt_truncated",
    "inference_",
    "batch_size",
    "max_prob",
    "logprob",
)
_PREFERRED = (
    "f1score",
    "mathequivchainofthought",
    "mathequiv",
    "finalnumberexactmatch",
    "chainofthoughtcorrectness",
    "exactmatch",
)


def read(folder: Path, wanted: Wanted) -> System:
    def beside(name: str) -> Any:
        sheet = read_sheet(folder / name) if (folder / name).exists() else None
        return {} if sheet is None else sheet.records if sheet.document is None else sheet.document

    source = str(folder)
    notes: list[str] = []
    stats = [
        (row, stat) for row in beside(STATS) if not row.get("perturbation") for stat in row["stats"] if "mean" in stat
    ]
    split = choose(
        "filter",
        sorted({stat["name"].get("split", "test") for _, stat in stats}),
        wanted.filter,
        source,
        notes,
        ("test",),
    )
    stats = [(row, stat) for row, stat in stats if stat["name"].get("split", "test") == split]
    names = [
        name for name in dict.fromkeys(stat["name"]["name"] for _, stat in stats) if not name.startswith(_BOOKKEEPING)
    ]
    metric = choose("metric", names, wanted.metric, source, notes, _PREFERRED)
    stats = [(row, stat) for row, stat in stats if stat["name"]["name"] == metric]
    name = beside("run_spec.json").get("adapter_spec", {}).get("model") or folder.resolve().name
    ids = [as_id(row["instance_id"]) for row, _ in stats]
    system = System(name, source, metric, ids, plain(as_score(stat["mean"]) for _, stat in stats), notes=notes)
    instances = [state["instance"] for state in beside("scenario_state.json").get("request_states", ())]
    system.texts = {
        as_id(instance["id"]): instance["input"]["text"] for instance in instances if not instance.get("perturbation")
    }
    totals = {
        stat["name"]["name"]: stat.get("mean")
        for stat in beside("stats.json")
        if stat["name"].get("split") == split and not stat["name"].keys() - {"name", "split"}
    }
    check_total(system, len(set(ids)), totals.get("num_instances"), totals.get(metric))
    return system
