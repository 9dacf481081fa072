"""Renames the functions and arguments of a Python problem, in its prompt, docstrings, solution and tests alike.

The code is parsed and never run. One name gets one new name in all of a record's code, which cannot change what that
code does unless something reaches the name in another way. `code_names` keeps every such name as it is.
"""

import ast
import io
import json
import re
import tokenize
from collections.abc import Callable, Iterable, Iterator, Mapping
from random import Random
from typing import Any, NamedTuple

from integrity.workflows.perturb.code_names import NewNames, draw_new_names, functions_of, parsed
from integrity.workflows.perturb.unsafe import UnsafeError

_STARTS_STATEMENT = (tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)
_IS_NO_WORD = re.compile(r"_|[a-z][A-Z]")  # Prose has no "max_size" or "maxSize" but as a mention of that name.


class Problem(NamedTuple):
    """A programming problem, by its reference program."""

    program: str
    is_completion: bool
    """Whether the prompt is the program's beginning, as in HumanEval, and not a request in words, as in MBPP."""


def problem_of(prompt: str, solution: str) -> Problem | None:
    """Return the problem, or None unless the item asks for a Python function."""
    is_body = not solution.strip() or solution.lstrip("\r\n")[0] in " \t"
    if is_body and "def " in prompt:
        program = prompt + solution if prompt.endswith("\n") else f"{prompt}\n{solution}"
        if functions_of(parsed(program)):
            return Problem(program, is_completion=True)
    if "def " in solution and functions_of(parsed(solution)):
        return Problem(solution, is_completion=False)
    return None


def code_renamer(problem: Problem, values: Iterable[Any], rng: Random) -> Callable[[str], str]:
    """Return a function that renames in any of a record's texts. `values` are the record's fields, but for its id."""
    texts = list(dict.fromkeys([problem.program, *texts_in(list(values))]))
    trees = {text: tree for text in texts if (tree := _as_code(text))}
    others = [tree for text, tree in trees.items() if text.strip() not in problem.program]
    new_names = draw_new_names(trees[problem.program], others, "\n".join(texts), rng)
    if not problem.is_completion:
        used = {node.id for tree in others for node in ast.walk(tree) if isinstance(node, ast.Name)}
        if not used & new_names.functions.keys():
            raise UnsafeError("its tests call no function that can be renamed")

    def renamed(text: str) -> str:
        if listed := _listed_texts(text):
            return json.dumps([renamed(inner) for inner in listed], ensure_ascii=False)
        tree = _as_code(text)
        if tree is None:
            return new_names.functions.get(text) or _renamed_prose(text, NewNames(new_names.functions, {}))
        renamed_text = _renamed_code(text, new_names)
        if _outline(_as_code(renamed_text), {}) != _outline(tree, new_names.functions | new_names.arguments):
            raise UnsafeError("a name stands where it cannot be renamed with certainty")
        return renamed_text

    return renamed


def texts_in(value: Any) -> Iterator[str]:
    """Yield every text in a value, at any depth."""
    if isinstance(value, str):
        yield from _listed_texts(value) or [value]
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)


def _listed_texts(cell: str) -> list[str]:
    """Return the texts of a list that is written into one cell of a table, such as a problem's tests."""
    try:
        value = json.loads(cell) if cell.startswith('["') else []
    except ValueError:
        return []
    return value if all(isinstance(inner, str) for inner in value) else []


def _as_code(text: str) -> ast.Module | None:
    """Parse a program, a function's body, or a beginning that lacks its body. A lone word is no code."""
    if text.strip().isidentifier():
        return None
    return parsed(text) or parsed(f"def _():\n{text}") or parsed(f"{text}\n    pass")


def _renamed_code(code: str, new_names: NewNames) -> str:
    """Rename token by token, so that the layout stays. Attributes, and strings that are data, stay too."""
    names = new_names.functions | new_names.arguments
    lines = io.StringIO(code, newline="").readlines()
    line_starts = [0]
    for line in lines:
        line_starts.append(line_starts[-1] + len(line))
    try:
        tokens = [token for token in tokenize.generate_tokens(iter(lines).__next__) if token.type != tokenize.NL]
    except (tokenize.TokenError, SyntaxError):
        raise UnsafeError("its code cannot be split into tokens") from None

    pieces = []
    copied_until = 0
    previous = tokens[-1]  # The end marker stands in for the token before the first.
    for token in tokens:
        is_docstring = token.type == tokenize.STRING and previous.type in _STARTS_STATEMENT
        new_text = token.string
        if token.type == tokenize.COMMENT or is_docstring:
            new_text = _renamed_prose(token.string, new_names)
        elif token.type == tokenize.NAME and previous.string != ".":
            new_text = names.get(token.string, token.string)
        if new_text != token.string:
            start = line_starts[token.start[0] - 1] + token.start[1]
            pieces += [code[copied_until:start], new_text]
            copied_until = start + len(token.string)
        if token.type != tokenize.COMMENT:
            previous = token
    return "".join(pieces) + code[copied_until:]


def _renamed_prose(text: str, new_names: NewNames) -> str:
    """Rename where a name is plainly code. Elsewhere "add" or "numbers" may be English, and stays."""
    for name, new_name in new_names.functions.items():
        called = rf"(?<![\w.]){name}(?=\((?!s\)))|(?<=>>> ){name}\b|(?<=function ['\"]){name}\b"
        text = re.sub(f"{called}|{_mention(name)}", new_name, text)
    for name, new_name in new_names.arguments.items():
        indexed_or_set = rf"(?<![\w.'\"]){name}(?=\[| ?=[^=>])|(?<=:param ){name}\b"
        text = re.sub(f"{indexed_or_set}|{_mention(name)}", new_name, text)
    return text


def _mention(name: str) -> str:
    return rf"(?<!\w){name}(?!\w)" if _IS_NO_WORD.search(name) else rf"(?<=`){name}(?=`)"


def _outline(tree: ast.Module | None, names: Mapping[str, str]) -> str:
    """Rename in a syntax tree, and write it out without docstrings. It checks the renaming of tokens."""
    if tree is None:
        return ""
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.name = names.get(node.name, node.name)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return ast.dump(tree)
