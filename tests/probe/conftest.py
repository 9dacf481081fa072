"""The tiny models that the tests of `probe` share."""

import pytest

from tests.probe import tiny


@pytest.fixture(autouse=True)
def _own_saved_calls(tmp_path, monkeypatch):
    monkeypatch.setattr("integrity.models.language.saved_calls.default_path", lambda: tmp_path / "calls.sqlite")


@pytest.fixture(scope="session")
def _runtime():
    pytest.importorskip("transformers")
    pytest.importorskip("torch").set_num_threads(1)  # The other cores run other tests.


@pytest.fixture(scope="session")
def untuned(_runtime, tmp_path_factory):
    """The folder of a model with random weights."""
    return tiny.save_model(tmp_path_factory.mktemp("untuned"), seed=1)


@pytest.fixture(scope="session")
def tuned(_runtime, tmp_path_factory):
    """The folder of a model that knows the items of `tiny.quiz(48)` by heart, each on its own."""
    texts = [tiny.written(record) for record in tiny.quiz(48)]
    return tiny.save_model(tmp_path_factory.mktemp("tuned"), texts, epochs=50)
