"""EvalPlus: `*_eval_results.json`, in its present layout and its older one."""

from pathlib import Path
from typing import Any

from integrity.scores.system import Setup, System, Wanted, check_total, choose, plain


def is_results(document: Any) -> bool:
    return (
        isinstance(document, dict)
        and isinstance(document.get("eval"), dict)
        and ("hash" in document or "date" in document)
    )


def read(document: dict[str, Any], path: Path, wanted: Wanted) -> System:
    """The metric `plus` needs both the base tests and the added ones to pass, as EvalPlus reports it."""
    samples = [(task, *statuses) for task, entry in document["eval"].items() for statuses in _statuses(entry)]
    notes: list[str] = []
    names = ["plus", "base"] if any(plus for _, _, plus in samples) else ["base"] * bool(samples)
    metric = choose("metric", names, wanted.metric, str(path), notes, ())
    passed = (
        all(status in ("pass", "success") for status in ((base, plus) if metric == "plus" else (base,)))
        for _, base, plus in samples
    )
    name = (
        path.name.split("eval_results")[0].rstrip("_.").removesuffix("samples").rstrip("_-")
        or path.parent.resolve().name
    )
    system = System(name, str(path), metric, [task for task, _, _ in samples], plain(passed), notes=notes)
    if all(isinstance(entry, list) for entry in document["eval"].values()):
        system.outputs = [sample.get("solution", "") for entry in document["eval"].values() for sample in entry]
    task = samples[0][0].partition("/")[0].lower() + "+" * (metric == "plus")
    system.setup = Setup(task, date=str(document.get("date", ""))[:10])
    check_total(system, len(samples), None, document.get("pass_at_k", {}).get(metric, {}).get("pass@1"))
    return system


def _statuses(entry: Any) -> list[tuple[str, str | None]]:
    if isinstance(entry, list):
        return [(sample["base_status"], sample.get("plus_status")) for sample in entry]
    plus = entry.get("plus") or [[None]] * len(entry["base"])
    return [(base[0], added[0]) for base, added in zip(entry["base"], plus, strict=True)]
