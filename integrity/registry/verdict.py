"""Could a model have seen a benchmark, going by dates?"""

from dataclasses import dataclass

from integrity import dates
from integrity.dates import Period
from integrity.registry.entries import Benchmark, Model
from integrity.registry.store import Registry

BEFORE_CUTOFF, BEFORE_RELEASE, AFTER_RELEASE, UNCERTAIN = (
    "before_cutoff",
    "before_release",
    "after_release",
    "uncertain",
)
_MAKERS = ("maker", "maker-commit", "maker-copy", "user")


@dataclass(frozen=True)
class Material:
    """When what a benchmark is made of became public."""

    name: str
    period: Period | None = None
    source: str = ""
    basis: str = ""
    origin: str = ""  # the older benchmark whose date this is
    undated: tuple[str, ...] = ()  # older sources of it, whose dates are not known
    rolling: bool = False
    notes: str = ""


@dataclass(frozen=True)
class Cutoff:
    """One model and one benchmark. A date is a day, a month or a year, and None where unknown."""

    model: str
    benchmark: str
    verdict: str
    sentence: str
    caveats: tuple[str, ...]
    alias: str | None
    """The moving alias that was asked about, of which `model` is one snapshot."""
    benchmark_date: str | None
    benchmark_source: str | None
    cutoff_date: str | None
    cutoff_source: str | None
    release_date: str | None
    release_source: str | None
    training_data: str | None
    corpora: tuple[str, ...]
    items: int | None = None
    items_after_release: int | None = None


def material_of(benchmark: Benchmark, registry: Registry) -> Material:
    """A derived benchmark is as old as the oldest thing that it was made from."""
    family, undated = [benchmark], []
    for member in family:  # which grows
        for name in member.derived_from:
            if (parent := registry.benchmarks.exact(name)) is None:
                undated.append(name)
            elif parent not in family:
                family.append(parent)
    dated = [
        (dates.parse(date), member)
        for member in reversed(family)
        for date in (member.first_public, member.material_public_since)
        if date
    ]
    if not dated:
        return Material(benchmark.id)
    period, oldest = min(dated, key=lambda entry: entry[0].first)
    period = Period(period.first, min(own.last for own, _ in dated))
    origin = oldest.id if oldest is not benchmark and benchmark.first_public != oldest.first_public else ""
    return Material(
        benchmark.id,
        period,
        oldest.source,
        oldest.evidence,
        origin,
        tuple(dict.fromkeys(undated)),
        benchmark.rolling == "yes",
        oldest.notes,
    )


def model_dates(model: Model) -> tuple[Period | None, Period | None]:
    """Its cutoff and its release. A cutoff after the release cannot be right, and counts as unknown."""
    cutoff, release = (dates.parse(date) if date else None for date in (model.training_cutoff, model.release_date))
    return None if cutoff and release and cutoff.first > release.last else cutoff, release


def verdict_of(public: Period | None, cutoff: Period | None, release: Period | None) -> str:
    """A verdict must hold for every day that the periods allow."""
    if public and release and public.first > release.last:
        return AFTER_RELEASE
    if public and cutoff and public.last < cutoff.first:
        return BEFORE_CUTOFF
    if public and release and public.last < release.first and (not cutoff or cutoff.last < public.first):
        return BEFORE_RELEASE
    return UNCERTAIN


def judge(model: Model, material: Material, registry: Registry, alias: str | None = None) -> Cutoff:
    cutoff, release = model_dates(model)
    verdict = verdict_of(material.period, cutoff, release)
    what = f"{material.name}, made from {material.origin}," if material.origin else material.name
    public, released = (
        f"{what} was public in {material.period}",
        f"the release of {model.id} ({release or 'date unknown'})",
    )
    if material.rolling:
        verdict, sentence = (
            UNCERTAIN,
            f"{material.name} gains items over time, so it needs a date for each: give its file in place of its name.",
        )
    elif not material.period:
        sentence = f"It is not known when {material.name} became public; add it in a --registry file."
    elif verdict == AFTER_RELEASE and material.undated:
        verdict, sentence = (
            UNCERTAIN,
            f"{public}, after {released}, but it draws on older material of unknown date "
            f"({', '.join(material.undated)}).",
        )
    elif verdict == AFTER_RELEASE:
        sentence = f"{public}, only after {released}."
    elif verdict == BEFORE_CUTOFF:
        sentence = f"{public}, before the cutoff of {model.id} ({cutoff}): it may have been trained on."
    elif verdict == BEFORE_RELEASE:
        sentence = f"{public}, before {released}" + (
            f" but after its cutoff ({cutoff}): later tuning may have used it."
            if cutoff
            else ", whose cutoff is unknown: training or tuning may have used it."
        )
    else:
        sentence = f"{public}, which cannot be placed against the cutoff ({cutoff or 'date unknown'}) and {released}."
    corpora = [registry.corpora.exact(name) or name for name in model.corpora]
    return Cutoff(
        model.id,
        material.name,
        verdict,
        sentence,
        _caveats(model, material, verdict),
        alias,
        material.period and str(material.period),
        material.period and material.source,
        cutoff and str(cutoff),
        cutoff and model.cutoff_source,
        release and str(release),
        release and model.release_source,
        model.training_data or None,
        tuple(
            corpus if isinstance(corpus, str) else f"hf://datasets/{corpus.hf_id}" if corpus.hf_id else corpus.id
            for corpus in corpora
        ),
    )


def _caveats(model: Model, material: Material, verdict: str) -> tuple[str, ...]:
    """How firm the dates are."""
    cutoff, release = model_dates(model)
    leans_on_cutoff = cutoff is not None and verdict != AFTER_RELEASE
    rival = [conflict.strip() for conflict in model.conflict.split("|") if conflict]
    caveats = {
        f"its stated cutoff ({model.training_cutoff}) is after its release, and was ignored": model.training_cutoff
        and not cutoff,
        "the cutoff is a third party's, not the maker's": leans_on_cutoff and model.cutoff_basis == "third-party",
        f"the cutoff is of the kind {model.cutoff_kind!r}, and may not cover all training data": leans_on_cutoff
        and model.cutoff_kind not in ("training", ""),
        f"the release date is unconfirmed: only {model.release_basis} gives it": release
        and model.release_sources_agreeing == "1"
        and model.release_basis not in _MAKERS,
        f"other sources disagree: {'; '.join(rival)}": rival,
        (
            f"{material.name} also draws on older material of unknown date ({', '.join(material.undated)})"
        ): material.undated and verdict == BEFORE_RELEASE,
        f"{model.id}: {model.notes}": model.notes,
        f"{material.origin or material.name}: {material.notes}": material.notes,
    }
    return tuple(caveat for caveat, applies in caveats.items() if applies)
