"""Chooses which names of a Python program can be changed safely, and what they become."""

import ast
import builtins
import itertools
import re
import warnings
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from integrity.workflows.perturb.unsafe import UnsafeError

_Function = ast.FunctionDef | ast.AsyncFunctionDef

# A function's new name says nothing, so that it cannot mislead about the task.
_VERBS = ("compute", "derive", "produce", "obtain", "resolve", "evaluate", "determine", "deliver")
_NOUNS = ("result", "outcome", "answer", "output", "solution", "response")
# An argument's new name keeps the old one, which a docstring may use as a plain word: "the sum of the numbers".
_ARGUMENT_FORMS = ("{}_arg", "{}_in", "input_{}", "given_{}")

_BUILTINS = frozenset(dir(builtins))
# With these, code can reach a name through a string.
_REFLECTION = frozenset({"eval", "exec", "globals", "locals", "vars", "inspect", "doctest", "__code__", "__dict__"})


class NewNames(NamedTuple):
    """The new name for each old one."""

    functions: dict[str, str]
    arguments: dict[str, str]


def parsed(code: str) -> ast.Module | None:
    """Return the syntax tree, or None if the text is not Python."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Benchmarks are full of escapes such as "\d".
        try:
            return ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def functions_of(tree: ast.Module | None) -> list[_Function]:
    """Return the functions at a program's top level."""
    return [node for node in tree.body if isinstance(node, _Function)] if tree else []


def draw_new_names(program: ast.Module, others: Sequence[ast.Module], record_text: str, rng: Random) -> NewNames:
    """Name the program's functions and their arguments anew. `others` is the record's other code, such as its tests."""
    nodes = [node for tree in (program, *others) for node in ast.walk(tree)]
    kept = _BUILTINS.union(*map(_names_to_keep, nodes))
    if reflection := _REFLECTION.intersection(_words_of(nodes)):
        raise UnsafeError(f"its code uses {min(reflection)}, which may reach a name through a string")
    if "*" in kept:
        raise UnsafeError("its code imports *, which may bring any name")

    functions = functions_of(program)
    in_strings = "\n".join(_data_strings(nodes))
    function_names = [
        name
        for name in dict.fromkeys(function.name for function in functions)
        if name not in kept and not re.search(rf"(?m)\b{name}\(|(^|\.){name}$", in_strings)
    ]
    # A harness calls `check` in HumanEval's tests by that name.
    if any(function.name == "check" for tree in others for function in functions_of(tree)):
        function_names = [name for name in function_names if name != "check"]
    taken = set(re.findall(r"\w+", record_text))
    free = [name for name in map("_".join, itertools.product(_VERBS, _NOUNS)) if name not in taken]
    if not 0 < len(function_names) <= len(free):
        raise UnsafeError("its functions' names are Python's own, or are also used in another way")

    form = rng.choice(_ARGUMENT_FORMS)
    arguments = {node.arg for function in functions for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    arguments -= {*kept, *(function.name for function in functions), "candidate", "_"}
    return NewNames(
        functions=dict(zip(function_names, rng.sample(free, len(function_names)), strict=True)),
        arguments={name: form.format(name) for name in sorted(arguments) if form.format(name) not in taken},
    )


def _names_to_keep(node: ast.AST) -> list[str]:
    """Return the names that a node binds or uses other than as a plain variable."""
    match node:
        case ast.alias(name=name, asname=alias):
            return [*name.split("."), alias or ""]
        case ast.ImportFrom(module=str(module)):
            return module.split(".")
        case ast.keyword(arg=str(name)) | ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
            return [name]
        case ast.Global(names=names) | ast.Nonlocal(names=names):
            return names
        case ast.JoinedStr():  # Before Python 3.12, an f-string is a single token.
            return [inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)]
        case ast.ClassDef(name=name, body=body):  # Its methods and variables are reached as attributes.
            methods = [inner.name for inner in body if isinstance(inner, _Function)]
            rest = [
                inner for statement in body if not isinstance(statement, _Function) for inner in ast.walk(statement)
            ]
            return [name, *methods, *(inner.id for inner in rest if isinstance(inner, ast.Name))]
    return []


def _words_of(nodes: Sequence[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.name
        elif isinstance(node, ast.Attribute) and node.attr.startswith("__"):
            yield node.attr


def _data_strings(nodes: Sequence[ast.AST]) -> list[str]:
    """Return the strings that the code works with, which leaves out docstrings and the messages of assertions."""
    inert = {node.value for node in nodes if isinstance(node, ast.Expr)}
    inert |= {node.msg for node in nodes if isinstance(node, ast.Assert) and node.msg}
    return [
        node.value
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in inert
    ]
