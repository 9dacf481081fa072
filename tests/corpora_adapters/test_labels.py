"""Which of a record's fields are taken for its id, its URL and its source."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora_adapters.labels import Labeller

URL = "https://example.org/a"


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"id": 0, "source": "wiki", "metadata": {"url": URL}}, ("0", URL, "wiki")),
        ({"meta": {"pile_set_name": "PubMed Abstracts"}}, (None, None, "PubMed Abstracts")),
        ({"meta": '{"redpajama_set_name": "C4", "url": "www.example.org"}'}, (None, "www.example.org", "C4")),
        ({"ID": "a", "URL": URL, "Dataset": "lab/mix_v2"}, ("a", URL, "lab/mix_v2")),
        ({"metadata": {"WARC-Target-URI": URL, "WARC-Record-ID": "<urn:1>"}}, ("<urn:1>", URL, None)),
        ({"source": URL}, (None, URL, None)),
        ({"id": URL}, (URL, URL, None)),
        ({"source": "The ferry leaves at dawn.", "dataset": "news"}, (None, None, "news")),
        ({"source": "Good morning", "target": "Guten Morgen"}, (None, None, None)),
        ({"en": "Good morning.", "id": "Selamat pagi."}, (None, None, None)),
        ({"id": "a7", "source": "a7"}, ("a7", None, None)),
        ({"url": "none", "source": ["import os"], "id": float("nan"), "meta": "{broken"}, (None, None, None)),
        ("a bare text", (None, None, None)),
    ],
)
def test_a_guess_is_checked_against_the_value(record, expected):
    labels = Labeller().labels_of(record)
    assert (labels.id, labels.url, labels.source) == expected


def test_a_stated_role_wins_over_a_guess():
    labels = Labeller(["source=about.crawl", "about.tags"]).labels_of(
        {"source": "web", "about": {"crawl": 2024, "tags": ["a", "b"]}}
    )
    assert (labels.source, labels.kept) == ("2024", (("about.crawl", "2024"), ("about.tags", '["a", "b"]')))


KEYS = st.sampled_from(["id", "url", "source", "meta", "target", "a", 1])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text() | st.binary() | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=100)
@given(st.dictionaries(KEYS, VALUES))
def test_any_record_gives_labels_that_are_text(record):
    labels = Labeller(["meta.a", "url=a"]).labels_of(record)
    values = [labels.id, labels.url, labels.source, *dict(labels.kept).values()]
    assert all(value is None or (isinstance(value, str) and value) for value in values)
