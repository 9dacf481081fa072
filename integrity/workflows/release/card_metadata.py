"""Works out the keys that a release sets in its card's YAML, so that `datasets` loads it and `probe` trusts it."""

import datetime
import fnmatch
import glob
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from corpora_adapters.housekeeping import RELEASE_MANIFEST
from integrity.benchmark.selection.card import as_list
from integrity.benchmark.selection.declared import read_declaration, splits_in
from integrity.records.write import suffix_of
from integrity.workflows.check.dataset.card import stated_release_date
from integrity.workflows.check.dataset.contents import Dataset, Repository
from integrity.workflows.check.dataset.layout import DEFAULT_SUBSET, LISTS_OF_MEDIA
from integrity.workflows.check.dataset.media import has_media_suffix
from integrity.workflows.release.column_types import column_types
from integrity.workflows.release.data_files import DataFile
from integrity.workflows.release.other_files import CHECKSUMS, CROISSANT
from integrity.workflows.release.part import Part
from integrity.workflows.release.stored import JsonDocument, TableFile

Metadata = dict[str, Any]

_OUTDATED_SIZES = ("download_size", "dataset_size", "size_in_bytes", "download_checksums")
# A table is written as UTF-8, with the usual quoting and no title, so these would no longer describe it.
_OUTDATED_TABLE_SETTINGS = ("encoding", "skiprows", "skipfooter", "quoting", "quotechar", "escapechar")
_KEYS_OF_COLUMN_NAMES = ("column_names", "names")
_COLUMN_OF_MEDIA = re.compile(r"(.+_)?file_names?")  # The names by which `datasets` knows one.


def release_date(repository: Repository) -> str:
    """Keep a date that is stated, since the items have been public from then on. Else it is today."""
    return str(stated_release_date(repository.card, repository.croissant) or datetime.date.today())


def metadata_of(part: Part, folder: Path) -> Metadata:
    """Return the keys to set for the files in a folder. All others stay as the authors wrote them."""
    repository = part.plan.repository
    datasets = [dataset for dataset in repository.datasets if dataset.subset in part.subsets]
    declaration = read_declaration(repository.folder, [], name_if_lacking=DEFAULT_SUBSET)
    declared = {str(entry["config_name"]): entry for entry in declaration.entries} if declaration else {}
    infos = [_info_of(dataset, part, folder) for dataset in datasets]
    metadata: Metadata = {}
    if not part.is_private and "release_date" not in repository.card.metadata:
        metadata["release_date"] = _as_yaml_date(release_date(repository))
    metadata["configs"] = [
        _config_of(dataset, declared.get(dataset.subset), part, has_features="features" in info)
        for dataset, info in zip(datasets, infos, strict=True)
    ]
    metadata["dataset_info"] = infos
    if shuffled := _shuffle_of(part):
        metadata["shuffled"] = shuffled
    return metadata


def _as_yaml_date(text: str) -> datetime.date | str:
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:  # It is a month or a year.
        return text


def _info_of(dataset: Dataset, part: Part, folder: Path) -> Metadata:
    stated = [info for info in as_list(dataset.card.metadata.get("dataset_info")) if isinstance(info, dict)]
    own = [info for info in stated if str(info.get("config_name", DEFAULT_SUBSET)) == dataset.subset]
    if not own and dataset.is_default:
        own = [info for info in stated if "config_name" not in info]
    info = {key: value for key, value in (own[0] if own else {}).items() if key not in _OUTDATED_SIZES}
    # `datasets` ignores a split without `num_bytes`, but uses it only to see whether the disk has room.
    splits = [
        {
            "name": split,
            "num_bytes": sum((folder / name).stat().st_size for name in names),
            "num_examples": part.subsets[dataset.subset][split],
        }
        for split, names in part.files_of(dataset).items()
    ]
    info = {"config_name": dataset.subset} | info | {"splits": splits}
    if not all(map(_loads_a_row_for_each_record, _files_of(dataset, part))):
        del info["splits"]  # `datasets` refuses to load a split whose count is not its own.
    return _with_canary_feature(info, dataset, part)


def _loads_a_row_for_each_record(file: DataFile) -> bool:
    return file.is_rewritable and (not isinstance(file.stored, JsonDocument) or file.stored.is_array)


def _with_canary_feature(described: Metadata, dataset: Dataset, part: Part) -> Metadata:
    """Add the canary to a list of features, since `datasets` refuses a column that such a list lacks."""
    features = described.get("features")
    if not isinstance(features, list) or not any(part.gains_canary(file.name) for file in _files_of(dataset, part)):
        return described
    if any(isinstance(feature, dict) and feature.get("name") == part.canary.column for feature in features):
        return described
    return described | {"features": [*features, {"name": part.canary.column, "dtype": "string"}]}


def _files_of(dataset: Dataset, part: Part) -> list[DataFile]:
    return [part.plan.files[name] for names in part.files_of(dataset).values() for name in names]


def _config_of(dataset: Dataset, declared: Metadata | None, part: Part, *, has_features: bool) -> Metadata:
    config: Metadata = {"config_name": dataset.subset} | (declared or {})
    files = _files_of(dataset, part)
    media_patterns = {} if _names_only_records(config) else {file.name: _patterns_of_media(file) for file in files}
    if not _still_gives_the_files(config, dataset, part):
        config.pop("data_dir", None)
        config["data_files"] = []
        for split, names in part.files_of(dataset).items():
            paths = [path for name in names for path in (glob.escape(name), *media_patterns.get(name, ()))]
            config["data_files"].append({"split": split, "path": paths[0] if len(paths) == 1 else paths})
    config = _with_canary_feature(config, dataset, part)
    if any(media_patterns.values()):  # The loader of a folder of media takes no settings for tables.
        return config
    stored = files[0].stored
    if isinstance(stored, JsonDocument) and stored.key_of_records is not None:
        config.setdefault("field", stored.key_of_records)
    if isinstance(stored, TableFile) and all(isinstance(file.stored, TableFile) for file in files):
        return _with_table_settings(config, stored, files, part, has_features=has_features)
    return config


def _names_only_records(config: Metadata) -> bool:
    """Say whether the authors' patterns leave the media out, so that users load a list of them as a plain table."""
    patterns = [pattern for _, patterns in splits_in(config.get("data_files")) for pattern in as_list(patterns)]
    suffixes = tuple(PurePosixPath(name).suffix for name in LISTS_OF_MEDIA)
    return bool(patterns) and all(pattern.endswith(suffixes) for pattern in patterns)


def _patterns_of_media(file: DataFile) -> list[str]:
    """Match the media that a file such as metadata.jsonl lists. Without them, `datasets` would load only the list."""
    path = PurePosixPath(glob.escape(file.name))
    if path.name not in LISTS_OF_MEDIA or not any(map(_COLUMN_OF_MEDIA.fullmatch, file.parsed.records[0])):
        return []
    media = (medium for rows in file.rows.values() for row in rows for medium in row.media if medium.was_read)
    suffixes = {PurePosixPath(medium.name).suffix for medium in media if has_media_suffix(medium.name)}
    return [str(path.parent / f"**/*{suffix}") for suffix in sorted(suffixes)]


def _still_gives_the_files(config: Metadata, dataset: Dataset, part: Part) -> bool:
    """Say whether the authors' patterns can stay: all their files are here, and none matches a new file."""
    if not isinstance(config.get("data_files"), list | str):
        return False
    if len(_files_of(dataset, part)) < sum(map(len, dataset.files.values())):
        return False
    patterns = (pattern for _, patterns in splits_in(config["data_files"]) for pattern in as_list(patterns))
    at_the_top = [pattern.removeprefix("./").removeprefix("**/") for pattern in patterns]
    new_files = (RELEASE_MANIFEST, CROISSANT, CHECKSUMS)
    return bool(config.get("data_dir")) or not any(fnmatch.filter(new_files, pattern) for pattern in at_the_top)


def _with_table_settings(
    config: Metadata, table: TableFile, files: Sequence[DataFile], part: Part, *, has_features: bool
) -> Metadata:
    """Say how the tables are to be read, where `datasets` would guess otherwise."""
    config = {key: value for key, value in config.items() if key not in _OUTDATED_TABLE_SETTINGS}
    usual_separator = "\t" if suffix_of(Path(files[0].name)) == ".tsv" else ","
    if config.get("delimiter", table.separator) != table.separator:
        del config["delimiter"]
    if config.get("sep", usual_separator) != table.separator and "delimiter" not in config:
        config["sep"] = table.separator
    types = column_types([record for file in files for record in part.records_of(file.name)], are_cells=True)
    names = list(types)
    names_key = next((key for key in _KEYS_OF_COLUMN_NAMES if key in config), None)
    if names_key:
        stated = as_list(config[names_key])
        names = config[names_key] = [*stated, *names[len(stated) :]][: len(names)]
        if table.has_header:
            config["header"] = 0
    elif not table.has_header:
        names = config["column_names"] = [_name_of_column(name, files[0], part) for name in names]
    if not has_features and config.keys().isdisjoint(["features", "usecols", "index_col"]):
        # Without these, each file's types are guessed alone, and an option such as "None" is read as missing.
        features = [{"name": name, "dtype": dtype} for name, dtype in zip(names, types.values(), strict=True)]
        config = config | {"features": features}
        if config.keys().isdisjoint(["keep_default_na", "na_values", "na_filter"]):
            config |= {"keep_default_na": False, "na_values": [""]}
    return config


def _name_of_column(number: str, file: DataFile, part: Part) -> str:
    """Name a column of a table without a header by its role."""
    fields = file.fields
    roles = {fields.question: "question", fields.answer: "answer", fields.context: "context", fields.id: "id"}
    if len(fields.choices) == 1:
        roles[fields.choices[0]] = "choices"
    else:
        roles = {path: chr(ord("A") + place) for place, path in enumerate(fields.choices)} | roles
    if number not in file.parsed.records[0] or number == part.canary.column:  # Reading has named an earlier canary.
        return part.canary.column
    return roles.get(number, f"column_{number}")


def _shuffle_of(part: Part) -> Metadata | None:
    """Record this shuffle, or else keep an earlier one true after rows have gone."""
    plan = part.plan
    places = {
        (name, number): f"{name}:{new_number}"
        for name, numbers in part.selection.items()
        for new_number, number in enumerate(numbers)
    }
    if plan.orders is None:
        earlier = plan.repository.card.metadata.get("shuffled")
        if not isinstance(earlier, dict) or not earlier.get("options_left"):
            return earlier
        ids = {position: plan.files[position[0]].rows[position[1]][0].id for position in places}
        listed = set(map(str, as_list(earlier["options_left"])))
        still_left = [place for (name, number), place in places.items() if f"{name}:{number}" in listed]
        still_left += dict.fromkeys(own_id for own_id in ids.values() if own_id and own_id in listed)
        return earlier | {"options_left": still_left}

    shuffled: Metadata = {"seed": plan.seed, "orders": list(plan.orders)}
    if "options" in plan.orders:
        ids = {position: plan.files[position[0]].rows[position[1]][0].id for position in places}
        shuffled_ids = Counter(ids[position] for position in places if position not in plan.options.left)
        # An id names the item only if no shuffled item has it too.
        names = (
            own_id if (own_id := ids[position]) and own_id not in shuffled_ids else place
            for position, place in places.items()
            if position in plan.options.left
        )
        shuffled["options_left"] = list(dict.fromkeys(names))
    return shuffled
