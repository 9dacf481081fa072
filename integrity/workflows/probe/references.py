"""Picks the reference model that `--reference auto` stands for."""

from integrity.benchmark.item import Benchmark
from integrity.registry.lookup import publication_named
from integrity.registry.store import Registry
from integrity.registry.verdict import CutoffVerdict, compare_dates

AUTO = "auto"

# Small open models that run on any processor, the ablest first, since an abler one notices more of a natural order.
_CANDIDATES = ("HuggingFaceTB/SmolLM2-135M", "EleutherAI/pythia-160m", "openai-community/gpt2")


def earlier_model(benchmark: Benchmark, model_name: str, registry: Registry) -> str | None:
    """Name a small model other than the probed one, which was released before the benchmark's material was public."""
    publication = publication_named(benchmark.origin.benchmark if benchmark.origin else benchmark.name, registry)
    probed = registry.models.served(model_name)
    for name in _CANDIDATES:
        candidate = registry.models.exact(name)
        if candidate is None or candidate == probed:
            continue
        if compare_dates(candidate, publication, registry).verdict == CutoffVerdict.AFTER_RELEASE:
            return name
    return None
