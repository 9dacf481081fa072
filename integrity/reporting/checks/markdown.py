"""The results of `check` as Markdown. It is meant for publishing, so it never holds an item's text."""

from collections.abc import Iterator

from integrity.findings.results import Check, Checked
from integrity.reporting import markdown
from integrity.reporting.checks import wording
from integrity.reporting.table import Table

_MAX_FINDINGS_IN_A_CELL = 3


def as_markdown(result: Checked) -> str:
    """Write the report on an experiment or, for a data set, a section for its card."""
    verdict = markdown.escape(f"{wording.headline(result)}. {wording.sizes(result)}")
    if result.sections:
        blocks = [f"# {markdown.escape(result.name)}", verdict, *_experiment_blocks(result)]
    else:
        blocks = [_dataset_table(result), verdict]
    return "\n\n".join(blocks) + "\n"


def _experiment_blocks(result: Checked) -> Iterator[str]:
    for section in wording.shown_sections(result):
        yield f"## {section.title}"
        for check in section.checks:
            yield f"**{check.id}: {check.status}.** {markdown.escape(wording.check_text(check))}"
            if len(check.findings) > 1:
                yield "\n".join(
                    f"- {finding.status}: {markdown.escape(wording.finding_text(finding))}"
                    for finding in check.findings
                )
            if check.remedy:
                yield markdown.escape(check.remedy)
        if section.table:
            yield "#" + markdown.table(section.table)  # Its heading goes one level below the section's.


def _dataset_table(result: Checked) -> str:
    rows = [[check.id, check.status, _detail_cell(check)] for check in result.checks]
    return markdown.table(
        Table(key="checks", title="Integrity checks", headings=["Check", "Status", "Detail"], rows=rows)
    )


def _detail_cell(check: Check) -> str:
    first_findings = [
        wording.finding_text(finding)
        for finding in check.findings[:_MAX_FINDINGS_IN_A_CELL]
        if finding.rows or finding.waived or finding.detail != check.detail
    ]
    return "; ".join([wording.check_text(check), *first_findings])
