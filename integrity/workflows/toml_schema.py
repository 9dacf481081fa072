"""Reads a user's TOML file into dataclasses, and names every mistake in it with the likely fix.

msgspec would stop at the first mistake and could not suggest a fix, so the conversion is written out here.
"""

import dataclasses
import datetime
import difflib
import glob
import json
import os
import typing
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar

from integrity import dates
from integrity.errors import InputError
from integrity.files import refuse_newer
from integrity.formatting import did_you_mean, unknown_name_remedy
from integrity.records.names import name_key
from integrity.toml_files import read_toml

Schema = TypeVar("Schema")

_OTHER_SPELLINGS = {"license": "licence"}
_HOW_TO_WRITE = {
    str: "text in quotation marks",
    int: "a whole number from 0, without quotation marks",
    float: "a number, without quotation marks",
    bool: "true or false, without quotation marks",
    Path: "a path in quotation marks",
}
_MAX_PROBLEMS_LISTED = 12
_MAX_CHARACTERS_QUOTED = 60
_TIME_ZONE_ALLOWANCE = datetime.timedelta(days=1)  # The author's today may be this machine's tomorrow.


def read_with_schema(
    path: Path,
    schema: type[Schema],
    newest_format: int,
    *,
    likely_keys: Mapping[str, str] | None = None,
    remedies: Mapping[str, str] | None = None,
) -> Schema:
    """Read a file whose keys are the fields of a dataclass. A `Path` in it starts at the file's folder, and must exist.

    `likely_keys` gives the key to suggest for a wrong one that does not resemble it, and `remedies` a sentence
    for one that no key can replace.
    """
    document = read_toml(path)
    for key, version in document.items():
        if name_key(key) == name_key("format_version") and isinstance(version, int):
            refuse_newer(path, version, newest_format)
    converter = _Converter(path.parent, schema, likely_keys or {}, remedies or {})
    converted: Schema = converter.convert(document, schema, "")
    refuse_problems(path, converter.problems)
    return converted


def refuse_problems(path: Path, problems: Sequence[str]) -> None:
    """Raise one `InputError` that lists a file's mistakes, if it has any."""
    if len(problems) == 1:
        raise InputError(f"{path}: {problems[0]}")
    if problems:
        lines = [f"{path}:", *problems[:_MAX_PROBLEMS_LISTED]]
        if len(problems) > _MAX_PROBLEMS_LISTED:
            lines.append(f"and {len(problems) - _MAX_PROBLEMS_LISTED} more.")
        raise InputError("\n  ".join(lines))


class _Converter:
    """Converts TOML values to the schema's types. A wrong value adds to `problems` and becomes None.

    In every method, `where` is the value's place in the file, such as `systems.plain.shots`.
    """

    def __init__(self, folder: Path, schema: type, likely_keys: Mapping[str, str], remedies: Mapping[str, str]) -> None:
        self._folder = folder
        self._top_annotations = typing.get_type_hints(schema)
        self._likely_keys = likely_keys
        self._remedies = remedies
        self.problems: list[str] = []

    def convert(self, value: Any, annotation: Any, where: str) -> Any:
        origin = typing.get_origin(annotation)
        arguments = typing.get_args(annotation)
        if origin in (UnionType, typing.Union):
            return self.convert(value, _intended_type(value, arguments), where)
        if origin is tuple:
            return self._list(value, arguments[0], where)
        if origin is dict:
            return self._mapping(value, arguments[1], where)
        if origin is Literal:
            return self._choice(value, arguments, where)
        if dataclasses.is_dataclass(annotation):
            return self._table(value, annotation, where)
        if annotation is dates.Period:
            return self._date(value, where)
        if annotation is Any:
            return value
        return self._scalar(value, annotation, where)

    def _report(self, where: str, message: str) -> None:
        self.problems.append(f"{where}: {message}" if where else message)

    def _report_wrong_type(self, value: Any, expected: str, where: str) -> None:
        if isinstance(value, dict):
            quoted = "a table"
        else:
            quoted = json.dumps(value, default=str, ensure_ascii=False)[:_MAX_CHARACTERS_QUOTED]
        self._report(where, f"is {quoted}. Write {expected}.")

    def _list(self, value: Any, element_type: Any, where: str) -> tuple[Any, ...]:
        """Convert a list, which may be given as one value or, if it lists files, as one pattern."""
        if isinstance(value, list):
            return tuple(
                self.convert(element, element_type, f"{where}[{number}]") for number, element in enumerate(value, 1)
            )
        elements = [value]
        if element_type is Path and isinstance(value, str) and not (self._folder / value).exists():
            elements = sorted(glob.glob(value, root_dir=self._folder)) or elements
        return tuple(self.convert(element, element_type, where) for element in elements)

    def _mapping(self, table: Any, value_type: Any, where: str) -> dict[str, Any] | None:
        """Convert a table whose keys the authors choose."""
        if not isinstance(table, dict):
            header = f"{where}.NAME" if dataclasses.is_dataclass(value_type) else where
            self._report_wrong_type(table, f"a table, such as [{header}] with its keys below", where)
            return None
        if dataclasses.is_dataclass(value_type):
            for key in typing.get_type_hints(value_type):
                if key in table and not isinstance(table[key], dict):
                    self._report(where, f"{key!r} belongs in a table with a name, as in [{where}.NAME].")
                    return None
        return {name: self.convert(value, value_type, f"{where}.{name}") for name, value in table.items()}

    def _table(self, table: Any, table_class: Any, where: str) -> Any:
        """Convert a table whose keys are the fields of a dataclass."""
        if not isinstance(table, dict):
            self._report_wrong_type(table, f"a table, such as [{where}] with its keys below", where)
            return None
        annotations = typing.get_type_hints(table_class)
        field_names = {name_key(name): name for name in annotations}
        earlier_problems = len(self.problems)
        values = {}
        for key, value in table.items():
            spelling = _OTHER_SPELLINGS.get(key.lower()) or key
            name = field_names.get(name_key(spelling))
            if name in values:
                self._report(where, f"{name!r} is given twice, once as {key!r}. Keep one.")
            elif name:
                values[name] = self.convert(value, annotations[name], f"{where}.{name}".lstrip("."))
            else:
                self._report_unknown_key(key, value, annotations, where)
        # A misspelt key is also a missing one, so missing keys are named only when nothing else is wrong.
        if len(self.problems) == earlier_problems:
            for field in dataclasses.fields(table_class):
                is_required = field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
                if is_required and field.name not in values:
                    self._report_missing_key(field.name, annotations[field.name], where)
        return table_class(**values) if len(self.problems) == earlier_problems else None

    def _report_unknown_key(self, key: str, value: Any, allowed_keys: Collection[str], where: str) -> None:
        is_table = isinstance(value, dict)
        if where and not is_table and key in self._top_annotations:
            self._report(where, f"{key!r} belongs at the top of the file, above the first table.")
        elif is_table and key[:1].isdecimal():
            # TOML reads [systems.llama-3.1] as the table "1" inside the table "llama-3".
            self._report(where, f"the key {key!r} is unknown. Put a name with a dot in it in quotation marks.")
        elif not where and (header := self._header_of_table_with(key, value)):
            self._report(where, f"{key!r} belongs in a table, below a line such as {header}.")
        else:
            self._report(where, f"the key {key!r} is unknown. {self._remedy(key, value, allowed_keys, where)}")

    def _named_tables(self) -> dict[str, Collection[str]]:
        """Return the keys of each kind of table that is written as [KIND.NAME]."""
        return {
            kind: typing.get_type_hints(table_class)
            for kind, annotation in self._top_annotations.items()
            if typing.get_origin(annotation) is dict
            and dataclasses.is_dataclass(table_class := typing.get_args(annotation)[1])
        }

    def _header_of_table_with(self, key: str, value: Any) -> str | None:
        kinds = [kind for kind, keys in self._named_tables().items() if key in keys]
        return f"[{kinds[0]}.NAME]" if len(kinds) == 1 and not isinstance(value, dict) else None

    def _remedy(self, key: str, value: Any, allowed_keys: Collection[str], where: str) -> str:
        if key.lower() in self._remedies:
            return self._remedies[key.lower()]
        likely_key = self._likely_keys.get(key.lower(), "")
        if likely_key in allowed_keys:
            return did_you_mean(likely_key, allowed_keys)
        if isinstance(value, dict) and value and all(inner in allowed_keys for inner in value):
            return f"Write {', '.join(value)} directly in {f'[{where}]' if where else 'the top of the file'}."
        if isinstance(value, dict) and not where and not difflib.get_close_matches(key.lower(), allowed_keys):
            for kind, keys in self._named_tables().items():
                if all(inner in keys for inner in value):
                    return f"Did you mean [{kind}.{key}]?"
        return unknown_name_remedy(key, allowed_keys)

    def _report_missing_key(self, key: str, annotation: Any, where: str) -> None:
        choices = ""
        if typing.get_origin(annotation) is Literal:
            choices = f": one of {', '.join(typing.get_args(annotation))}"
        self._report(where, f"has no {key!r}. Add it{choices}.")

    def _choice(self, value: Any, choices: Sequence[str], where: str) -> str | None:
        for choice in choices:
            if name_key(choice) == name_key(str(value)):
                return choice
        self._report(where, f"{value!r} is unknown. {unknown_name_remedy(str(value), choices)}")
        return None

    def _date(self, value: Any, where: str) -> dates.Period | None:
        try:
            period = dates.parse(value)
        except ValueError as error:
            self._report(where, f"{error}.")
            return None
        if period.first > datetime.date.today() + _TIME_ZONE_ALLOWANCE:
            self._report(
                where, f"{period} has not come yet. Correct it; for unpublished data, give the day it was made."
            )
            return None
        return period

    def _scalar(self, value: Any, scalar_type: Any, where: str) -> Any:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if scalar_type is Path and isinstance(value, str) and value.strip():
            return self._existing_path(value, where)
        if scalar_type is str and (is_number or isinstance(value, str | datetime.date)):
            return str(value).strip()
        if scalar_type is float and is_number:
            return value
        if scalar_type is int and is_number and isinstance(value, int) and value >= 0:
            return value
        if scalar_type is bool and isinstance(value, bool):
            return value
        self._report_wrong_type(value, _HOW_TO_WRITE[scalar_type], where)
        return None

    def _existing_path(self, name: str, where: str) -> Path | None:
        path = find_file(self._folder, name)
        if path is None:
            self._report(where, f"there is no file {name!r}. {missing_file_remedy(self._folder, name)}")
        return path


def find_file(folder: Path, name: str) -> Path | None:
    """Find a file or a folder from a TOML file's folder, also if its path was written on Windows."""
    for spelling in (name, _portable(name)):
        path = folder / os.path.expanduser(spelling)
        if os.path.exists(path):  # Unlike Path.exists(), this never raises for a name that is too long.
            return path
    return None


def missing_file_remedy(folder: Path, name: str) -> str:
    """Suggest the file that was meant by a name that `find_file` did not find."""
    path = folder / os.path.expanduser(_portable(name))
    nearest_folder = next(parent for parent in path.parents if os.path.isdir(parent))
    depth = len(path.parts) - len(nearest_folder.parts)
    at_same_depth = nearest_folder.glob("/".join(["*"] * depth))
    candidates = [os.path.relpath(candidate, folder) for candidate in at_same_depth]
    # Paths in one study share most of their letters, so this asks for a closer match than `did_you_mean` does.
    closest = difflib.get_close_matches(_portable(name), candidates, n=1)
    return f"Did you mean {closest[0]!r}?" if closest else "Paths start at this file's folder."


def _portable(name: str) -> str:
    return name.strip().replace("\\", "/")


def _intended_type(value: Any, alternatives: Sequence[Any]) -> Any:
    """Choose among the types of a union. For `int | Path`, a quoted "6" is a mistyped number and not a path."""
    if Path in alternatives and isinstance(value, str) and not value.strip().isdecimal():
        return Path
    return next(alternative for alternative in alternatives if alternative is not NoneType)
