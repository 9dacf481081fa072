"""`check` finds the configurations, splits and counts that Hugging Face's `datasets` finds."""

import gzip
import os
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

import integrity
from tests.samples import lines, put

LAYOUTS = int(os.environ.get("LAYOUTS", "24"))
WORDS_OF_SPLITS = (["train", "training"], ["validation", "valid", "dev", "val"], ["test", "testing", "eval"])
NAMED_FILES = ["{word}", "quiz_{word}", "{word}-part1", "more/{word}2", "a.{word}.b", "data/{word} set"]
NAMED_FOLDERS = ["{word}/art", "{word}/dev_tools", "{word}/deep/train", "data/{word}_v2/law", "my-{word}/citation"]
SHARDS = ["data/{word}-00000-of-00002", "data/{word}-00001-of-00002"]
IGNORED = [".old/test", "__cache__/train", ".test"]
PATTERNS = ["{split}/*", "{split}/**", "{split}/*.{suffix}", "{split}/**/*.{suffix}", "{split}/[ab].{suffix}"]


def put_records(path, count):
    records = [{"question": f"What is number {n} of {path.stem}?", "answer": f"a{n}"} for n in range(count)]
    if path.suffix == ".parquet":
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.Table.from_pylist(records), path)
    elif path.suffix == ".csv":
        put(path, "question,answer\n" + "".join(f"{each['question']},{each['answer']}\n" for each in records))
    else:
        put(path, gzip.compress(lines(records)) if path.suffix == ".gz" else lines(records))


def names_by_convention(rng, style):
    words = [rng.choice(words) for words in rng.sample(WORDS_OF_SPLITS, rng.randint(1, 3))]
    if style == "unnamed":
        return ["contest", "more/latest"]
    templates = {"files": NAMED_FILES, "folders": NAMED_FOLDERS, "shards": SHARDS}[style]
    names = [template.format(word=word) for word in words for template in rng.sample(templates, 2)]
    return [*names, *rng.sample(["extra", "raw/test_old"], 1)]


def declared_configuration(rng, name, suffix):
    """Return an entry of `configs`, and the names of its files."""
    # `datasets` cannot load a repository whose first configuration has both `data_dir` and `data_files`.
    form = rng.choice(["data_dir", "patterns", "bare"] + ([] if name == "en" else ["both"]))
    if form == "data_dir":
        names = names_by_convention(rng, rng.choice(["files", "folders", "unnamed"]))
        return {"config_name": name, "data_dir": name}, [f"{name}/{each}" for each in names]
    if form == "bare":
        return {"config_name": name, "data_files": f"{name}/*.{suffix}"}, [f"{name}/test", f"{name}/b", f"{name}/c/d"]
    splits = rng.sample(["train", "dev", "test", "test_hard", "mini"], 2)
    prefix = "" if form == "both" else f"{name}/"
    files = [
        {"split": each, "path": prefix + rng.choice(PATTERNS).format(split=each, suffix=suffix)} for each in splits
    ]
    entry = {"config_name": name, "data_files": files} | ({"data_dir": name} if form == "both" else {})
    return entry, [
        f"{name}/{split}/{each}" for split in splits for each in ("a", "b", "c", "deep/d", ".hidden", "__x/e")
    ]


def put_layout(folder, seed):
    rng = random.Random(seed)
    suffix = rng.choice(["jsonl", "csv", "parquet", "jsonl.gz"])
    style = ["files", "declared", "folders", "declared", "shards", "declared", "unnamed", "declared"][seed % 8]
    metadata = {"license": "mit"}
    if style == "declared":
        entries = [declared_configuration(rng, name, suffix) for name in ("en", "de")]
        metadata["configs"] = [entry for entry, _ in entries]
        names = [name for _, names in entries for name in names]
    else:
        names = [*names_by_convention(rng, style), *IGNORED]
    for name in names:
        put_records(folder / f"{name}.{suffix}", rng.randint(2, 9))
        put((folder / name).parent / "README.md", "Notes on these files.")
    put(folder / "config.json", '{"question": "Is this data?"}')
    put(folder / "README.md", f"---\n{yaml.safe_dump(metadata)}---\n")
    return folder


@pytest.fixture
def counts_of_datasets(tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)

    def counts(folder):
        return {
            name: datasets.load_dataset(str(folder), name, cache_dir=str(tmp_path / "cache")).num_rows
            for name in datasets.get_dataset_config_names(str(folder))
        }

    return counts


@pytest.mark.parametrize("seed", range(LAYOUTS))
def test_splits_and_counts_equal_those_of_datasets(tmp_path, counts_of_datasets, seed):
    folder = put_layout(tmp_path / "quiz", seed)
    assert integrity.check(folder).subsets == counts_of_datasets(folder)


@pytest.mark.parametrize(
    ("names", "warning"),
    [
        (["train.jsonl", "train.csv", "test.jsonl", "test.csv"], "Not checked: test.csv, train.csv"),
        (["train.jsonl", "test/a.jsonl"], "Not checked: train.jsonl"),
        (["eval/train.jsonl", "eval/test.jsonl"], "a folder's name outranks a file's"),
        (["train_test.jsonl", "test_baseline.jsonl"], ""),
    ],
)
def test_surprising_layouts_are_read_as_datasets_reads_them(tmp_path, counts_of_datasets, names, warning):
    for size, name in enumerate(names, 2):
        put_records(tmp_path / "quiz" / name, size)
    result = integrity.check(tmp_path / "quiz")
    assert result.subsets == counts_of_datasets(tmp_path / "quiz")
    assert warning in "".join(result.warnings)


def test_a_file_that_datasets_loads_twice_is_checked_once_with_a_warning(tmp_path, counts_of_datasets):
    put_records(tmp_path / "quiz" / "test_eval.jsonl", 3)
    result = integrity.check(tmp_path / "quiz")
    assert (result.splits, counts_of_datasets(tmp_path / "quiz")) == ({"test": 3}, {"default": {"test": 6}})
    assert "names the split test 2 times" in result.warnings[0]


def test_capitalised_splits_are_told_apart_with_a_warning(tmp_path):
    put_records(tmp_path / "Train.csv", 2)
    put_records(tmp_path / "Test.csv", 3)
    result = integrity.check(tmp_path)
    assert result.splits == {"train": 2, "test": 3}
    assert "only in lower case" in result.warnings[0]


def test_a_saved_dataset_dict_keeps_its_splits(tmp_path):
    datasets = pytest.importorskip("datasets")
    split = datasets.Dataset.from_list([{"question": "Which way is north?"}])
    datasets.DatasetDict({"mini": split, "dev": split}).save_to_disk(tmp_path / "quiz")
    assert integrity.check(tmp_path / "quiz").subsets == {"default": {"mini": 1, "dev": 1}}
