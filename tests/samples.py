"""Texts and files that many tests share."""

import json
import random
from pathlib import Path

import pyarrow.parquet as pq
import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real data in ../shared/data is absent")

LEAK = (
    "A ferryman rows 12 pilgrims across the estuary before dawn. He brings back 5 merchants and their baskets. "
    "Each passenger pays him 3 copper coins. How many coins does he carry home to his daughter?"
)
OTHER = (
    "Marisol stacks 48 roof tiles on a wooden pallet, but a gust of wind knocks a quarter of them into the yard. "
    "How many unbroken tiles remain for the chapel?"
)
ABSENT = "Which migratory songbird builds its hanging nest from spider silk and lichen in the northern birch forests?"
ITEMS = [
    {"id": "leak", "question": LEAK, "answer": "51"},
    {"id": "other", "question": OTHER, "answer": "36"},
    {"id": "absent", "question": ABSENT, "answer": "the goldcrest"},
]
_WORDS = """river stone market winter garden letter engine window harvest bridge valley copper thunder meadow pencil
harbour lantern forest saddle mirror the of and a to in was for on with""".split()  # noqa: SIM905


def filler(words, seed=0):
    rng = random.Random(seed)
    return " ".join(rng.choices(_WORDS, k=words)) + "."


def lines(records):
    return b"".join(json.dumps({"text": r} if isinstance(r, str) else r).encode() + b"\n" for r in records)


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def verdicts(audit):
    return dict(zip(audit.items["id"].to_pylist(), audit.items["verdict"].to_pylist(), strict=True))


def flagged(audit):
    return {item for item, verdict in verdicts(audit).items() if verdict == "contaminated"}


def tables_of(folder):
    """What a scan found and read. The files' own change times are no part of that."""
    found = {
        name: pq.read_table(Path(folder, f"{name}.parquet")) for name in ("items", "matches", "excerpts", "shards")
    }
    found["shards"] = found["shards"].drop_columns("identity")
    return {name: table.to_pylist() for name, table in found.items()}


def sharded(folder):
    """Five files, each enough for a task of its own, of which two hold a leak."""
    for number in range(5):
        pages = [f"{row} " + filler(700, number) for row in range(1100)]
        pages[-1 - number] += " " + {1: LEAK, 3: OTHER}.get(number, "")
        put(folder / f"{number}.jsonl", lines(pages))
    return folder
