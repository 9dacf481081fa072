"""Knows which parts of a harness's output folder hold no results: its data sets, raw predictions and summaries."""

from pathlib import Path

from integrity.scores.harnesses import helm

_BESIDE_HELM_RUNS = frozenset((
    "runs.json", "run_specs.json", "runs_to_run_suites.json", "summary.json", "schema.json", "groups.json",
    "groups_metadata.json", "costs.json", "groups", "eval_cache",
))  # fmt: skip
_BESIDE_HELM_SUITES = frozenset(("scenarios", "scenario_instances", "releases"))
_BESIDE_OPENCOMPASS_RESULTS = frozenset(("predictions", "summary", "configs", "logs"))


def names_without_results(folder: Path) -> frozenset[str]:
    """Return the names in a folder that a search for scores passes over. There are none unless a harness wrote it."""
    if any(helm.is_run_folder(path) for path in folder.iterdir()):
        return _BESIDE_HELM_RUNS
    if any(helm.is_run_folder(path) for path in folder.glob("runs/*/*")):
        return _BESIDE_HELM_SUITES
    if any((folder / "results" / model.name).is_dir() for model in folder.glob("predictions/*")):
        return _BESIDE_OPENCOMPASS_RESULTS
    return frozenset()
