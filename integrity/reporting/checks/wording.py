"""Puts the results of `check` into words, in the same way for the terminal and for every document."""

import difflib
import re
from collections import Counter
from dataclasses import dataclass

from integrity.findings.results import Check, Checked, Finding, Gain, Status
from integrity.formatting import one_line
from integrity.reporting.table import Table
from integrity.reporting.wording.comparison import p_text

MAX_FINDINGS_IN_A_FILE = 500  # For each check. Only the JSON has them all.
_MAX_ROWS_NAMED = 6
_WORD_OR_SIGN = re.compile(r"[A-Za-z0-9]+|.", re.DOTALL)  # Other scripts are compared character by character.
_CHECK_WITH_COMPARISONS = "power"  # The table of comparisons follows the section that holds this check.


@dataclass(frozen=True)
class ShownSection:
    """A run of checks as it is shown. A data set's checks form one section, which has no title."""

    title: str
    checks: list[Check]
    table: Table | None = None


def shown_sections(result: Checked) -> list[ShownSection]:
    if not result.sections:
        return [ShownSection(title="", checks=list(result.checks))]
    checks_by_id = {check.id: check for check in result.checks}
    return [
        ShownSection(
            title=section.title,
            checks=[checks_by_id[check_id] for check_id in section.checks],
            table=_comparisons_table(result) if _CHECK_WITH_COMPARISONS in section.checks else None,
        )
        for section in result.sections
    ]


def status_text(status: Status) -> str:
    return status.replace("_", " ")


def headline(result: Checked) -> str:
    """Give the verdict and count the checks, as in "Failed: 1 fail, 2 warn, 11 pass"."""
    counts = Counter(check.status for check in result.checks)
    tally = ", ".join(f"{counts[status]} {status_text(status)}" for status in Status if counts[status])
    return f"{'Passed' if result.passed else 'Failed'}: {tally}"


def sizes(result: Checked) -> str:
    """Say how many items each split, or each data set of an experiment, has."""
    listed = ", ".join(f"{name} {count:,}" for name, count in result.splits.items())
    if result.sections:
        return f"Scored items: {listed or 'none'}."
    if len(result.subsets) > 1:
        listed += f", in {len(result.subsets):,} configurations"
    return f"Records: {listed}. Rows count from 0."


def detail_with_waiver(check: Check) -> str:
    return f"{check.detail}; waived: {check.waived}" if check.waived else check.detail


def check_text(check: Check) -> str:
    """Give a check's detail, with its waiver and its place in the paper."""
    place = f" (in the paper: {check.paper})" if check.paper else ""
    return detail_with_waiver(check) + place


def finding_text(finding: Finding) -> str:
    """Give a finding on one line, with its first rows."""
    text = finding.detail
    if finding.rows:
        text += f": {', '.join(finding.rows[:_MAX_ROWS_NAMED])}"
    if len(finding.rows) > _MAX_ROWS_NAMED:
        text += f" and {len(finding.rows) - _MAX_ROWS_NAMED:,} more"
    if finding.known:
        text += " (in the baseline)"
    if finding.waived:
        text += f" (waived: {finding.waived})"
    return one_line(text)


def compared_texts(finding: Finding) -> list[list[tuple[str, bool]]]:
    """Cut each of a finding's texts into stretches, each with whether the other text of a pair lacks it."""
    if not _has_unequal_pair(finding):
        return [[(text, False)] for text in finding.texts]
    first, second = (_WORD_OR_SIGN.findall(text) for text in finding.texts)
    changes = difflib.SequenceMatcher(a=first, b=second, autojunk=False).get_opcodes()
    return [
        [("".join(first[start:end]), kind != "equal") for kind, start, end, _, _ in changes if start < end],
        [("".join(second[start:end]), kind != "equal") for kind, _, _, start, end in changes if start < end],
    ]


def shows_differences(result: Checked) -> bool:
    return any(_has_unequal_pair(finding) for check in result.checks for finding in check.findings)


def _has_unequal_pair(finding: Finding) -> bool:
    return len(finding.texts) == 2 and finding.texts[0] != finding.texts[1]


def findings_add_to_detail(check: Check) -> bool:
    """Whether the findings are worth listing. A single one without rows is already the check's detail."""
    return len(check.findings) > 1 or any(finding.rows or finding.waived for finding in check.findings)


def _comparisons_table(result: Checked) -> Table | None:
    if not result.comparisons:
        return None
    return Table(
        key="comparisons",
        title="Comparisons",
        headings=["Data set", "System", "Against", ">Gain", ">Adjusted p", "Test"],
        rows=[_comparison_row(gain) for gain in result.comparisons],
    )


def _comparison_row(gain: Gain) -> list[str]:
    are_fractions = 0 <= gain.score_a <= 1 and 0 <= gain.score_b <= 1

    def number(value: float) -> str:
        text = f"{value * 100:.1f}" if are_fractions else f"{value:.2f}"
        return text.replace("nan", "n/a")

    return [
        gain.dataset,
        f"{gain.a}: {number(gain.score_a)}",
        f"{gain.b}: {number(gain.score_b)}",
        f"{number(gain.difference)} ({number(gain.ci_low)} to {number(gain.ci_high)})",
        p_text(gain.p_adjusted),
        f"{gain.test}, over {', '.join(gain.sources)}",
    ]
