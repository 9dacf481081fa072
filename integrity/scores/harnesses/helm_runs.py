"""Says what a HELM run is of, and by which metric HELM ranks it. Both follow from its `run_spec.json`."""

import functools
import tomllib
from importlib import resources
from typing import Any, NamedTuple

from integrity.scores.harnesses.metadata import stated_fields

# Every other argument in a run's name that chooses a subject is also an argument of its scenario.
_SUBJECT_ARGUMENTS = ("subject", "language_pair")


class Ranking(NamedTuple):
    """How HELM's leaderboards rank a scenario. It is empty for one that is on none of them."""

    metrics: tuple[str, ...] = ()
    split: str = ""


class RunIdentity(NamedTuple):
    scenario: str
    """HELM's group for the run, such as `mmlu` or `hellaswag`."""
    subject: str
    settings: tuple[str, ...]
    """The model, the method and whatever else the runs of one system's subjects have in common."""


def identify(run_spec: dict[str, Any]) -> RunIdentity:
    """Take apart a run's name, such as `mmlu:subject=law,method=multiple_choice_joint,model=acme_wren`."""
    function, _, arguments = run_spec.get("name", "").partition(":")
    scenario_arguments = stated_fields(stated_fields(run_spec.get("scenario_spec")).get("args"))
    subject, settings = [], [stated_fields(run_spec.get("adapter_spec")).get("model", "")]
    for argument in arguments.split(","):
        key, _, value = argument.partition("=")
        if (key in scenario_arguments or key in _SUBJECT_ARGUMENTS) and value not in ("True", "False"):
            subject.append(value)
        elif key != "groups":
            settings.append(argument)
    groups = run_spec.get("groups") or [function]
    scenario = next((group for group in groups if group in _rankings()), groups[0])
    # The MMLU leaderboard has a group for each subject, as `mmlu_anatomy`.
    if scenario == "_".join([function, *subject]) and function in _rankings():
        scenario = function
    return RunIdentity(scenario, "_".join(subject), tuple(settings))


def ranking_of(scenario: str) -> Ranking:
    return _rankings().get(scenario, Ranking())


def is_lower_better(metric: str) -> bool:
    return metric in _schemas()["lower_is_better"]


@functools.cache
def _schemas() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("helm_metrics.toml").read_text(encoding="utf-8"))


@functools.cache
def _rankings() -> dict[str, Ranking]:
    return {
        group: Ranking(tuple(main["metrics"]), main["split"]) for main in _schemas()["main"] for group in main["groups"]
    }
