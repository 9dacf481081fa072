"""Reports what `integrity probe` found of a system's model, from the results that the experiment's audits keep."""

from collections.abc import Iterator, Mapping

from integrity.audit import saved_probes
from integrity.audit.folder import open_audit
from integrity.audit.probed import Probed, ProbeVerdict
from integrity.findings.results import Finding, Status, finding
from integrity.reporting.wording import probes as wording
from integrity.stats.estimate import Values
from integrity.workflows.check.experiment.contamination.audits import verdicts_by_benchmark
from integrity.workflows.check.experiment.loaded import Experiment


def judge_probes(experiment: Experiment, system: str, dataset: str, unseen: Mapping[str, Values]) -> Iterator[Finding]:
    """Judge each probe of the system's model on a test set. `unseen` marks the items that count as unseen.

    A probe is of a model and not of a corpus, so it counts whichever system names its audit.
    """
    if not experiment.has_scores(dataset, system):
        return
    subject = f"{system} on {dataset}"
    systems = experiment.manifest.systems
    for path in dict.fromkeys(path for spec in systems.values() for path in spec.audits):
        audit = open_audit(path)
        saved = saved_probes.load(audit)
        for name in saved.unreadable:
            yield finding(Status.WARN, f"{path / name}: is damaged; run the probe again, or delete the file")
        if not saved.results:
            continue
        scored_benchmarks = dict(verdicts_by_benchmark(experiment, audit, dataset))
        for result in saved.results:
            if result.benchmark not in scored_benchmarks:
                continue
            probed_systems = [name for name in systems if _is_of_system(result, experiment, name)]
            if system in probed_systems:
                yield _judged(result, subject, _has_other_items(unseen, dataset))
            elif not probed_systems and path in systems[system].audits and result.verdict == ProbeVerdict.SEEN:
                yield finding(
                    Status.WARN,
                    f"{dataset}: a probe in {path} shows that {result.model} has seen it, and no system has that "
                    "name or `model`; if one is that model, say so",
                )


def _is_of_system(result: Probed, experiment: Experiment, system: str) -> bool:
    names = filter(None, (system, experiment.manifest.systems[system].model, *experiment.logged_models(system)))
    return any(experiment.is_same_model(name, result.model.rstrip("/")) for name in names)


def _has_other_items(unseen: Mapping[str, Values], dataset: str) -> bool:
    """Whether a claim is tested again on a control, or on only a part of the test set."""
    return any(mask.any() and (name != dataset or not mask.all()) for name, mask in unseen.items())


def _judged(result: Probed, subject: str, has_other_items: bool) -> Finding:
    """No probe gives a pass, since none can clear a model."""
    tests = wording.tests_with_p(result)
    if result.verdict == ProbeVerdict.NOT_APPLICABLE:
        return finding(Status.MANUAL, f"{subject}: a probe of {result.model} gave no verdict; see the audit's report")
    if result.verdict == ProbeVerdict.NO_EVIDENCE:
        detail = f"{subject}: a probe of {result.model} found no evidence by {tests}; say that this does not clear it"
        return finding(Status.MANUAL, detail)
    opening = f"{subject}: a probe shows that {result.model} has seen it, by {tests}"
    if result.unguarded:
        return finding(Status.WARN, f"{opening}, but is unguarded; probe again with --reference")
    if has_other_items:
        return finding(Status.WARN, f"{opening}; say so, and rest the claim on the items that count as unseen")
    return finding(Status.FAIL, f"{opening}, and no items are set apart as unseen; add a data set with `control_for`")
