"""Made-up repositories, and readers of a release that share no code with the product."""

import csv
import io
import json
import random

import yaml

from tests.probe.tiny import WORDS
from tests.samples import lines, put


def items(size, seed=0):
    """Questions with four options, of which `right` is the position."""
    rng = random.Random(seed)
    return [
        {
            "id": f"q{seed}-{number}",
            "question": " ".join(rng.sample(WORDS, 12)) + "?",
            "options": rng.sample(WORDS, 4),
            "right": (number + seed) % 4 if number < 4 else rng.randrange(4),
        }
        for number in range(size)
    ]


def lettered(size, seed=0):
    return [
        {"id": item["id"], "question": item["question"], "choices": item["options"], "answer": "ABCD"[item["right"]]}
        for item in items(size, seed)
    ]


def as_table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def repository(folder, files, card=None):
    """Save each list of records as JSON Lines, and anything else as it is."""
    for name, content in files.items():
        put(folder / name, lines(content) if isinstance(content, list) else content)
    if card is not None:
        put(folder / "README.md", f"---\n{yaml.safe_dump(card)}---\n# Quiz\n")
    return folder


def configs(names, splits=("test",), suffix="jsonl"):
    return {
        "configs": [
            {"config_name": name, "data_files": [{"split": s, "path": f"{name}/{s}.{suffix}"} for s in splits]}
            for name in names
        ]
    }


def records_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def header_of(folder):
    return yaml.safe_load((folder / "README.md").read_text().split("---\n")[1])


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def failures(checked):
    """The findings that fail a check, as the manifest names them."""
    return {(check.id, each.key) for check in checked.checks for each in check.findings if each.status == "fail"}
