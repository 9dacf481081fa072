"""The check `contamination` reads the probes that the audits keep."""

import pytest

import integrity
from integrity.audit import saved_probes
from integrity.audit.folder import manifest_of
from integrity.audit.probed import Probe, Probed

CLOSED_MODEL = "example-chat-2025-03-01"


def add_probe(study, model, verdict="seen", unguarded=False, benchmark="crates"):
    audit = integrity.open_audit(study.folder / "audit")
    (entry,) = (entry for entry in manifest_of(audit).benchmarks if entry.name == benchmark)
    p = 0.002 if verdict == "seen" else 0.6
    result = Probed(
        verdict=verdict,
        unguarded=unguarded,
        benchmark=benchmark,
        benchmark_sha256=entry.sha256,
        benchmark_items=entry.items,
        items_probed=entry.items,
        model=model,
        alpha=0.05,
        probes=(Probe(test="item-order", n=entry.items, p=p, p_adjusted=p, verdict=verdict, detail=""),),
    )
    return saved_probes.save(audit, result)


def probe_findings(study, status):
    return [line for line in study.run_one_check("contamination", status).splitlines() if "probe" in line]


@pytest.mark.parametrize(
    ("model", "benchmark", "options", "status", "words"),
    [
        ("runs/hinted/", "carts", {}, "fail", "hinted on carts: a probe shows that runs/hinted/ has seen it"),
        ("runs/hinted/", "carts", {"unguarded": True}, "warn", "probe again with --reference"),
        (CLOSED_MODEL, "crates", {}, "warn", "(adjusted p = 0.002); say so, and rest the claim on the items"),
        (f"lab/{CLOSED_MODEL}", "crates", {"verdict": "no_evidence"}, "manual", "does not clear it"),
        ("runs/last", "crates", {}, "warn", "no system has that name"),
    ],
)
def test_a_probe_counts_for_its_model_and_its_test_set_and_never_passes(
    study, model, benchmark, options, status, words
):
    add_probe(study, model, benchmark=benchmark, **options)
    found = probe_findings(study, status)
    assert words in "\n".join(found) and all(benchmark in line for line in found)
    assert not probe_findings(study, "pass")


def test_a_damaged_probe_warns(study):
    add_probe(study, CLOSED_MODEL).write_text("")
    assert "is damaged" in probe_findings(study, "warn")[0]
