"""Checks that reference solutions in Python parse, and define their entry points. The code is never run."""

import ast
import itertools
import re
import textwrap
import warnings
from collections.abc import Iterator

from integrity.benchmark.fields import value_at
from integrity.benchmark.roles.column import spread
from integrity.findings.results import Check, Finding, Status, outcome, skipped
from integrity.records.names import name_key
from integrity.workflows.check.dataset.contents import EXCERPT_CHARACTERS, Dataset, Row
from integrity.workflows.check.dataset.evidence import finding_at

_CODE_COLUMNS = ("canonicalsolution", "referencecode", "referencesolution", "solutioncode", "code", "solution")
_ENTRY_POINT_COLUMNS = ("entrypoint", "fnname", "funcname", "functionname")
_OPENING_COLUMNS = ("prompt", "completeprompt", "codeprompt", "declaration", "startercode", "signature")
_LANGUAGE_COLUMNS = ("language", "lang", "programminglanguage")
_PYTHON_LINE = re.compile(
    r"^[ \t]*(?:(?:async )?def \w+ ?\([^{}]*?\) *(?:->[^:\n]+)?:(?! *[A-Z][\w\[\], ]* *=)|from [\w.]+ import \w)",
    re.MULTILINE,
)
_DEFINITION = re.compile(r"^[ \t]*(?:async )?def \w", re.MULTILINE)
_FENCED = re.compile(r"```(?:python3?|py)?[ \t]*\r?\n(.*?)```", re.DOTALL | re.IGNORECASE)
_PATCH = re.compile(r"^(?:diff --git|@@ -\d)", re.MULTILINE)
_ROWS_SAMPLED = 50


def reference_code(dataset: Dataset) -> Check:
    """Check that each reference solution is Python that parses, and that it defines the function that is tested."""
    findings: list[Finding] = []
    checked = 0
    for _, file_rows in itertools.groupby(dataset.rows, key=lambda row: row.file):
        rows = list(file_rows)
        columns = _Columns(rows[0])
        for row in _rows_in_python(rows, columns):
            checked += 1
            findings += _faults(row, columns)
    if not checked:
        return skipped("the records have no reference code in Python")
    return outcome(findings, "all reference code parses, and defines its entry point", "Correct the reference code.")


class _Columns:
    """Reads the parts of a programming task from the records of one file."""

    def __init__(self, row: Row) -> None:
        by_key = {name_key(str(name)): str(name) for name in row.record}

        def named(keys: tuple[str, ...]) -> list[str]:
            return [by_key[key] for key in keys if key in by_key]

        candidates = [*named(_CODE_COLUMNS), row.fields.solution, row.fields.answer]
        self._code = next((name for name in candidates if name and name != row.fields.question), "")
        self._entry_point = next(iter(named(_ENTRY_POINT_COLUMNS)), "")
        self._language = next(iter(named(_LANGUAGE_COLUMNS)), "")
        self._openings = list(dict.fromkeys([*named(_OPENING_COLUMNS), row.fields.question or ""]))

    def code(self, row: Row) -> str:
        text = _text_at(row, self._code)
        blocks = _FENCED.findall(text)
        # Fences may also stand in a string of the program itself.
        return "\n".join(blocks) if blocks and isinstance(_parse(text), Exception) else text

    def entry_point(self, row: Row) -> str:
        """The name of the function that the tests call. Of `Solution().solve` it is `solve`."""
        return _text_at(row, self._entry_point).strip().removesuffix("()").rpartition(".")[2]

    def language(self, row: Row) -> str:
        return _text_at(row, self._language).strip().lower()

    def openings(self, row: Row) -> list[str]:
        """The texts that the solution may continue, as HumanEval's solutions continue its prompts."""
        return [text for name in self._openings if _DEFINITION.search(text := _text_at(row, name))]


def _text_at(row: Row, column: str) -> str:
    value = value_at(row.record, column) if column else None
    return value if isinstance(value, str) else ""


def _rows_in_python(rows: list[Row], columns: _Columns) -> list[Row]:
    """Choose the rows that say they are in Python, or else all with code, if most of the file's code is Python."""
    if said := [row for row in rows if columns.language(row).startswith("py") and columns.code(row).strip()]:
        return [row for row in said if not _PATCH.search(columns.code(row))]
    sample = [row for row in spread(rows, _ROWS_SAMPLED) if columns.code(row).strip()]
    if not sample or 2 * sum(_looks_like_python(row, columns) for row in sample) < len(sample):
        return []
    return [row for row in rows if columns.code(row).strip()]


def _looks_like_python(row: Row, columns: _Columns) -> bool:
    code = columns.code(row)
    if _PATCH.search(code):
        return False
    if columns.entry_point(row) and _DEFINITION.search(code) and not re.search(r"^end\b|\{$", code, re.MULTILINE):
        return True
    if code.lstrip("\r\n").startswith((" ", "\t")):  # It is the body of a function.
        return any(map(_PYTHON_LINE.search, [code, *columns.openings(row)]))
    return _PYTHON_LINE.search(code) is not None


def _faults(row: Row, columns: _Columns) -> Iterator[Finding]:
    results = [_parse(program) for program in _programs(columns.code(row), columns.openings(row))]
    trees = [result for result in results if isinstance(result, ast.Module)]
    entry_point = columns.entry_point(row)
    if not trees:
        error = results[0]
        line = (getattr(error, "text", None) or row.excerpt).strip()[:EXCERPT_CHARACTERS]
        detail = f"the reference code does not parse as Python ({getattr(error, 'msg', 'it is too deeply nested')})"
        yield finding_at(Status.FAIL, detail, [row], [line], about=("syntax", row.identity))
    elif entry_point and not any(entry_point in _defined_names(tree) for tree in trees):
        detail = f"the reference code does not define its entry point {entry_point!r}"
        yield finding_at(Status.FAIL, detail, [row], [row.excerpt], about=("entry point", row.identity))


def _programs(code: str, openings: list[str]) -> list[str]:
    """List the whole programs that a solution may stand for, the likeliest first."""
    continued = [opening + joint + code for opening in openings for joint in ("", "\n")]
    if not code.lstrip("\r\n").startswith((" ", "\t")):
        return [code, *continued]
    return continued or [textwrap.dedent(code), code.lstrip()]


def _parse(program: str) -> ast.Module | Exception:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # An escape such as "\d" draws a warning, but parses.
        try:
            return ast.parse(program)
        except (SyntaxError, RecursionError, MemoryError) as error:
            return error
        except ValueError as error:  # It holds a null byte or half of a surrogate pair.
            return SyntaxError(str(error))


def _defined_names(scope: ast.AST) -> set[str]:
    """Collect what a module and its classes define. What stands inside a function cannot be called from outside."""
    names = set()
    pending = [scope]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            pending += ast.iter_child_nodes(node)
    return names
