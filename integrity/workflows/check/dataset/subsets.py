"""Puts together what one check found in each configuration of a repository."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence

from integrity.findings.results import Check, Finding, Status, key_of, outcome
from integrity.workflows.check.dataset.contents import Repository

_MAX_SUBSETS_NAMED = 3


def listed(names: Sequence[str]) -> str:
    """Name the first few configurations, and count the rest."""
    rest = len(names) - _MAX_SUBSETS_NAMED
    return ", ".join(names[:_MAX_SUBSETS_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def of_subset(finding: Finding, subset: str, repository: Repository) -> Finding:
    """Mark a finding as one of this configuration."""
    if not repository.has_several:
        return dataclasses.replace(finding, subset=subset)
    # A finding with texts is known by them. Any other, such as a small test split, would be the same in each.
    key = finding.key if finding.texts else key_of((subset, finding.key))
    return dataclasses.replace(finding, subset=subset, detail=f"{subset}: {finding.detail}", key=key)


def without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """Report rows once, though their file is in several configurations, as a subject's is in `all`."""
    distinct: dict[object, Finding] = {}
    for finding in findings:
        detail = finding.detail.removeprefix(f"{finding.subset}: ") if finding.rows else finding.detail
        distinct.setdefault((detail, finding.rows, finding.texts), finding)
    return list(distinct.values())


def merged(checks: Mapping[str, Check], repository: Repository) -> Check:
    """Make one result of a check's results by configuration."""
    findings = [of_subset(each, subset, repository) for subset, check in checks.items() for each in check.findings]
    if findings:
        remedy = next(check.remedy for check in checks.values() if check.findings)
        return outcome(without_repeats(findings), "", remedy)
    passed = {subset: check for subset, check in checks.items() if check.status == Status.PASS}
    if not passed:
        return next(iter(checks.values()))
    details = [f"{subset}: {check.detail}" for subset, check in passed.items()]
    if len({check.detail for check in passed.values()}) == 1:
        detail = next(iter(passed.values())).detail
    else:
        detail = f"{details[0]}; it passes too for {listed(list(passed)[1:])}"
    if not_run := [subset for subset in checks if subset not in passed]:
        detail += f" (not run for {listed(not_run)})"
    return outcome([], detail, "")
