"""A check's results: for the terminal, and as Markdown, JUnit XML and HTML."""

from collections import Counter
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from rich.text import Text

from integrity.checks.results import FAIL, MANUAL, NOT_RUN, PASS, WARN, Check, Checked, Finding
from integrity.files import to_json
from integrity.reporting import markdown, page
from integrity.reporting.view import Table
from integrity.words import one_line

_STYLES = {FAIL: "bold red", WARN: "yellow", MANUAL: "cyan", NOT_RUN: "dim", PASS: "green"}
_SHOWN, _LISTED, _ROWS = 5, 500, 6  # findings in the terminal, findings in a file, and rows of each


def headline(result: Checked) -> str:
    counts = Counter(check.status for check in result.checks)
    return f"{'Passed' if result.passed else 'Failed'}: " + ", ".join(
        f"{counts[status]} {status.replace('_', ' ')}" for status in _STYLES if counts[status]
    )


def sizes(result: Checked) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in result.splits.items())


def located(found: Finding) -> str:
    more = f" and {len(found.rows) - _ROWS:,} more" if len(found.rows) > _ROWS else ""
    rows = f": {', '.join(found.rows[:_ROWS])}{more}" if found.rows else ""
    return one_line(found.detail + rows + " (in the baseline)" * found.known)


def _detail(check: Check) -> str:
    return check.detail + (f"; waived: {check.waived}" if check.waived else "")


def summary(result: Checked) -> Iterator[Text]:
    yield Text(one_line(f"{result.name}: {sizes(result)}. Rows count from 0."), "bold")
    for check in result.checks:
        yield Text.assemble(
            (f"{check.status:8}", _STYLES[check.status]), (f"{check.id:21}", "bold"), one_line(_detail(check))
        )
        for found in (
            check.findings[:_SHOWN] if len(check.findings) > 1 or any(own.rows for own in check.findings) else ()
        ):
            yield Text(f"        - {located(found)}")
            yield from (Text(f"            {one_line(text)[:100]}", "dim") for text in found.texts)
        if len(check.findings) > _SHOWN:
            yield Text(f"        - and {len(check.findings) - _SHOWN:,} more, in --json", "dim")
        if check.remedy:
            yield Text(f"        {one_line(check.remedy)}")
    yield Text(headline(result), _STYLES[PASS if result.passed else FAIL])


def as_markdown(result: Checked) -> str:
    """A section for the data card. It never holds an item's text."""
    rows = [
        [
            check.id,
            check.status,
            "; ".join(
                [
                    _detail(check),
                    *(located(found) for found in check.findings[:3] if found.rows or found.detail != check.detail),
                ]
            ),
        ]
        for check in result.checks
    ]
    table = markdown.table(Table("checks", "Integrity checks", ["Check", "Status", "Detail"], rows))
    return f"{table}\n\n{markdown.escape(f'{headline(result)}. Records: {sizes(result)}. Rows count from 0.')}\n"


def as_junit(result: Checked) -> str:
    tags = {FAIL: "failure", NOT_RUN: "skipped", MANUAL: "skipped"}
    counts = Counter(tags.get(check.status) for check in result.checks)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name=one_line(result.name),
        tests=str(len(result.checks)),
        failures=str(counts["failure"]),
        skipped=str(counts["skipped"]),
        errors="0",
    )
    for check in result.checks:
        case = ElementTree.SubElement(suite, "testcase", classname="integrity", name=check.id)
        note = ElementTree.SubElement(
            case,
            tags.get(check.status, "system-out"),
            {"message": one_line(_detail(check))} if check.status in tags else {},
        )
        note.text = "\n".join(
            [
                one_line(f"{check.status}: {_detail(check)}"),
                *map(located, check.findings[:_LISTED]),
                one_line(check.remedy),
            ]
        )
    return ElementTree.tostring(root, "unicode", xml_declaration=True) + "\n"


def as_html(result: Checked) -> str:
    return page.fill(
        "checks.html", result=result, headline=headline(result), sizes=sizes(result), located=located, listed=_LISTED
    )


FORMATS: dict[str, Callable[[Checked], str]] = {
    "md": as_markdown,
    "junit": as_junit,
    "xml": as_junit,
    "html": as_html,
    "json": lambda result: to_json(result).decode(),
}
