"""`scan --reworded` with a model in ONNX form, and how a model's own files are followed. The model is a tiny one."""

import json
import re
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save

import integrity
from integrity.errors import InputError
from integrity.models.embedding import Embedder
from integrity.similar.rewordings import similarity
from tests.samples import ITEMS, LEAK, OTHER, filler, lines, put, verdicts
from tests.similar.tiny_model import write_tokenizer

REWORDED = (
    "Before dawn, 12 travellers cross the estuary with a boatman; 5 traders return with baskets. "
    "If 3 copper coins is what each rider pays, his daughter sees how many coins?"
)
SYNONYMS = {
    "travellers": "pilgrims",
    "boatman": "ferryman",
    "traders": "merchants",
    "rider": "passenger",
    "cross": "across",
}


@pytest.fixture
def model(tmp_path):
    words = ["[UNK]", *sorted(set(re.findall(r"\w+", f"{LEAK} {OTHER} {REWORDED} {filler(500)}".lower())))]
    vectors = np.eye(len(words), dtype=np.float32)[[words.index(SYNONYMS.get(word, word)) for word in words]]
    vectors[0] = 0
    write_tokenizer(tmp_path / "model", words)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["vectors", "input_ids"], ["states"])],
        "bag",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [None, None])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, [None, None, len(words)])],
        [numpy_helper.from_array(vectors, "vectors")],
    )
    save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]),
        tmp_path / "model" / "model.onnx",
    )
    return tmp_path / "model"


def test_a_rewording_is_suspect_with_its_pair_and_similarity(cli, bench, model, tmp_path):
    text = f"{filler(200)}\n{REWORDED}\n{filler(200, 1)}"
    corpus = put(tmp_path / "c.jsonl", lines([OTHER, text]))
    assert verdicts(integrity.scan(ITEMS, corpus))["leak"] == "clean"
    for _ in range(2):  # the second time from the checkpoints
        outcome = cli("scan", bench, corpus, "--reworded", "--embedding-model", model, "--similarity", "0.6")
        audit = integrity.open_audit("audit")
        assert verdicts(audit) == {"leak": "suspect", "other": "contaminated", "absent": "clean"}
    match = audit.matches.to_pylist()[-1]
    assert (match["row"], text[match["start"] : match["end"]]) == (1, REWORDED)
    assert f"similarity {match['score']:.2f}" in outcome.out and "should take" in outcome.err
    assert REWORDED in cli("report", "audit", "--item", "leak").out
    assert "Translations are not detected." in (tmp_path / "audit" / "report.html").read_text()
    strict = integrity.scan(ITEMS, corpus, reworded=True, embedding_model=str(model), similarity=0.99)
    assert verdicts(strict)["leak"] == "clean"


def test_texts_keep_their_order_and_are_cut_after_256_tokens(model):
    texts = ["pilgrims " * 256 + "coins " * 500, "coins", "travellers"]
    long_text, coins, travellers = Embedder(str(model)).embed(texts)
    assert (long_text @ travellers, long_text @ coins) == pytest.approx((1, 0))


def test_a_model_in_onnx_form_alone_has_its_fixed_threshold(model):
    audit = integrity.scan(ITEMS, [REWORDED], reworded=True, embedding_model=str(model))
    assert f"|reworded:{model}@0.76|" in audit.signature


def weights_of_words(model, files):
    """Embed "pilgrims coins coins daughter" under some settings, and return how much of each word the vector has."""
    words = Embedder(str(model)).embed(["estuary", "pilgrims", "coins", "daughter"])
    for name, content in files.items():
        put(model / name, json.dumps(content))
    vector, _ = Embedder(str(model)).embed(["pilgrims coins coins daughter", "baskets " * 20])  # so that it is padded
    weights = words @ vector
    return list(weights / weights.max())


POOLING = "1_Pooling/config.json"
PROMPTS = {"config_sentence_transformers.json": {"prompts": {"query": "estuary ", "document": "dawn "}}}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({POOLING: {"pooling_mode_mean_tokens": True}}, [0, 0.5, 1, 0.5]),
        ({POOLING: {"pooling_mode_cls_token": True}}, [0, 1, 0, 0]),
        ({POOLING: {"pooling_mode_lasttoken": True}}, [0, 0, 0, 1]),
        ({POOLING: {"pooling_mode": "lasttoken"}}, [0, 0, 0, 1]),
        ({POOLING: {"pooling_mode_max_tokens": True}}, [0, 1, 1, 1]),
        ({POOLING: {"pooling_mode_weightedmean_tokens": True}}, [0, 0.2, 1, 0.8]),
        (
            {"modules.json": [{"type": "x.Pooling", "path": "p"}], "p/config.json": {"pooling_mode": ["cls"]}},
            [0, 1, 0, 0],
        ),
        ({"sentence_bert_config.json": {"max_seq_length": 2}}, [0, 1, 1, 0]),
        (PROMPTS, [0.5, 0.5, 1, 0.5]),
        (PROMPTS | {POOLING: {"pooling_mode": "mean", "include_prompt": False}}, [0, 0.5, 1, 0.5]),
    ],
)
def test_the_pooling_prompt_and_length_are_those_that_the_files_state(model, files, expected):
    assert weights_of_words(model, files) == pytest.approx(expected)


def test_a_dense_layer_follows_the_pooling(model):
    save_file = pytest.importorskip("safetensors.numpy").save_file
    (coins,) = Embedder(str(model)).embed(["coins"])
    put(model / "modules.json", json.dumps([{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]))
    put(model / "2_Dense/config.json", json.dumps({"activation_function": "torch.nn.modules.activation.Tanh"}))
    weights = {"linear.weight": np.stack([coins, -coins]), "linear.bias": np.float32([1, 0])}
    save_file(weights, model / "2_Dense/model.safetensors")
    expected = np.tanh([2, -1])
    assert Embedder(str(model)).embed(["coins"])[0] == pytest.approx(expected / np.linalg.norm(expected))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (POOLING, '{"pooling_mode": "median"}', "the pooling 'median'"),
        (POOLING, "{", "1_Pooling/config.json cannot be read"),
        ("modules.json", '[{"type": "x.Router", "path": ""}]', "a module of the kind Router"),
        ("modules.json", '[{"type": "x.Pooling", "path": "p"}]', "lacks p/config.json"),
        ("modules.json", "[3]", "not as sentence-transformers saves them"),
    ],
)
def test_settings_that_cannot_be_followed_are_refused(model, name, content, message):
    put(model / name, content)
    with pytest.raises(InputError, match=message):
        Embedder(str(model))


def test_a_mistyped_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(InputError, match=r"is no folder\. Give the folder"):
        Embedder(str(tmp_path / "absent"))


def test_a_missing_runtime_names_the_extra(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r'--reworded needs the reworded extra.* pip install "\.\[reworded\]"'):
        Embedder(str(model))


def test_a_folder_without_a_model_is_refused_before_the_scan(cli, bench, tmp_path):
    outcome = cli("scan", bench, put(tmp_path / "c.txt", LEAK), "--reworded", "--embedding-model", tmp_path)
    assert outcome.code == 2 and "model.onnx" in outcome.err
    assert not (tmp_path / "audit").exists()


@pytest.mark.parametrize(
    ("passage", "expected"),
    [("Twelve crates hold 1200.0 figs.", 0.9), ("12 crates hold 900 figs.", 0.8), ("Some crates hold figs.", 0.7)],
)
def test_a_passage_loses_for_each_number_that_it_lacks(passage, expected):
    assert similarity("One cart has 12 crates of 1,200 figs.", passage, 0.9) == pytest.approx(expected)
    assert similarity("A cart has crates of figs.", passage, 0.9) == 0.9
