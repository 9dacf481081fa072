"""Turns models.dev's `api.json`, or its TOML files, into entries for a user's registry file."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from integrity import dates
from integrity.dates import Period
from integrity.errors import InputError
from integrity.registry.names import registry_key
from integrity.registry.store import Registry
from integrity.toml_files import read_toml

# The providers that make models, and how the names of those begin. Some of them also sell other makers' models.
_OWN_MODELS_OF_PROVIDER = {
    "openai": ("gpt", "chatgpt", "o1", "o3", "o4", "codex"),
    "anthropic": ("claude",),
    "google": ("gemini", "gemma"),
    "mistral": ("mistral", "mixtral", "ministral", "magistral", "codestral", "devstral", "pixtral", "open"),
    "xai": ("grok",),
    "cohere": ("command",),
    "alibaba": ("qwen", "qwq", "qvq"),
    "moonshotai": ("kimi",),
    "zai": ("glm",),
    "zhipuai": ("glm",),
}


class _Listing(NamedTuple):
    """A model as one provider lists it."""

    name: str
    fields: dict[str, Any]
    provider: str
    """The provider's id, or an empty string for models.dev's own file about the model."""

    @property
    def model_key(self) -> str:
        """What the listings of one model have in common. Resellers put its maker first, as in `openai/gpt-5`."""
        return registry_key(self.name.rpartition("/")[2])


class _Dated(NamedTuple):
    listing: _Listing
    release: Period
    cutoff: Period | None


class NewModels(NamedTuple):
    """What models.dev adds to a registry."""

    fields_by_name: dict[str, dict[str, str]]
    notes: list[str]
    """One note on each model that was left out or changed."""


def new_models(path: Path, registry: Registry) -> NewModels:
    """Read the models that the registry lacks from a models.dev file or folder."""
    notes: list[str] = []
    listings = _read_toml_files(path, notes) if path.is_dir() or path.suffix == ".toml" else _read_api_json(path)
    if not listings:
        raise InputError(f"{path}: holds no models. Give models.dev's api.json, one of its TOML files, or its folder.")
    listings_of_model: dict[str, list[_Listing]] = {}
    for listing in listings:
        listings_of_model.setdefault(listing.model_key, []).append(listing)
    fields_by_name = {}
    for of_model in listings_of_model.values():
        dated = _best_dated(of_model, notes)
        # Several providers may list one model, each in a spelling of its choice.
        preferred = [dated.listing] if dated else []
        for name in {registry_key(listing.name): listing.name for listing in of_model + preferred}.values():
            if registry.knows_model(name):
                notes.append(f"{name}: already known, and kept as it is")
            elif not dated:
                notes.append(f"{name}: left out, since it has no release date of its own")
            else:
                cutoff = dated.cutoff
                if cutoff and cutoff.first > dated.release.last:
                    notes.append(f"{name}: its cutoff {cutoff} is after its release, and was left out")
                    cutoff = None
                fields = _entry_fields(dated.listing.fields, dated.release, cutoff)
                fields_by_name[name] = fields | {"source": f"models.dev ({path.name})"}
    return NewModels(fields_by_name, list(dict.fromkeys(notes)))


def _best_dated(listings: list[_Listing], notes: list[str]) -> _Dated | None:
    """Take the maker's dates, or else the earliest release, since a reseller dates the day that it began to sell."""
    owners = {registry_key(listing.name.rpartition("/")[0]) for listing in listings}
    candidates = []
    for listing in listings:
        release, knowledge = listing.fields.get("release_date"), listing.fields.get("knowledge")
        try:
            if release:
                candidates.append(_Dated(listing, dates.parse(release), dates.parse(knowledge) if knowledge else None))
        except ValueError as error:
            notes.append(f"{listing.name}: left out, since {error}")
    return min(
        candidates,
        key=lambda dated: (not _is_by_maker(dated.listing, owners), dated.release.first, dated.cutoff is None),
        default=None,
    )


def _is_by_maker(listing: _Listing, owners: set[str]) -> bool:
    provider = registry_key(listing.provider)
    own_names = (provider, *_OWN_MODELS_OF_PROVIDER.get(provider, ()))
    return provider in owners - {""} or listing.model_key.startswith(own_names)


def _entry_fields(listed: dict[str, Any], release: Period, cutoff: Period | None) -> dict[str, str]:
    fields = {"release_date": str(release), "release_basis": "models.dev", "release_sources_agreeing": "1"}
    if cutoff:
        fields |= {"training_cutoff": str(cutoff), "cutoff_basis": "third-party", "cutoff_kind": "knowledge"}
    if "open_weights" in listed:
        fields["weights"] = "open" if listed["open_weights"] else "closed"
    return fields


def _read_toml_files(path: Path, notes: list[str]) -> list[_Listing]:
    """Read one file or a folder of them. A model's file is named after it, and other files describe providers."""
    listings = []
    for file in sorted(path.rglob("*.toml")) if path.is_dir() else [path]:
        if path.is_dir() and not file.exists():  # Providers link to each other's files, which are sometimes removed.
            notes.append(f"{file}: left out, since it links to a file that is not there")
            continue
        fields = read_toml(file)
        if "release_date" in fields or "base_model" in fields:
            listings.append(_Listing(file.stem, fields, _provider_of(file)))
    return listings


def _provider_of(file: Path) -> str:
    """Return the provider in `<provider>/models/`. The `models/` beside `providers/` is no provider's."""
    above = next((folder.parent for folder in file.absolute().parents if folder.name == "models"), file.parent)
    return "" if (above / "providers").is_dir() else above.name


def _read_api_json(path: Path) -> list[_Listing]:
    try:
        return [
            _Listing(name, dict(fields), provider_id)
            for provider_id, provider in json.loads(path.read_bytes()).items()
            for name, fields in provider["models"].items()
        ]
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path}: is not laid out as models.dev's api.json: {{provider: {{models: {{id: ...}}}}}}."
        ) from None


def as_toml(fields_by_name: dict[str, dict[str, str]]) -> str:
    """Write models as tables that can be appended to a registry file."""
    lines = []
    for name, fields in fields_by_name.items():
        lines += ["", f"[models.{_toml_string(name)}]"]
        lines += [f"{field} = {_toml_string(value)}" for field, value in fields.items()]
    return "".join(f"{line}\n" for line in lines)


def _toml_string(text: str) -> str:
    """Quote a text. A JSON string is also a TOML string, except that TOML forbids the DEL character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "")
