"""The table of one probe of a model, in a report."""

from integrity.audit.probed import Probed
from integrity.reporting.table import Table
from integrity.reporting.wording import probes as wording


def probe_table(result: Probed, key: str) -> Table:
    """Give each test a row, with what it found or why it does not apply."""
    rows = [
        [
            probe.test,
            probe.verdict,
            f"{probe.n:,}" if probe.n else "",
            wording.p_value(probe.p_adjusted),
            wording.guard(probe),
            " ".join([probe.detail, *wording.left_out(probe)]),
        ]
        for probe in result.probes
    ]
    return Table(
        key,
        f"Probe of {result.model} on {result.benchmark}: {result.verdict}",
        ["Test", "Verdict", ">Items", ">Adjusted p", "Guard", "Finding"],
        rows,
        wording.conclusion_with_caveat(result),
    )
