"""Describes everything that programs can depend on: Python names, commands, flags, JSON keys and table columns.

To record a release, install it and run this file: `python tests/surface/describe.py tests/surface/COMMIT.json`.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import runpy
import shlex
import shutil
import sys
import tempfile
import typing
from pathlib import Path

import pyarrow.parquet as pq
import typer

import integrity
from integrity.cli.main import app, run

ROOT = Path(__file__).resolve().parents[2]

SCAN = "scan demo/puzzles.jsonl demo/corpus"
COMPARE = "compare demo/simulated-scores.csv"
SAMPLE = "sample logs/crates/hinted-seed0.csv logs/crates/plain-seed0.csv --benchmark data/crates.jsonl"
FILL = "fill"  # not a command: the sample study's script fills in rating sheets
# They run in this order and in one folder, so later ones use what earlier ones wrote.
COMMANDS = [
    "demo demo",
    f"{SCAN} damaged.jsonl -o full --rules gpt3 --model gpt-4o --canary 'the lighthouse keeper on Skerry Point'",
    f"{SCAN} cut.jsonl.gz -o incomplete",
    f"{SCAN} -o parts --part 1/1",
    f"{SCAN} -o parts --merge",
    "index demo/corpus -o index --part 1/1",
    "index demo/corpus -o index --merge",
    "scan demo/puzzles.jsonl index -o indexed",
    "report full --item p01 --overrule suspect --reason common",
    f"{COMPARE} --audit full --reference demo/simulated-references.csv --margin 0.1",
    "report full",
    "report full --format md",
    "clean demo/audit -o cleaned --cut",
    "cutoff gsm8k --model gpt-4o",
    "cutoff dated.jsonl --model gpt-4o-2024-05-13 -o slices.csv",
    "registry",
    "registry --import api.json -o own.toml",
    "perturb choices.jsonl -o twins.jsonl",
    "compare choice-scores.csv --twins twin-scores.csv --originals twins.jsonl.originals.jsonl",
    "check dataset --corpus demo/corpus --model gpt-4o",
    "check draft.toml --init logs",
    "scan data/crates.jsonl data/train.jsonl data/web.jsonl -b data/carts.jsonl -o audit",
    f"{SAMPLE} -o errors.csv --raters ana,ben --categories slip,plan,other",
    f"{SAMPLE} -o clarity.csv --raters ana,ben --purpose human",
    FILL,
    "agreement errors-ana.csv errors-ben.csv",
    "agreement clarity-ana.csv clarity-ben.csv",
    "check experiment.toml --budget 40",
]
WRITTEN_JSON = ["full/audit.json", "full/analyses/compare.json", "index/index.json", "cleaned/clean-manifest.json"]
WRITTEN_JSON_LINES = ["twins.jsonl.originals.jsonl"]
WRITTEN_TABLES = "full/*.parquet"
WRITTEN_SHEETS = ["slices.csv", "errors-ana.csv", "clarity-ana.csv"]


def parameters_of(function):
    """Each parameter's name, kind and default, in order."""
    described = []
    for parameter in inspect.signature(function).parameters.values():
        default = "required" if parameter.default is parameter.empty else repr(parameter.default)
        described.append([parameter.name, parameter.kind.name, default])
    return described


def _field_names(result_class):
    if dataclasses.is_dataclass(result_class):
        return [field.name for field in dataclasses.fields(result_class)]
    return list(getattr(result_class, "_fields", getattr(result_class, "__struct_fields__", ())))


def _classes_in(annotation):
    """The project's own classes in an annotation such as `tuple[Finding, ...] | None`."""
    if isinstance(annotation, type) and annotation.__module__.startswith("integrity"):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _classes_in(argument)


def attributes_of(result_class, prefix, enclosing=()):
    """Dotted paths of the public attributes of a result, and of the results inside it.

    A result may hold others of its own class, as an analysis holds its tasks. Their attributes are listed once.
    """
    if result_class in enclosing:
        return set()
    fields = [name for name in _field_names(result_class) if not name.startswith("_")]
    members = [name for name in vars(result_class) if not name.startswith("_")]
    paths = {f"{prefix}.{name}" for name in fields + members}
    annotations = typing.get_type_hints(result_class) if fields else {}
    for name in fields:
        for inner in _classes_in(annotations[name]):
            paths |= attributes_of(inner, f"{prefix}.{name}", (*enclosing, result_class))
    return paths


def python_surface():
    public = {name: getattr(integrity, name) for name in integrity.__all__}
    classes = {name: value for name, value in public.items() if isinstance(value, type)}
    return {
        "names": sorted(public),
        "functions": {name: parameters_of(value) for name, value in public.items() if name not in classes},
        "fields": {
            name: [field for field in _field_names(value) if not field.startswith("_")]
            for name, value in classes.items()
        },
        "attributes": sorted(path for name, value in classes.items() for path in attributes_of(value, name)),
    }


def command_surface():
    group = typer.main.get_command(app)
    described = {}
    for name, command in {"": group, **group.commands}.items():
        arguments, flags = [], {}
        for parameter in command.params:
            if parameter.param_type_name == "argument":
                arguments.append({"required": parameter.required, "repeats": parameter.nargs == -1})
                continue
            for spelling in parameter.opts:
                flags[spelling] = {
                    "required": parameter.required,
                    "repeats": parameter.multiple,
                    "takes_value": not parameter.is_flag,
                }
        described[name] = {"arguments": arguments, "flags": flags}
    return described


def key_paths(value, prefix=""):
    """The keys of a JSON document, as paths such as `benchmarks[].name`."""
    paths = set()
    if isinstance(value, dict):
        for key, inner in value.items():
            path = f"{prefix}.{key}".lstrip(".")
            paths |= {path, *key_paths(inner, path)}
    elif isinstance(value, list):
        for inner in value:
            paths |= key_paths(inner, f"{prefix}[]")
    return paths


def _write_lines(path, records):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))


def _write_inputs():
    shutil.copytree(ROOT / "examples/study", ".", dirs_exist_ok=True)
    study = runpy.run_path("simulate.py")
    study["study"]()
    problems = list(study["problems"]("surface", 40))
    _write_lines("dataset/train.jsonl", problems[:25])
    _write_lines("dataset/test.jsonl", problems[20:])
    _write_lines("dated.jsonl", [problem | {"date": "2025-01-15"} for problem in problems])
    choices = {"choices": ["eleven", "twenty", "ninety", "thousands"], "answer": "D"}
    _write_lines("choices.jsonl", [problem | choices for problem in problems])
    rows = [f"{problem['id']},{number % 2}\n" for number, problem in enumerate(problems)]
    Path("choice-scores.csv").write_text("id,parrot\n" + "".join(rows))
    Path("damaged.jsonl").write_text('{"text": "a sound record"}\n{"text": "a damaged\n{"text": "another one"}\n')
    Path("cut.jsonl.gz").write_bytes(b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xab\x56")
    model = {"id": "lab-7b", "release_date": "2025-03-04", "knowledge": "2024-10", "open_weights": True}
    Path("api.json").write_text(json.dumps({"lab": {"models": {"lab-7b": model}}}))
    return study


def _printed_json(command):
    printed, complaints = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(complaints):
        code = run([*shlex.split(command), "--json"])
    printed.seek(0)
    assert code != 2, f"integrity {command}: {complaints.getvalue()}"
    return json.load(printed)


def output_surface(folder):
    """Runs every command in the folder, and describes what it printed and wrote."""
    with contextlib.chdir(folder):
        study = _write_inputs()
        keys = {}
        for command in COMMANDS:
            if command == FILL:
                for sheet in [*Path().glob("errors-*.csv"), *Path().glob("clarity-*.csv")]:
                    study["fill"](sheet)
                continue
            keys[command] = sorted(key_paths(_printed_json(command)))
            if command.startswith("perturb"):
                twin_ids = [json.loads(line)["id"] for line in Path("twins.jsonl").read_text().splitlines()]
                Path("twin-scores.csv").write_text("id,parrot\n" + "".join(f"{id_},1\n" for id_ in twin_ids))
        for name in WRITTEN_JSON:
            keys[name] = sorted(key_paths(json.loads(Path(name).read_bytes())))
        for name in WRITTEN_JSON_LINES:
            keys[name] = sorted(key_paths([json.loads(line) for line in Path(name).read_text().splitlines()]))
        columns = {
            str(path): [f"{field.name}: {field.type}" for field in pq.read_schema(path)]
            for path in sorted(Path().glob(WRITTEN_TABLES))
        }
        for name in WRITTEN_SHEETS:
            columns[name] = Path(name).read_text("utf-8-sig").splitlines()[0].split(",")
    return {"keys": keys, "columns": columns}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        surface = {"python": python_surface(), "commands": command_surface(), **output_surface(scratch)}
    Path(sys.argv[1]).write_text(json.dumps(surface, indent=1) + "\n")
