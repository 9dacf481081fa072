"""Reads an experiment's manifest, and names every mistake in it with the likely fix."""

from collections.abc import Collection
from pathlib import Path

from integrity.workflows.check.experiment_manifest.consistency import inconsistencies
from integrity.workflows.check.experiment_manifest.schema import FORMAT_VERSION, ExperimentManifest
from integrity.workflows.toml_schema import read_with_schema, refuse_problems


def read_manifest(path: Path, check_ids: Collection[str]) -> ExperimentManifest:
    """Read and validate a manifest, whose waivers must be among `check_ids`."""
    manifest = read_with_schema(path, ExperimentManifest, FORMAT_VERSION)
    refuse_problems(path, list(inconsistencies(manifest, check_ids)))
    return manifest
