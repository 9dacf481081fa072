"""Real logs, and logs that were once misread, give the figures that they state. Skipped without the shared data."""

import json
import re

import pytest

import integrity
from tests.samples import DATA, SHARED, needs_data
from tests.scores.logs import zipfile

pytestmark = needs_data
RESULTS = DATA / "results"


def inspect_figure(path):
    log = json.loads(zipfile.ZipFile(path).read("header.json") if path.suffix == ".eval" else path.read_bytes())
    return log["results"]["scores"][0]["metrics"]["accuracy"]["value"]


def lm_eval_figure(path):
    return json.loads(path.read_text())["results"]["gsm8k"]["exact_match,flexible-extract"]


def lighteval_figure(path):
    return json.loads(path.read_text())["results"]["all"]["trad_score"]


def helm_figure(path):
    metric = "f1_score" if "narrative_qa" in path.parent.name else "exact_match"
    wanted = {"name": metric, "split": "valid" if "hellaswag" in path.parent.name else "test"}
    return next(entry["mean"] for entry in json.loads(path.read_text()) if entry["name"] == wanted)


# The other logs are excerpts, have no scored samples, or state no figure. Each figure is read without the product.
COMPLETE_LOGS = [
    (path, figure_in)
    for pattern, figure_in in {
        "inspect/*/*.eval": inspect_figure,
        "inspect/*/*.json": inspect_figure,
        "lm_eval/replayed/*/results_*.json": lm_eval_figure,
        "lm_eval/pmemoli_multifilter/*.json": lm_eval_figure,
        "lighteval/*/results_*.json": lighteval_figure,
        "helm/*/stats.json": helm_figure,
    }.items()
    for path in sorted(RESULTS.glob(pattern))
    if "no-samples" not in path.name and "dPiJifo" not in path.name
]


@pytest.mark.parametrize(
    ("path", "figure_in"), COMPLETE_LOGS, ids=[str(path.relative_to(RESULTS))[:70] for path, _ in COMPLETE_LOGS]
)
def test_a_complete_real_log_gives_the_figure_that_it_states(path, figure_in):
    assert integrity.compare(path, resamples=99).scores[0].score == pytest.approx(figure_in(path))


@pytest.mark.parametrize(
    ("folder", "options", "scores", "words"),
    [
        ("lower-is-better", {}, [0.451, 0.148], "good beats bad"),
        ("inspect-pass-at-k", {}, [0.9, 0.5], "lab/a beats lab/b"),
        ("inspect-errored-samples", {}, [0.5, 0.8], "count as wrong"),
        ("inspect-errored-samples", {"errors": "drop"}, [1.0, 0.6], "dropped"),
        ("macro-average", {}, [0.7, 0.45], "macro"),
        ("lm-eval-list-metric", {"metric": "inst_level_strict_acc"}, [0.667, 0.417], "a beats b"),
        ("lm-eval-perplexity", {}, [22.714, 8.235], "good beats bad"),
    ],
)
def test_logs_that_are_easily_misread(folder, options, scores, words):
    analysis = integrity.compare(SHARED / "faults" / "scores" / folder, resamples=199, **options)
    assert [round(score.score, 3) for score in analysis.scores] == scores
    assert words in re.sub(r" \([^)]*\)", "", " ".join(analysis.sentences))
