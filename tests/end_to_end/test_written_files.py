"""Of an audit or an index inside a corpus, only the files that the tool wrote are left out."""

from pathlib import Path

import pytest

import integrity
from tests.samples import ITEMS, LEAK, filler, lines, put

USERS_FILES = ("mine.jsonl", "clean/mine.jsonl", "checkpoints/mine.jsonl", "a/items.jsonl", "a/b/c/mine.jsonl")


def files_read(audit):
    return {Path(row["shard"]) for row in audit.shards.to_pylist() if row["status"] != "excluded"}


@pytest.fixture
def web(tmp_path):
    return put(tmp_path / "data/web.jsonl", lines([filler(30)]))


@pytest.mark.parametrize("kind", ["audit", "index", "output"])
def test_the_users_files_are_read_and_the_tools_are_not(tmp_path, web, kind):
    folder = web.parent / "run"
    if kind == "index":
        integrity.index(web, folder)
    else:
        integrity.scan(ITEMS, web, output=folder)
    output = folder if kind == "output" else tmp_path / "second"
    mine = [put(folder / name, lines([LEAK])) for name in USERS_FILES]
    for corpus in ([web.parent], [f"{web.parent}/**/*.*"], [web, *mine]):
        audit = integrity.scan(ITEMS, corpus, output=output)
        assert files_read(audit) == {web, *mine}
        assert audit.matches.num_rows == len(mine)
        assert kind != "output" or audit.shards.num_rows == 1 + len(mine)


def test_a_folder_with_nothing_of_the_users_is_left_out_whole(web):
    integrity.scan(ITEMS, web, output=web.parent / "audit")
    integrity.index(web, web.parent / "index")
    shards = integrity.scan(ITEMS, web.parent).shards.to_pylist()
    assert {Path(row["shard"]).name for row in shards if row["status"] == "excluded"} == {"audit", "index"}


def test_updating_an_index_removes_its_own_leftovers_and_nothing_of_the_users(tmp_path, web):
    index = integrity.index(web, tmp_path / "index").path
    first_segment = set((index / "fingerprints").iterdir())
    names = ("notes.txt", "weights.npy", "mine.blocks.npy", "part-a-of-b.jsonl", ".hidden", "inner/journal.jsonl")
    mine = {put(index / folder / name, name) for folder in ("runs", "checkpoints", "fingerprints") for name in names}
    abandoned_run = put(index / "runs" / f"{'0' * 32}-0.npy", "")
    put(web, lines([LEAK]))

    integrity.index(web, index)

    assert all(path.is_file() for path in mine)
    assert not any(path.exists() for path in (*first_segment, abandoned_run, index / "checkpoints/journal.jsonl"))
    assert integrity.scan(ITEMS, index).totals["contaminated"] == 1
