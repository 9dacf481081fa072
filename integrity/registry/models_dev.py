"""Turns models.dev's `api.json`, or its TOML files, into entries for a user's registry file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from integrity import dates
from integrity.errors import InputError
from integrity.registry.names import key
from integrity.registry.store import Registry, read_toml


def entries(path: Path, registry: Registry) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """The models that the registry lacks, and a note on each one that is left out or changed."""
    found: dict[str, dict[str, Any]] = {}
    notes = []
    listed = list(_models(path))
    if not listed:
        raise InputError(f"{path}: holds no models. Give models.dev's api.json, one of its TOML files, or its folder.")
    for name, fields in listed:
        try:
            release, cutoff = (
                dates.parse(fields[date]) if fields.get(date) else None for date in ("release_date", "knowledge")
            )
        except ValueError as error:
            notes.append(f"{name}: left out, since {error}")
            continue
        if registry.models.served(name) or registry.moving_aliases.served(name) or key(name) in found:
            notes.append(f"{name}: already known, and kept as it is")
        elif not release:
            notes.append(f"{name}: left out, since it has no release date of its own")
        else:
            entry = {
                "id": name,
                "release_date": str(release),
                "release_basis": "models.dev",
                "release_sources_agreeing": "1",
            }
            if cutoff and cutoff.first > release.last:
                notes.append(f"{name}: its cutoff {cutoff} is after its release, and was left out")
            elif cutoff:
                entry |= {"training_cutoff": str(cutoff), "cutoff_basis": "third-party", "cutoff_kind": "knowledge"}
            weights = {"weights": "open" if fields["open_weights"] else "closed"} if "open_weights" in fields else {}
            found[key(name)] = entry | weights | {"source": f"models.dev ({path.name})"}
    return {entry.pop("id"): entry for entry in found.values()}, list(dict.fromkeys(notes))


def _models(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    if path.is_dir() or path.suffix == ".toml":
        for file in sorted(path.rglob("*.toml")) if path.is_dir() else [path]:
            if {"release_date", "base_model"} & (fields := read_toml(file)).keys():
                yield file.stem, fields
        return
    try:
        providers = json.loads(path.read_bytes()).values()
        yield from ((name, dict(fields)) for provider in providers for name, fields in provider["models"].items())
    except (ValueError, AttributeError, KeyError, TypeError):
        raise InputError(
            f"{path}: is not laid out as models.dev's api.json: {{provider: {{models: {{id: ...}}}}}}."
        ) from None


def as_toml(models: dict[str, dict[str, Any]]) -> str:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False).replace("\x7f", "")

    return "".join(
        f"\n[models.{quoted(name)}]\n" + "".join(f"{field} = {quoted(value)}\n" for field, value in fields.items())
        for name, fields in models.items()
    )
