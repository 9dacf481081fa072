"""Lines up all runs on one data set, so that a row means the same item in each of them."""

import dataclasses
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from integrity.benchmark.item import Benchmark
from integrity.benchmark.load import load
from integrity.comparison.columns import groups_of
from integrity.comparison.items import ItemScores, benchmark_side, matching_ids
from integrity.comparison.remarks import Remarks
from integrity.comparison.scales import to_one_scale
from integrity.comparison.twin_runs import own_prompts
from integrity.errors import InputError
from integrity.scores.columns import column_named, columns_of
from integrity.scores.join import Side, join
from integrity.scores.values import as_id
from integrity.stats.estimate import Values
from integrity.workflows.check.experiment.run_scores import DatasetScores, Run, SystemScores
from integrity.workflows.check.experiment.score_files import ScoreFile, read_score_files, split_into_runs
from integrity.workflows.check.experiment_manifest.schema import DatasetSpec, ExperimentManifest

# Items that agree in a column of one of these names are not independent.
_GROUP_COLUMNS = (
    "group",
    "document",
    "documentid",
    "doc",
    "passage",
    "passageid",
    "cluster",
    "article",
    "conversation",
    "dialogue",
)
_UNNAMED_METRIC = "score"


def line_up_scores(manifest: ExperimentManifest, name: str, remarks: Remarks) -> DatasetScores | None:
    """Read and line up the runs on a data set. Return None if they are all only planned."""
    files = read_score_files(manifest, name, remarks)
    if not files:
        return None
    _reconcile_metrics(files, name, remarks)
    runs_by_system: dict[str, list[tuple[Run, ItemScores]]] = defaultdict(list)
    all_scores = []
    for file in files:
        for run, scores in split_into_runs(manifest, file, remarks):
            runs_by_system[file.spec.system].append((run, scores))
            all_scores.append(scores)

    # The run with the most items gives the order. Among equals, one that has the items' texts is the better choice.
    anchor = max(all_scores, key=lambda scores: (len(scores.rows), len(scores.side.texts)))
    systems = {system: _in_order_of(anchor, runs, remarks) for system, runs in runs_by_system.items()}
    for system, system_scores in systems.items():
        if not system_scores.is_scored.any():
            raise InputError(f"datasets.{name}: the runs of {system} have no item in common. Check their `dataset`.")

    dataset = manifest.datasets[name]
    benchmark = load(dataset.file) if dataset.file else None
    items, records = _items_and_records(anchor, benchmark, remarks)
    grouped_by, groups = _grouping(dataset, items.ids, records)
    return DatasetScores(
        items=items,
        records=records,
        metric=files[0].rows.metric,
        metric_function=files[0].rows.function,
        systems=systems,
        benchmark=benchmark,
        grouped_by=grouped_by,
        groups=groups,
        lower_is_better=dataset.lower_is_better or any(file.rows.lower_is_better for file in files),
    )


def _reconcile_metrics(files: Sequence[ScoreFile], dataset_name: str, remarks: Remarks) -> None:
    """Bring the files' scores to one scale, and warn if they are of different metrics."""
    # Scaling changes the rows in place, so rows that two `[[runs]]` tables share must be listed once.
    systems = list({id(file.rows): file.rows for file in files}.values())
    to_one_scale(systems, remarks)
    remarks.warnings.extend(warning for system in systems for warning in system.warnings)
    metrics = sorted({system.metric for system in systems} - {_UNNAMED_METRIC})
    if len(metrics) > 1:
        remarks.warnings.append(
            f"datasets.{dataset_name}: the runs' metrics differ ({', '.join(metrics)}). Set `metric`."
        )


def _in_order_of(anchor: ItemScores, scored_runs: Sequence[tuple[Run, ItemScores]], remarks: Remarks) -> SystemScores:
    """Stack one system's runs in the anchor's order of items. A run that repeats another counts as a further seed."""
    statistics = np.full((len(anchor.rows), len(scored_runs), anchor.statistics.shape[1]), np.nan)
    runs = []
    sent = defaultdict(set)
    occurrences: Counter[tuple[str, str, str]] = Counter()
    for column, (run, scores) in enumerate(scored_runs):
        anchor_ids = matching_ids(scores, anchor, remarks)
        source_rows = [scores.rows[item_id] for item_id in anchor_ids]
        target_rows = [anchor.rows[anchor_id] for anchor_id in anchor_ids.values()]
        statistics[target_rows, column] = scores.statistics[source_rows]
        for item_id, prompt in own_prompts(scores.system).items():
            if prompt and item_id in anchor_ids:
                sent[anchor_ids[item_id]].add(prompt)
        levels = (run.seed, run.prompt, run.shots_seed)
        occurrences[levels] += 1
        if occurrences[levels] > 1:
            run = dataclasses.replace(run, seed=f"{run.seed} (run {occurrences[levels]})".lstrip())
        runs.append(run)
    return SystemScores(runs, statistics, dict(sent))


def _items_and_records(
    anchor: ItemScores, benchmark: Benchmark | None, remarks: Remarks
) -> tuple[Side, list[dict[str, Any]]]:
    """Give the scored items the texts and fields that the data set's file has for them."""
    if benchmark is None:
        return anchor.side, anchor.records
    file_items, file_records = benchmark_side(benchmark)
    ids_in_file = join(anchor.side, file_items, remarks.notes, remarks.warnings)
    if len(ids_in_file) < len(file_items.ids):
        remarks.warnings.append(
            f"{benchmark.path}: only {len(ids_in_file):,} of its {len(file_items.ids):,} items were scored."
        )
    texts = {item_id: file_items.texts[id_in_file] for item_id, id_in_file in ids_in_file.items()}
    passages = {item.id: {"passage": item.context} for item in benchmark.items if item.context}
    records = []
    for item_id, score_record in zip(anchor.side.ids, anchor.records, strict=True):
        id_in_file = ids_in_file.get(item_id, "")
        records.append(passages.get(id_in_file, {}) | file_records.get(id_in_file, {}) | score_record)
    return dataclasses.replace(anchor.side, texts={**anchor.side.texts, **texts}), records


def _grouping(dataset: DatasetSpec, ids: Sequence[str], records: list[dict[str, Any]]) -> tuple[str, Values | None]:
    """Say what the items share, and number each one's group.

    Items that share a document are grouped even if the manifest does not say so.
    """
    if dataset.group.lower() == "none":
        return "", None
    if dataset.group:
        grouped_by = "document" if os.path.isfile(dataset.group) else dataset.group
        return grouped_by, groups_of(dataset.group, ids, [records])
    column = column_named(columns_of(records), _GROUP_COLUMNS)
    if column:
        values = [as_id(record.get(column)) for record in records]
        if all(values) and 1 < len(set(values)) < len(values):
            return column, np.unique(values, return_inverse=True)[1]
    return "", None
