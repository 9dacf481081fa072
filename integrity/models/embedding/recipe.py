"""How a model's tokens become one vector, as the files that sentence-transformers saves state it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from integrity.extras import needs_extra
from integrity.models.embedding.files import ModelFiles

logger = logging.getLogger(__name__)

_USUAL_POOLING_FILE = "1_Pooling/config.json"
_TOKENS_UNLESS_STATED = 256
_PROMPTS_FOR_LIKE_TEXTS = ("STS", "sts", "query")  # The first that a model has is used, unless it names a default.

_POOLINGS: dict[str, Callable[[Any], Any]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=0) / np.sqrt(len(states)),
    "weightedmean": lambda states: np.average(states, axis=0, weights=np.arange(1, len(states) + 1)),
    "lasttoken": lambda states: states[-1],
}
# Most files have a flag for each pooling. Later releases of sentence-transformers write `pooling_mode` instead.
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
_ACTIVATIONS: dict[str, Callable[[Any], Any]] = {"Identity": lambda vector: vector, "Tanh": np.tanh}


@dataclass(frozen=True)
class Recipe:
    """What comes before and after the model itself."""

    prompt: str
    lowers_case: bool
    most_tokens: int
    poolings: tuple[str, ...]
    pools_prompt: bool
    layers: tuple[Callable[[Any], Any], ...]

    def vector(self, states: Any, prompt_tokens: int) -> Any:
        """Turn the states of one text's tokens, of which the first are those of the prompt, into its vector."""
        own_states = states if self.pools_prompt or prompt_tokens >= len(states) else states[prompt_tokens:]
        vector = np.concatenate([_POOLINGS[name](states if name == "cls" else own_states) for name in self.poolings])
        for layer in self.layers:
            vector = layer(vector)
        return vector


def read_recipe(files: ModelFiles, *, warns: bool) -> Recipe:
    """Read a model's recipe, and refuse one that cannot be followed. `warns` asks for a warning of a guess."""
    try:
        pooling_file, layers = _read_modules(files)
        pooling = files.read_json(pooling_file)
        if pooling is None and warns:
            logger.warning(f"{files.name} has no {pooling_file}, so the mean of its tokens is taken for its embedding.")
        settings = files.read_json("sentence_bert_config.json") or {}
        return Recipe(
            prompt=_prompt(files.read_json("config_sentence_transformers.json") or {}),
            lowers_case=bool(settings.get("do_lower_case")),
            most_tokens=int(settings.get("max_seq_length") or _length_of_tokenizer(files, settings)),
            poolings=_poolings(files, pooling or {}),
            pools_prompt=bool((pooling or {}).get("include_prompt", True)),
            layers=layers,
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise files.error(f"its settings are not as sentence-transformers saves them ({error!r}).") from None


def _read_modules(files: ModelFiles) -> tuple[str, tuple[Callable[[Any], Any], ...]]:
    """Return the name of the pooling's file, and the layers that follow the pooling."""
    pooling_file, layers = _USUAL_POOLING_FILE, []
    for module in files.read_json("modules.json") or []:
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            pooling_file = f"{module['path']}/config.json"
            files.need(pooling_file)
        elif kind == "Dense":
            layers.append(_dense_layer(files, module["path"]))
        elif kind == "Normalize":
            layers.append(unit_length)
        elif kind != "Transformer":
            raise files.error(f"has a module of the kind {kind}, which cannot be run here. Choose another model.")
    return pooling_file, tuple(layers)


def unit_length(vectors: Any) -> Any:
    """Scale a vector, or each row of a matrix, to the length 1. One that is all zero stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def _dense_layer(files: ModelFiles, folder: str) -> Callable[[Any], Any]:
    with needs_extra("reworded", "--reworded"):
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

    files.need(f"{folder}/config.json")
    name = files.read_json(f"{folder}/config.json")["activation_function"].rpartition(".")[2]
    if name not in _ACTIVATIONS:
        raise files.error(f"its {folder} has the activation {name}, which cannot be run here. Choose another model.")
    try:
        weights = load_file(files.need(f"{folder}/model.safetensors"))
    except SafetensorError as error:
        raise files.error(f"its {folder} cannot be loaded ({error}). Fetch it again.") from None
    matrix, bias = weights["linear.weight"], weights.get("linear.bias", 0)
    return lambda vector: _ACTIVATIONS[name](matrix @ vector + bias)


def _length_of_tokenizer(files: ModelFiles, settings: dict[str, Any]) -> int:
    """Later releases of sentence-transformers leave the length to the tokenizer, where a huge one stands for none."""
    stated = (files.read_json("tokenizer_config.json") or {}).get("model_max_length") if settings else None
    return int(stated) if stated and stated < 10**9 else _TOKENS_UNLESS_STATED


def _prompt(settings: dict[str, Any]) -> str:
    prompts = settings.get("prompts") or {}
    names = (settings.get("default_prompt_name"), *_PROMPTS_FOR_LIKE_TEXTS)
    return next((str(prompts[name]) for name in names if name in prompts), "")


def _poolings(files: ModelFiles, settings: dict[str, Any]) -> tuple[str, ...]:
    stated = settings.get("pooling_mode") or [name for flag, name in _POOLING_FLAGS.items() if settings.get(flag)]
    names = (stated,) if isinstance(stated, str) else tuple(stated)
    for name in names:
        if name not in _POOLINGS:
            raise files.error(f"asks for the pooling {name!r}, which is not known here. Choose another model.")
    return names or ("mean",)
