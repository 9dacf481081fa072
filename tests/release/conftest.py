"""The outside libraries that must accept a release."""

import pytest


@pytest.fixture
def load(monkeypatch, tmp_path):
    """Loads a local folder with Hugging Face's `datasets`, which also holds it against the card's counts."""
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    return lambda folder, name=None: datasets.load_dataset(str(folder), name, cache_dir=str(tmp_path / "cache"))


@pytest.fixture
def croissant():
    """Opens a folder's Croissant file with `mlcroissant`, which raises if it is not valid."""
    mlcroissant = pytest.importorskip("mlcroissant")
    return lambda folder: mlcroissant.Dataset(jsonld=folder / "croissant.json")
