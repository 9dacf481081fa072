"""Is a claim as wide as what was evaluated, and no wider?"""

import re
from collections.abc import Iterator

from integrity.checks.experiment.evidence import Experiment
from integrity.checks.experiment.manifest import SCOPES, Claim
from integrity.checks.results import FAIL, MANUAL, PASS, WARN, Finding, finding
from integrity.scores.system import as_id
from integrity.tabular import normal

# Words that promise more than one of each.
_WIDE = {
    "languages": r"multi-?lingual|cross-?lingual|language[- ](agnostic|independent)|(any|every) language|languages",
    "domains": r"(cross|multi|open)-?domain|domain[- ](agnostic|general|independent)|(any|every) domain|domains",
    "tasks": r"multi-?task|general-purpose|task[- ]agnostic|(any|every) task|(all|across|diverse|many) tasks",
}


def coverage(experiment: Experiment) -> Iterator[Finding]:
    for name, claim in experiment.manifest.claims.items():
        datasets = [own for own in experiment.datasets_of(claim) if experiment.has(own, claim.system, *claim.baselines)]
        for dataset in experiment.datasets_of(claim):
            if lacking := [own for own in (claim.system, *claim.baselines) if not experiment.has(dataset, own)]:
                yield finding(FAIL, f"{name}: {dataset} has no scores of {', '.join(lacking)}")
        if not experiment.datasets_of(claim):
            yield finding(FAIL, f"{name}: {claim.system} has no runs")
        if not any(getattr(claim, scope) for scope in SCOPES):
            yield finding(WARN, f"{name}: names no `languages`, `domains` or `tasks`, so it reads as a claim about all")
        for scope in SCOPES:
            evaluated: dict[str, bool] = {}
            for dataset in datasets:
                evaluated |= {
                    own: seen or evaluated.get(own, False)
                    for own, seen in reach(experiment, claim, dataset, scope).items()
                }
            yield from _compared(name, claim, scope, evaluated)


def reach(experiment: Experiment, claim: Claim, dataset: str, scope: str) -> dict[str, bool]:
    """What a data set covers, each with whether its scored items show it. A column outranks the manifest."""
    stated = dict.fromkeys(getattr(experiment.manifest.datasets[dataset], scope), False)
    if not experiment.has(dataset, claim.system, *claim.baselines):
        return stated
    scored, columns = experiment.scored[dataset], SCOPES[scope].split()
    masks = [scored.results[own].scored for own in (claim.system, *claim.baselines)]
    found = {
        (normal(str(key)), as_id(value)): None
        for record, *has in zip(scored.records, *masks, strict=True)
        if all(has)
        for key, value in record.items()
        if normal(str(key)) in columns and as_id(value)
    }
    is_own_column = any(column == columns[0] for column, _ in found)
    return ({} if is_own_column else stated) | {value: True for _, value in found}


def covers(evaluated: str, claimed: str) -> bool:
    """en-GB and eng_Latn cover en and eng."""
    return normal(evaluated) == normal(claimed) or (
        len(claimed) <= 3 and re.split(r"[-_]", evaluated.lower())[0] == claimed.lower()
    )


def _compared(name: str, claim: Claim, scope: str, evaluated: dict[str, bool]) -> Iterator[Finding]:
    claimed = getattr(claim, scope)
    shown = {own: [seen for other, seen in evaluated.items() if covers(other, own)] for own in claimed}
    listed = ", ".join(list(evaluated)[:8]) + ", ..." * (len(evaluated) > 8)
    if missing := [own for own in claimed if not shown[own]]:
        known = f"only {listed} was" if evaluated else f"no data set gives its `{scope}`"
        yield finding(FAIL, f"{name}: of its {scope}, {', '.join(missing)} was not evaluated; {known}")
    elif claimed:
        seen = all(map(any, shown.values()))
        basis = "as the scored items show" if seen else "going by the manifest alone"
        yield finding(PASS if seen else MANUAL, f"{name}: its {scope} ({', '.join(claimed)}) were evaluated, {basis}")
    if (word := re.search(_WIDE[scope], claim.text, re.IGNORECASE)) and len(evaluated) < 2:
        yield finding(FAIL, f"{name}: says {word[0]!r}, but fewer than two {scope} are known to be evaluated")
