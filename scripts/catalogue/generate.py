"""Writes the catalogue of benchmarks from the task definitions in two wheels, which are read and never run.

    pip download --no-deps lm-eval inspect-evals
    python scripts/catalogue/generate.py lm_eval-*.whl inspect_evals-*.whl

The tables beside this file choose the benchmarks, and docs/catalogue.md explains their columns. A field, split or
repository in them that the package's own files do not name is an error.
"""

import csv
import functools
import posixpath
import re
import sys
import zipfile
from collections import defaultdict
from pathlib import Path

import msgspec
import yaml

from integrity.registry.catalogue.entries import CATALOGUE_FILE, GROUPS_FILE, CatalogueEntry, Scope, find_task

TASKS_FOLDER = "lm_eval/tasks/"
# These groups of lm-eval's gather benchmarks that the catalogue keeps apart.
GROUPS = (
    *("agieval", "agieval_en", "agieval_cn", "agieval_nous", "ai2_arc", "glue", "super-glue-lm-eval-v1"),
    *("leaderboard", "leaderboard_gpqa", "lambada", "storycloze"),
)
OTHER_GROUP_NAMES = {"arc": "ai2_arc", "super_glue": "super-glue-lm-eval-v1"}
# These names of lm-eval's hold the same texts as the catalogue's benchmark, in further arrangements or another copy.
SAME_TEXTS = ("cnn_dailymail", "mlqa", "squadv2", "truthfulqa", "winogender")
REVISION_CONSTANT = re.compile(r'^(\w*REVISION\w*)(?:: str)? = \(?\s*"([0-9a-f]{40})"', re.MULTILINE)


class TaskLoader(yaml.CSafeLoader):
    """Reads lm-eval's YAML, with each `!function` as its name."""


TaskLoader.add_constructor("!function", lambda _, node: node.value)


class Wheel:
    """The Python and YAML files of a package."""

    def __init__(self, path):
        name, version = Path(path).name.split("-")[:2]
        self.label = f"package:{name.replace('_', '-')}=={version}"
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.endswith((".py", "yaml", ".yml")) or "." not in name]
            self.texts = {name: archive.read(name).decode(errors="replace") for name in names}

    def below(self, folder):
        return {name: text for name, text in self.texts.items() if name.startswith(f"{folder}/")}

    def require(self, folder, words):
        text = "\n".join(self.below(folder).values())
        for word in filter(None, words):
            if not re.search(rf"\b{re.escape(word)}\b", text):
                sys.exit(f"{self.label}: nothing in {folder} names {word!r}.")


class LmEval:
    """lm-eval's tasks, and the groups and tags that gather them."""

    def __init__(self, wheel):
        self.wheel = wheel
        self.definition = functools.cache(self._definition)
        self.tasks = {}
        self.members = defaultdict(list)
        for file in sorted(name for name in wheel.texts if name.startswith(TASKS_FOLDER) and name.endswith(".yaml")):
            definition = self.definition(file)
            task = definition.get("task")
            if isinstance(task, str):
                self.tasks[task] = definition | {"file": file}
                for tag in as_list(definition.get("tag")):
                    self.members[tag].append(task)
            elif "group" in definition:
                self._add_group(definition)

    def _definition(self, file):
        definition = yaml.load(self.wheel.texts.get(file, ""), TaskLoader)
        if not isinstance(definition, dict):
            return {}
        inherited = {}
        for included in as_list(definition.get("include")):
            inherited |= self.definition(posixpath.normpath(posixpath.join(posixpath.dirname(file), included)))
        return inherited | definition

    def _add_group(self, group, outer_name=""):
        """Add a group. One that is defined inside another has no name that a user can ask for."""
        name = outer_name or group["group"]
        for member in as_list(group.get("task")):
            if isinstance(member, dict) and "group" in member:
                self._add_group(member, name)
            else:
                self.members[name] += as_list(member.get("task") if isinstance(member, dict) else member)

    def leaves(self, name):
        if name in self.tasks or name not in self.members:
            return [name]
        return [leaf for member in self.members[name] for leaf in self.leaves(member)]

    def scope(self, names):
        """Say which configurations and which split these tasks score."""
        tasks = [self.tasks[name] for name in names]
        subsets = sorted({str(task["dataset_name"]) for task in tasks if task.get("dataset_name")})
        splits = {task.get("test_split") or task["validation_split"] for task in tasks}
        if len(splits) > 1:  # ANLI's rounds are test_r1 and so on, and each of MuSR's splits is a task.
            splits = {"test" if all(split.startswith("test") for split in splits) else "all"}
        return Scope(tuple(subsets), splits.pop())


def as_list(value):
    return value if isinstance(value, list) else [value] if value else []


def rows_of(table):
    with Path(__file__).with_name(table).open(newline="") as file:
        return list(csv.DictReader(file))


def fields_of(row):
    return {role: row[role] for role in ("question", "answer", "context")} | {"choices": tuple(row["choices"].split())}


def field_words(row):
    return [
        word
        for path in (row["question"], row["answer"], row["context"], *row["choices"].split())
        for word in path.split(".")
    ]


def revision_in(inspect, package, constant=""):
    """Return the commit that a package of inspect-evals pins, and its source. Of several, one must be named."""
    pins = {
        commit: f"{inspect.label} {file}"
        for file, text in inspect.below(f"inspect_evals/{package}").items()
        for name, commit in REVISION_CONSTANT.findall(text)
        if constant in ("", name)
    }
    return pins.popitem() if len(pins) == 1 else ("", "")


def revisions_by_repository(inspect):
    """Find the commits of the packages that use one repository and pin one commit, and those of revisions.csv."""
    revisions = {}
    for file, text in sorted(inspect.texts.items()):
        if file.endswith("/eval.yaml"):
            assets = yaml.load(text, TaskLoader).get("external_assets") or []
            repositories = {asset["source"] for asset in assets if asset["type"] == "huggingface"}
            commit, source = revision_in(inspect, file.split("/")[1])
            if len(repositories) == 1 and len(assets) == 1 and commit:
                revisions[repositories.pop()] = (commit, source)
    for row in rows_of("revisions.csv"):
        inspect.require(f"inspect_evals/{row['package']}", [row["repository"], row["revision_constant"]])
        revisions[row["repository"]] = revision_in(inspect, row["package"], row["revision_constant"])
    return revisions


def name_pattern(name, scope, part):
    """Write a task's name with {part} and {subset} in place of the words that vary within its family."""
    if part:
        start = name.rindex(part)
        name = name[:start] + "{part}" + name[start + len(part) :]
    for subset in scope.subsets:
        name = re.sub(rf"(?<=_){re.escape(subset)}(?=_|$)", "{subset}", name, count=1, flags=re.IGNORECASE)
    return name


def lm_eval_entry(row, lm_eval, revisions):
    matches = {name: match for name in lm_eval.tasks if (match := re.fullmatch(row["tasks"], name))}
    first = lm_eval.tasks[min(matches, key=lambda name: (len(name), name))]
    repository = first["dataset_path"]
    if others := [name for name in matches if lm_eval.tasks[name].get("dataset_path") != repository]:
        sys.exit(f"{row['id']}: {others[:5]} are not of {repository}.")
    if others := [name for name in matches if "data_files" in (lm_eval.tasks[name].get("dataset_kwargs") or {})]:
        sys.exit(f"{row['id']}: {others[:5]} name their own files, which the catalogue cannot hold.")
    lm_eval.wheel.require("/".join(first["file"].split("/")[:3]), field_words(row))
    parts = {name: match.groupdict().get("part") for name, match in matches.items()}
    like = row["like"] or row["id"]
    usual = lm_eval.leaves(like)  # A benchmark's own name scores what lm-eval's task or group of that name does.
    whole = lm_eval.scope(usual if usual and matches.keys() >= set(usual) else matches)

    def narrowing(scope, is_part):
        subsets = scope.subsets if scope.subsets != whole.subsets else ()
        return Scope(subsets, scope.split if scope.split != whole.split else "", is_part)

    tasks = {}
    for name, part in parts.items():
        scope = lm_eval.scope([name])
        pattern = name_pattern(name, scope if len(whole.subsets) > 1 else Scope(), part)
        tasks[pattern] = narrowing(Scope((), scope.split) if "{subset}" in pattern else scope, bool(part))
    for group in lm_eval.members:
        leaves = lm_eval.leaves(group)
        if leaves and group not in (*GROUPS, row["id"]) and all(leaf in matches for leaf in leaves):
            found_parts = {parts[leaf] for leaf in leaves}
            has_every_part = len(found_parts) > 1 and found_parts >= set(parts.values()) - {None}
            tasks[group] = narrowing(lm_eval.scope(leaves), None not in found_parts and not has_every_part)
    tasks.pop(row["id"], None)
    revision, revision_source = revisions.get(repository, ("", ""))
    return CatalogueEntry(
        id=row["id"],
        aliases=tuple(row["aliases"].split()),
        repository=repository,
        revision=revision,
        subsets=whole.subsets,
        split=whole.split,
        **fields_of(row),
        source=f"{lm_eval.wheel.label} {first['file']}",
        revision_source=revision_source,
        tasks=dict(sorted(tasks.items())),
        parts=tuple(sorted(filter(None, set(parts.values())))),
    )


def inspect_entry(row, inspect):
    folder = f"inspect_evals/{row['package']}"
    inspect.require(folder, [row["repository"], row["split"], *row["subsets"].split(), *field_words(row)])
    revision, revision_source = revision_in(inspect, row["package"], row["revision_constant"])
    file = min(
        name for name, text in inspect.below(folder).items() if name.endswith(".py") and row["repository"] in text
    )
    return CatalogueEntry(
        id=row["id"],
        aliases=tuple(row["aliases"].split()),
        repository=row["repository"],
        revision=revision,
        subsets=tuple(row["subsets"].split()),
        split=row["split"],
        **fields_of(row),
        source=f"{inspect.label} {file}",
        revision_source=revision_source,
    )


def check_names(lm_eval):
    """Read the catalogue back, and check that each of lm-eval's names that it knows means what it does there."""
    known = 0
    for name in sorted({*lm_eval.tasks, *lm_eval.members}):
        if task := find_task(name):
            known += 1
            leaves = lm_eval.leaves(name)
            repositories = {lm_eval.tasks.get(leaf, {}).get("dataset_path") for leaf in leaves}
            if name in SAME_TEXTS:
                continue
            if repositories != {task.entry.repository} or lm_eval.scope(leaves) != Scope(task.subsets, task.split):
                sys.exit(f"{name} does not mean in the catalogue what it means in lm-eval.")
    print(f"The catalogue knows {known:,} of lm-eval's names.")


def main(lm_eval_wheel, inspect_wheel):
    lm_eval, inspect = LmEval(Wheel(lm_eval_wheel)), Wheel(inspect_wheel)
    revisions = revisions_by_repository(inspect)
    entries = [lm_eval_entry(row, lm_eval, revisions) for row in rows_of("lm_eval.csv")]
    entries += [inspect_entry(row, inspect) for row in rows_of("inspect_evals.csv")]
    CATALOGUE_FILE.write_bytes(msgspec.json.Encoder().encode_lines(sorted(entries, key=lambda entry: entry.id)))

    groups = {name: sorted(set(lm_eval.members[name])) for name in GROUPS}
    groups |= {name: groups[group] for name, group in OTHER_GROUP_NAMES.items()}
    groups["gpqa"] = ["gpqa_diamond", "gpqa_extended", "gpqa_main"]  # lm-eval's tag has each with five prompts.
    groups["leaderboard"] = sorted(member for name in groups["leaderboard"] for member in groups.get(name, [name]))
    GROUPS_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(groups), indent=1) + b"\n")
    check_names(lm_eval)


if __name__ == "__main__":
    main(*sys.argv[1:])
