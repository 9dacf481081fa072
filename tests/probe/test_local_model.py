"""The local backend gives what transformers gives for each text alone, and its answers are saved."""

import json
import shutil

import pytest

import integrity
from integrity import InputError
from integrity.models.language.batches import Group, batches_of, windows_of
from integrity.models.language.saved_calls import SavedModel
from tests.probe import tiny

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from integrity.models.language.local import LocalModel  # noqa: E402

TEXTS = [tiny.written(record) for record in tiny.quiz(6)]
GROUPS = [[text, text + " bado", text[:-9] + "fifi gugu keke"] for text in TEXTS] + [[TEXTS[0]], TEXTS[1:3]]


def plain_distributions(folder, text):
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")["input_ids"]
    with torch.no_grad():
        logits = transformers.AutoModelForCausalLM.from_pretrained(folder)(tokens).logits[0, :-1]
    return torch.distributions.Categorical(logits=logits), tokens[0, 1:]


def test_batches_and_shared_prefixes_change_no_score(tuned):
    model = LocalModel(tuned)
    scores = dict(model.score(GROUPS))
    assert model._can_share_prefixes
    for position in (0, 3, 6, 7):
        expected = [plain_distributions(tuned, text) for text in GROUPS[position]]
        assert scores[position] == pytest.approx([float(d.log_prob(tokens).sum()) for d, tokens in expected], abs=1e-3)


def test_tokens_are_standardised_as_min_k_plus_plus_defines(tuned):
    scores = dict(LocalModel(tuned).describe(TEXTS))[2]
    distributions, tokens = plain_distributions(tuned, TEXTS[2])
    mean = -distributions.entropy()
    deviation = ((distributions.probs * distributions.logits**2).sum(-1) - mean**2).sqrt()
    assert scores.standardised == pytest.approx(
        ((distributions.log_prob(tokens) - mean) / deviation).tolist(), abs=1e-2
    )


def test_a_recurrent_model_is_scored_without_sharing(untuned, tmp_path):
    shutil.copytree(untuned, tmp_path / "mamba")
    config = transformers.MambaConfig(vocab_size=400, hidden_size=16, num_hidden_layers=1)
    transformers.MambaForCausalLM(config).save_pretrained(tmp_path / "mamba")
    distributions, tokens = plain_distributions(tmp_path / "mamba", GROUPS[0][2])
    ((_, scores),) = LocalModel(str(tmp_path / "mamba")).score(GROUPS[:1])
    assert scores[2] == pytest.approx(float(distributions.log_prob(tokens).sum()), abs=1e-2)


def test_generation_is_greedy_in_a_batch_and_ignores_the_repositorys_settings(tuned, tmp_path):
    shutil.copytree(tuned, tmp_path / "model")
    settings = {"do_sample": True, "temperature": 50.0, "repetition_penalty": 9.0, "eos_token_id": 0}
    (tmp_path / "model" / "generation_config.json").write_text(json.dumps(settings))
    words = [text.split() for text in TEXTS]
    prompts = [" ".join(each[: 6 + number]) for number, each in enumerate(words)]
    continuations = dict(LocalModel(str(tmp_path / "model")).generate(prompts, 4))
    for number, each in enumerate(words):
        assert continuations[number] == " " + " ".join(each[6 + number : 10 + number])


def test_a_text_longer_than_the_context_has_every_token_scored_once(untuned):
    model = LocalModel(untuned)
    long_text = " ".join(tiny.WORDS * 3)
    scores = dict(model.describe([long_text, " ".join(tiny.WORDS), "bado", ""]))
    assert [len(scores[number].log_probabilities) for number in range(4)] == [767, 255, 0, 0]
    assert scores[0].log_probabilities[:255] == pytest.approx(scores[1].log_probabilities, abs=1e-4)
    assert len(dict(model.generate([long_text], 5))) == 1
    assert [place for window in windows_of(23, 8) for place in range(window.first_scored, window.end)] == [
        *range(1, 23)
    ]


def test_only_groups_of_like_length_share_a_batch():
    groups = [Group(position, [[0] * length], 0) for position, length in enumerate([10, 100, 10, 98, 99])]
    assert [[group.position for group in batch] for batch in batches_of(groups, 250)] == [[1, 4], [3], [0, 2]]


def test_a_repositorys_own_code_is_not_run(untuned, tmp_path):
    folder = shutil.copytree(untuned, tmp_path / "custom")
    classes = {"AutoConfig": "custom.Config", "AutoModelForCausalLM": "custom.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    with pytest.raises(InputError, match="code from its own repository"):
        LocalModel(str(folder))
    assert not (tmp_path / "ran").exists()


def test_what_is_no_whole_causal_model_is_refused(untuned, tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        LocalModel(str(tmp_path / "absent"))
    with pytest.raises(InputError, match="cannot be loaded"):
        LocalModel(str(tmp_path))
    folder = shutil.copytree(untuned, tmp_path / "deeper")
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | {"n_layer": 3}))
    with pytest.raises(InputError, match="lack weights"):
        LocalModel(str(folder))
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=400, **sizes)).save_pretrained(folder)
    with pytest.raises(InputError, match="fills in blanks"):
        LocalModel(str(folder))
    transformers.BartConfig().save_pretrained(folder)
    with pytest.raises(InputError, match="has an encoder and a decoder"):
        LocalModel(str(folder))
    folder = shutil.copytree(untuned, tmp_path / "bare", ignore=shutil.ignore_patterns("tokenizer*"))
    with pytest.raises(InputError, match="tokenizer"):
        LocalModel(str(folder))


@pytest.mark.parametrize("flag", ["model", "reference"])
def test_a_model_that_cannot_read_the_items_is_refused(untuned, flag, monkeypatch):
    records = [{"question": f"Сколько ног у {number} кошек?", "answer": "много"} for number in range(30)]
    if flag == "reference":
        served = SavedModel(LocalModel(untuned))
        monkeypatch.setattr("integrity.workflows.probe.api._open_model", lambda *arguments: (served, None))
    with pytest.raises(InputError, match=f"--{flag} .*cannot read these items"):
        integrity.probe(records, untuned, reference=untuned)


def test_an_interrupted_run_asks_only_for_the_rest(untuned, monkeypatch):
    model = LocalModel(untuned)
    expected = dict(model.score(GROUPS))

    def interrupted(groups):
        yield 2, expected[2]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(model, "score", interrupted)
        SavedModel(model).score(GROUPS)
    resumed = SavedModel(LocalModel(untuned))
    assert resumed.score(GROUPS) == [pytest.approx(expected[position], abs=1e-3) for position in range(len(GROUPS))]
    assert (resumed.calls_reused, resumed.calls_made) == (1, len(GROUPS) - 1)


def test_a_folder_with_new_weights_does_not_get_the_old_answers(untuned, tuned, tmp_path):
    folder = shutil.copytree(untuned, tmp_path / "model")
    before = SavedModel(LocalModel(str(folder))).describe(TEXTS)
    assert SavedModel(LocalModel(str(folder))).describe(TEXTS) == before
    shutil.copytree(tuned, folder, dirs_exist_ok=True)
    assert SavedModel(LocalModel(str(folder))).describe(TEXTS) != before


def test_damaged_saved_calls_name_their_file(untuned, tmp_path):
    (tmp_path / "calls.sqlite").write_text("not a database, though it is long enough to be taken for one")
    with pytest.raises(InputError, match=r"calls\.sqlite.*delete the file"):
        SavedModel(LocalModel(untuned)).describe(TEXTS)


def test_held_out_items_that_the_benchmark_has_are_warned_of(untuned):
    result = integrity.probe(tiny.quiz(12), untuned, held_out=tiny.quiz(3) + tiny.quiz(12, seed=1), test="held-out")
    assert any("has 3 of its 15 items too" in warning for warning in result.warnings)
