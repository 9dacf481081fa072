"""The registry's rows. Fields are named as the columns of integrity/data/registry/*.csv; empty means unknown."""

import msgspec


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    aliases: tuple[str, ...] = ()
    notes: str = ""


class Model(Entry, frozen=True):
    organisation: str = ""
    release_date: str = ""
    release_source: str = ""
    release_basis: str = ""
    release_sources_agreeing: str = ""
    training_cutoff: str = ""
    cutoff_source: str = ""
    cutoff_basis: str = ""
    cutoff_kind: str = ""
    conflict: str = ""
    weights: str = ""
    training_data: str = ""
    corpora: tuple[str, ...] = ()


class Benchmark(Entry, frozen=True):
    first_public: str = ""
    material_public_since: str = ""
    evidence: str = ""
    source: str = ""
    derived_from: tuple[str, ...] = ()
    rolling: str = "no"
    canary: str = ""


class Corpus(Entry, frozen=True):
    release_date: str = ""
    collected_until: str = ""
    hf_id: str = ""
    source: str = ""


class MovingAlias(Entry, frozen=True):
    known_targets: tuple[str, ...] = ()
    source: str = ""


KINDS: dict[str, type[Entry]] = {
    "models": Model,
    "benchmarks": Benchmark,
    "corpora": Corpus,
    "moving_aliases": MovingAlias,
}
LISTS = ("aliases", "corpora", "derived_from", "known_targets")
DATES = ("release_date", "training_cutoff", "first_public", "material_public_since", "collected_until")
CHOICES = {"training_data": ("open", "partial", "closed"), "weights": ("open", "closed"), "rolling": ("yes", "no")}
