"""Chooses where a language model runs and in how many bits, and says what came of it.

Rounding to 16 bits can move a text's score by more than another order of its options does, which hides a leak. So a
model runs in 32 bits wherever there is room, whatever its files hold.
"""

import copy
from typing import Any, NamedTuple

import torch
import transformers

# The rest is left for the batches, and for a reference model.
_MOST_SHARE_OF_FREE_MEMORY = 0.6


class Placement(NamedTuple):
    """Where a loaded model is, and what the user should know of that."""

    place: str
    uses_gpu: bool
    input_device: Any
    warnings: list[str]


def loading_options(config: Any) -> dict[str, Any]:
    """Return the keywords of `from_pretrained` for the model of this configuration."""
    free_bytes = _free_gpu_bytes()
    if not free_bytes:
        return {"dtype": torch.float32}
    is_quantised = getattr(config, "quantization_config", None) is not None
    has_room = not is_quantised and _bytes_in_float32(config) <= free_bytes * _MOST_SHARE_OF_FREE_MEMORY
    return {"device_map": "auto", "dtype": torch.float32 if has_room else "auto"}


def placement_of(model: Any) -> Placement:
    """Look at where the weights are, since transformers silently leaves in main memory those that do not fit."""
    devices = {parameter.device.type for parameter in model.parameters()}
    gpus = devices - {"cpu", "meta"}  # A weight on "meta" is fetched from main memory whenever it is needed.
    place, warnings = "on the GPU" if gpus else "on the CPU", []
    if gpus and gpus != devices:
        place = "partly on the GPU"
        warnings.append("only a part of it fits in the GPU's free memory, so it runs slowly.")
    elif not gpus and torch.accelerator.is_available():
        warnings.append("the GPU has too little free memory for it, so it runs on the CPU.")
    if model.dtype in (torch.float16, torch.bfloat16):
        warnings.append(
            f"runs in {str(model.dtype).removeprefix('torch.')}, whose rounding can hide a faint leak. For float32, "
            "give it more GPU memory and weights that are not quantised, or set CUDA_VISIBLE_DEVICES to ''."
        )
    input_device = next((weight.device for weight in model.parameters() if weight.device.type in gpus), "cpu")
    return Placement(place, bool(gpus), input_device, warnings)


def _free_gpu_bytes() -> int:
    """Add up the free memory of all GPUs. One that is too full to be opened has none."""
    if not torch.accelerator.is_available():
        return 0
    from accelerate.utils import get_max_memory

    return sum(free_bytes for device, free_bytes in get_max_memory().items() if device != "cpu")


def _bytes_in_float32(config: Any) -> int:
    with torch.device("meta"):  # This builds the model's shapes, and allocates nothing.
        outline = transformers.AutoModelForCausalLM.from_config(copy.deepcopy(config), trust_remote_code=False)
    return int(outline.num_parameters() * torch.float32.itemsize)
