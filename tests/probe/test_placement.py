"""A model's precision and place on a GPU, and a GPU whose memory is full. The GPU is imitated."""

import shutil
from types import SimpleNamespace

import pytest

import integrity
from integrity import InputError
from tests.probe import tiny

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from integrity.models.language import local, placement  # noqa: E402

TEXTS = [" ".join(tiny.WORDS[first : first + 12]) for first in range(7)]
FULL_MEMORY_ERRORS = [
    torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 1.54 GiB."),
    RuntimeError("CUDA error: out of memory"),
    RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
]


@pytest.fixture(scope="module")
def in_16_bits(untuned, tmp_path_factory):
    """The folder of a model that is stored in bfloat16, and takes about 0.5 MB in float32."""
    folder = shutil.copytree(untuned, tmp_path_factory.mktemp("half") / "model")
    transformers.AutoModelForCausalLM.from_pretrained(untuned, dtype=torch.bfloat16).save_pretrained(folder)
    return str(folder)


def imitate_free_memory(monkeypatch, *free_bytes):
    """Let each model that is loaded find the next of these amounts."""
    monkeypatch.setattr(placement, "_free_gpu_bytes", iter(free_bytes).__next__)


def fail_above(monkeypatch, most_rows, error):
    forward = transformers.GPT2Model.forward

    def limited(self, input_ids, **keywords):
        if len(input_ids) > most_rows:
            raise error
        return forward(self, input_ids, **keywords)

    monkeypatch.setattr(transformers.GPT2Model, "forward", limited)


def test_a_model_runs_in_float32_where_there_is_room(in_16_bits, monkeypatch):
    imitate_free_memory(monkeypatch, 2_000_000)
    model = local.LocalModel(in_16_bits)
    assert model.identity.endswith("float32")
    assert not model.warnings


def test_the_result_warns_of_a_model_that_had_room_only_in_16_bits(in_16_bits, monkeypatch):
    imitate_free_memory(monkeypatch, 600_000)
    result = integrity.probe(tiny.quiz(12), in_16_bits, test="option-order")
    assert any("runs in bfloat16, whose rounding can hide a faint leak" in warning for warning in result.warnings)


def test_a_model_is_not_its_own_reference_in_another_precision(in_16_bits, monkeypatch):
    imitate_free_memory(monkeypatch, 2_000_000, 600_000)
    with pytest.raises(InputError, match="is the model that is probed"):
        integrity.probe(tiny.quiz(12), in_16_bits, reference=in_16_bits)


@pytest.mark.parametrize(
    ("devices", "place", "input_device", "warning"),
    [
        (["cuda:0", "cuda:1"], "on the GPU", "cuda:0", None),
        (["meta", "cuda:0"], "partly on the GPU", "cuda:0", "runs slowly"),
        (["cpu", "cpu"], "on the CPU", "cpu", "too little free memory"),
    ],
)
def test_the_place_that_is_told_is_that_of_the_weights(devices, place, input_device, warning, monkeypatch):
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)
    weights = [SimpleNamespace(device=torch.device(device)) for device in devices]
    found = placement.placement_of(SimpleNamespace(parameters=lambda: weights, dtype=torch.float32))
    assert (found.place, str(found.input_device)) == (place, input_device)
    assert [warning in told for told in found.warnings] == ([True] if warning else [])


@pytest.mark.parametrize("error", FULL_MEMORY_ERRORS)
def test_a_batch_that_does_not_fit_is_run_in_parts(untuned, error, monkeypatch):
    model = local.LocalModel(untuned)
    groups = [[text] for text in TEXTS]
    scores, continuations = dict(model.score(groups)), dict(model.generate(TEXTS, 3))
    fail_above(monkeypatch, 2, error)
    assert dict(model.score(groups)) == {number: pytest.approx(score, abs=1e-3) for number, score in scores.items()}
    assert dict(model.generate(TEXTS, 3)) == continuations


@pytest.mark.parametrize("error", FULL_MEMORY_ERRORS)
def test_a_full_gpu_is_named_as_the_cause_in_running_and_in_loading(untuned, error, monkeypatch):
    fail_above(monkeypatch, 0, error)
    with pytest.raises(InputError, match="the GPU's memory is full"):
        dict(local.LocalModel(untuned).describe(TEXTS))

    def fail(*arguments, **keywords):
        raise error

    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", fail)
    with pytest.raises(InputError, match="the GPU's memory is full"):
        local.LocalModel(untuned)


def test_another_failure_is_not_taken_for_a_full_gpu(untuned, monkeypatch):
    fail_above(monkeypatch, 0, RuntimeError("shapes cannot be multiplied"))
    with pytest.raises(RuntimeError, match="shapes"):
        dict(local.LocalModel(untuned).describe(TEXTS))
