"""Runs a language model through transformers."""

import functools
import logging
import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from integrity.errors import InputError
from integrity.extras import needs_extra
from integrity.models.gpu import MEMORY_IS_FULL, is_out_of_memory
from integrity.models.language.batches import Group, batches_of, shared_length, windows_of
from integrity.models.language.interface import TokenScores

with needs_extra("probe", "A model that runs on this machine"):
    import torch
    import transformers

    from integrity.models.language.placement import loading_options, placement_of
    from integrity.models.quiet import quietly

logger = logging.getLogger(__name__)

_Request = TypeVar("_Request")
_Answer = TypeVar("_Answer")

# The output has a number for each token and each word of the vocabulary, so it is what fills the memory.
_BATCH_TOKENS_ON_CPU = 768
_BATCH_TOKENS_ON_GPU = 8192
_NORMALISED_TOKENS_ON_CPU = 16  # at a time, which keeps their distributions in the processor's cache
_NORMALISED_TOKENS_ON_GPU = 1024
_PROMPTS_PER_BATCH = 32
_GENERATION_BATCH_TOKENS = 8192  # Generation keeps the output of one token only.
_LONGEST_CONTEXT_TOKENS = 4096  # A model that allows more is read in windows of this size, to bound the memory.
_SHARING_TOLERANCE_IN_FLOAT32 = 0.01  # for a token's log-probability
_SHARING_TOLERANCE_IN_16_BITS = 0.25
_LEAST_SHARE_OF_LETTERS_READ = 0.5
_SHARING_SAMPLE = "The ferry leaves the north pier at six, and it comes back before the tide turns."


class LocalModel:
    """A causal language model, from a folder or else from the Hugging Face Hub. It is a `LanguageModel`."""

    can_score = True

    def __init__(self, name: str, flag: str = "--model") -> None:
        self.name = name
        self._subject = f"{flag} {name}"
        source = self._source()
        with quietly():
            self._tokenizer, self._model = self._load(source)
            self.weights = _version_of(source)
        placement = placement_of(self._model)
        self.place = placement.place
        self._device = placement.input_device
        self.warnings = tuple(f"{self._subject}: {warning}" for warning in placement.warnings)
        self.identity = f"transformers {self.weights} {self._model.dtype}"
        self._batch_tokens = _BATCH_TOKENS_ON_GPU if placement.uses_gpu else _BATCH_TOKENS_ON_CPU
        self._normalised_tokens = _NORMALISED_TOKENS_ON_GPU if placement.uses_gpu else _NORMALISED_TOKENS_ON_CPU
        stated_context = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        self._context = min(stated_context or _LONGEST_CONTEXT_TOKENS, _LONGEST_CONTEXT_TOKENS)

    def score(self, groups: Sequence[Sequence[str]]) -> Iterator[tuple[int, list[float]]]:
        for position, scores in self._read(groups, standardise=False):
            yield position, [math.fsum(text.log_probabilities) for text in scores]

    def describe(self, texts: Sequence[str]) -> Iterator[tuple[int, TokenScores]]:
        for position, (scores,) in self._read([[text] for text in texts], standardise=True):
            yield position, scores

    def generate(self, prompts: Sequence[str], most_tokens: int) -> Iterator[tuple[int, str | None]]:
        most_tokens = min(most_tokens, self._context // 2)
        room = self._context - most_tokens
        tokenised = [tokens[-room:] for tokens in self._tokenise(prompts)]
        continue_batch = functools.partial(self._continue, most_tokens=most_tokens)
        waiting = sorted(range(len(prompts)), key=lambda position: -len(tokenised[position]))
        while waiting:
            fitting = _GENERATION_BATCH_TOKENS // (len(tokenised[waiting[0]]) + most_tokens)
            size = min(_PROMPTS_PER_BATCH, fitting)
            batch, waiting = waiting[:size], waiting[size:]
            continuations = self._run(continue_batch, [tokenised[position] for position in batch])
            yield from zip(batch, continuations, strict=True)

    def require_readable(self, texts: Sequence[str]) -> None:
        """Raise `InputError` if the tokenizer loses most of these texts' letters, so that nothing could be found."""
        letters = kept = 0
        for text, tokens in zip(texts, self._tokenise(texts), strict=True):
            written = _letters_of(text)
            letters += written.total()
            kept += (written & _letters_of(self._decode(tokens))).total()
        if kept < letters * _LEAST_SHARE_OF_LETTERS_READ:
            raise InputError(
                f"{self._subject}: cannot read these items, since its tokenizer loses {1 - kept / letters:.0%} of "
                "their letters. Give a model for their language."
            )

    def _source(self) -> str:
        """Return the model's folder, or its name on the Hub. A mistyped path must not cause a download."""
        path = Path(self.name).expanduser()
        if path.is_dir():
            return str(path)
        if path.exists():
            raise InputError(f"{self._subject}: is a file. Give the folder that holds config.json and the weights.")
        if path.is_absolute() or self.name.startswith(".") or self.name.endswith("/") or self.name.count("/") > 1:
            raise InputError(f"{self._subject}: no such folder. Check the path.")
        return self.name

    def _load(self, source: str) -> tuple[Any, Any]:
        """Load the tokenizer and the model. transformers prefers safetensors, and reads only tensors from a pickle."""
        try:
            config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
            if getattr(config, "is_encoder_decoder", False):  # transformers would load the decoder of some alone.
                raise ValueError("it has an encoder and a decoder, and only a decoder alone continues text")
            model, account = transformers.AutoModelForCausalLM.from_pretrained(
                source, trust_remote_code=False, weights_only=True, output_loading_info=True, **loading_options(config)
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        except Exception as error:  # the library has no base class for its errors
            if is_out_of_memory(error):
                raise InputError(f"{self._subject}: {MEMORY_IS_FULL}") from None
            if "trust_remote_code" in str(error):
                raise InputError(
                    f"{self._subject}: needs code from its own repository, which is never run here. "
                    "If you trust it, serve the model yourself and give --endpoint."
                ) from None
            reason = str(error).strip().split("\n")[0]
            raise InputError(
                f"{self._subject}: cannot be loaded as a causal language model ({reason}). "
                "Check the name, or give a folder that save_pretrained wrote."
            ) from None
        if missing := sorted(account["missing_keys"]):  # They would be filled at random, and nothing would be found.
            raise InputError(f"{self._subject}: its files lack weights such as {missing[0]}. Give the whole model.")
        if getattr(model.config, "is_decoder", True) is False and type(model.config) in _masked_models():
            raise InputError(f"{self._subject}: fills in blanks, and cannot continue text. Give a causal model.")
        if not tokenizer(_SHARING_SAMPLE, add_special_tokens=False)["input_ids"]:
            raise InputError(f"{self._subject}: has no tokenizer. Save it beside the model with save_pretrained.")
        # The repository's own settings may sample or penalise repeats, and only its end tokens are wanted.
        model.generation_config = transformers.GenerationConfig(eos_token_id=model.generation_config.eos_token_id)
        return tokenizer, model.eval()

    def _tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        return list(self._tokenizer(list(texts), verbose=False)["input_ids"]) if texts else []

    def _decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False))

    def _run(self, step: Callable[[Sequence[_Request]], list[_Answer]], batch: Sequence[_Request]) -> list[_Answer]:
        """Run the model on a batch, or on its halves if the GPU has no room for all of it."""
        try:
            with torch.inference_mode(), quietly():
                return step(batch)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        # The error held the failed step's tensors, so the halves are tried only here, where it is gone.
        if len(batch) == 1:
            raise InputError(f"{self._subject}: {MEMORY_IS_FULL}")
        middle = len(batch) // 2
        return self._run(step, batch[:middle]) + self._run(step, batch[middle:])

    def _read(self, groups: Sequence[Sequence[str]], *, standardise: bool) -> Iterator[tuple[int, list[TokenScores]]]:
        """Score the tokens of each text of each group."""
        fitting = []
        for position, group in enumerate(groups):
            texts = self._tokenise(group)
            if all(2 <= len(text) <= self._context for text in texts):
                shared = shared_length(texts)
                fitting.append(Group(position, texts, shared if shared and self._can_share_prefixes else 0))
            else:
                yield position, [self._read_in_windows(text, standardise=standardise) for text in texts]
        for batch in batches_of(fitting, self._batch_tokens):
            scores = self._run(functools.partial(self._read_batch, standardise=standardise), batch)
            yield from zip((group.position for group in batch), scores, strict=True)

    def _read_in_windows(self, text: list[int], *, standardise: bool) -> TokenScores:
        log_probabilities: list[float] = []
        standardised: list[float] = []
        read = functools.partial(self._read_batch, standardise=True)
        for window in windows_of(len(text), self._context):
            ((scores,),) = self._run(read, [Group(0, [text[window.start : window.end]], 0)])
            scored = window.end - window.first_scored
            log_probabilities += scores.log_probabilities[-scored:]
            standardised += (scores.standardised or [])[-scored:]
        return TokenScores(log_probabilities, standardised if standardise else None)

    def _read_batch(self, batch: Sequence[Group], *, standardise: bool) -> list[list[TokenScores]]:
        """Read each group's prefix once, and then the rest of each of its texts."""
        shared = min(group.shared for group in batch)
        group_of_row = [number for number, group in enumerate(batch) for _ in group.texts]
        remembered = {}
        prefix_scores = [TokenScores([], [])] * len(batch)
        if shared:
            prefixes = self._tensor([group.texts[0][: shared + 1] for group in batch])
            output = self._model(input_ids=prefixes[:, :-1], use_cache=True)
            prefix_scores = [
                self._token_scores(logits, prefix[1:], standardise=standardise)
                for logits, prefix in zip(output.logits, prefixes, strict=True)
            ]
            keyword = "cache" if "cache" in output else "past_key_values"  # transformers has renamed it.
            output[keyword].reorder_cache(self._tensor(group_of_row))
            remembered[keyword] = output[keyword]

        rests = [text[shared:] for group in batch for text in group.texts]
        width = max(2, *map(len, rests))
        # No token attends to a later one, so padding at the end needs no mask.
        padded = self._tensor([rest + [0] * (width - len(rest)) for rest in rests])
        logits = self._model(input_ids=padded[:, :-1], use_cache=bool(shared), **remembered).logits
        scores: list[list[TokenScores]] = [[] for _ in batch]
        for row, (number, rest) in enumerate(zip(group_of_row, rests, strict=True)):
            start = prefix_scores[number]
            end = self._token_scores(logits[row, : len(rest) - 1], padded[row, 1 : len(rest)], standardise=standardise)
            standardised = (start.standardised or []) + (end.standardised or []) if standardise else None
            scores[number].append(TokenScores(start.log_probabilities + end.log_probabilities, standardised))
        return scores

    def _token_scores(self, logits: Any, targets: Any, *, standardise: bool) -> TokenScores:
        log_probabilities: list[float] = []
        standardised: list[float] = []
        for first in range(0, len(targets), self._normalised_tokens):
            part = slice(first, first + self._normalised_tokens)
            distributions = logits[part].float().log_softmax(dim=-1)
            chosen = distributions.gather(-1, targets[part, None].to(distributions.device))
            log_probabilities += chosen[:, 0].tolist()
            if standardise:
                probabilities = distributions.exp()
                distributions = distributions.masked_fill(probabilities == 0, 0)  # Zero times infinity is no number.
                expected = (probabilities * distributions).sum(dim=-1, keepdim=True)
                variance = (probabilities * (distributions - expected).square()).sum(dim=-1, keepdim=True)
                standardised += ((chosen - expected) / variance.clamp(min=1e-12).sqrt())[:, 0].tolist()
        if not all(map(math.isfinite, log_probabilities)):
            raise InputError(f"{self._subject}: gives scores that are no numbers. Check that its weights are sound.")
        return TokenScores(log_probabilities, standardised if standardise else None)

    @functools.cached_property
    def _can_share_prefixes(self) -> bool:
        """Try it on a sample, since not every architecture has a cache that can be copied."""
        if getattr(self._model, "_is_stateful", False):  # A recurrent model resumes only a token at a time.
            return False
        (text,) = self._tokenise([_SHARING_SAMPLE])
        text = text[: self._context]
        read = functools.partial(self._read_batch, standardise=False)
        ((whole,),) = self._run(read, [Group(0, [text], 0)])
        try:
            ((_, in_parts),) = self._run(read, [Group(0, [text, text], len(text) // 2)])
        except Exception as error:  # Each architecture fails in its own way.
            logger.debug("%s cannot share prefixes: %s", self.name, error)
            return False
        is_exact = self._model.dtype == torch.float32
        tolerance = _SHARING_TOLERANCE_IN_FLOAT32 if is_exact else _SHARING_TOLERANCE_IN_16_BITS
        pairs = zip(whole.log_probabilities, in_parts.log_probabilities, strict=True)
        return all(abs(one - other) <= tolerance for one, other in pairs)

    def _continue(self, prompts: Sequence[list[int]], most_tokens: int) -> list[str]:
        width = max(map(len, prompts))
        end_ids = self._model.generation_config.eos_token_id
        end_ids = [end_ids] if isinstance(end_ids, int) else list(end_ids or [])
        output = self._model.generate(
            input_ids=self._tensor([[0] * (width - len(prompt)) + prompt for prompt in prompts]),
            attention_mask=self._tensor([[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]),
            max_new_tokens=most_tokens,
            do_sample=False,
            pad_token_id=0,
        )
        continuations = []
        for prompt, generated in zip(prompts, output[:, width:].tolist(), strict=True):
            length = next((place for place, token in enumerate(generated) if token in end_ids), len(generated))
            # Some tokenizers drop the space before a text's first word, so the prompt is decoded along with it.
            continuations.append(self._decode(prompt + generated[:length])[len(self._decode(prompt)) :])
        return continuations

    def _tensor(self, values: Sequence[Any]) -> Any:
        return torch.tensor(values, dtype=torch.long, device=self._device)


def _letters_of(text: str) -> Counter[str]:
    """Count the letters and digits, without the case and the accents, which some tokenizers drop."""
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _masked_models() -> Any:
    """The configurations of the models that fill in blanks. transformers also loads some of them as causal ones."""
    return transformers.MODEL_FOR_MASKED_LM_MAPPING


def _version_of(source: str) -> str:
    """Name the model's files as they are: by their commit on the Hub, or by their sizes and times in a folder."""
    if not Path(source).is_dir():
        return f"{source}@{Path(transformers.utils.cached_file(source, 'config.json')).parent.name}"
    files = {path: path.stat() for path in sorted(Path(source).resolve().iterdir()) if path.is_file()}
    return repr([(str(path), file.st_size, file.st_mtime_ns, file.st_ctime_ns) for path, file in files.items()])
