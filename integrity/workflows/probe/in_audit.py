"""Puts a probe's result into the audit that `--audit` names."""

import logging

import msgspec

from integrity.audit import saved_probes
from integrity.audit.folder import Audit, manifest_of, open_audit
from integrity.audit.probed import Probed
from integrity.benchmark.item import Benchmark
from integrity.errors import InputError
from integrity.formatting import count
from integrity.reporting import page

logger = logging.getLogger(__name__)

_MOST_BENCHMARKS_NAMED = 5


def check_audited(benchmark: Benchmark, audit: Audit) -> None:
    """Refuse an audit of other items, before any model is asked."""
    entries = manifest_of(audit).benchmarks
    if any(entry.sha256 == benchmark.sha256 for entry in entries):
        return
    namesakes_first = sorted(entries, key=lambda entry: entry.name != benchmark.name)[:_MOST_BENCHMARKS_NAMED]
    audited = ", ".join(f"{entry.name} ({count(entry.items, 'item')})" for entry in namesakes_first)
    more = " and others" if len(entries) > _MOST_BENCHMARKS_NAMED else ""
    raise InputError(
        f"--audit {audit.path}: is of {audited}{more}, and not of these {count(len(benchmark.items), 'item')} of "
        f"{benchmark.name}. Give the file, split, subset and fields that the scan was given, or scan again."
    )


def keep(result: Probed, audit: Audit) -> Probed:
    """Save the result and rewrite the audit's page. If that fails, return the result with a warning."""
    try:
        path = saved_probes.save(audit, result)
        page.write(open_audit(audit))  # A review or a scan may have changed it while the model ran.
    except (OSError, InputError) as error:
        warning = f"--audit {audit.path}: its report lacks this result ({error}). Run the probe again, which is quick."
        logger.warning(warning)
        return msgspec.structs.replace(result, warnings=(*result.warnings, warning))
    logger.info("Wrote %s, and added it to %s.", path, audit.path / page.NAME)
    return result
