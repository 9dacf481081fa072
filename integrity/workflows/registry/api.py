"""`integrity.registry_entries`, the function behind `integrity registry`."""

import logging
import os
from pathlib import Path
from typing import Any

import msgspec

from corpora_adapters import encoding
from integrity.errors import InputError
from integrity.files import write_bytes
from integrity.records.write import refuse_overwriting
from integrity.registry import models_dev
from integrity.registry.catalogue import entries as catalogue
from integrity.registry.store import Registry
from integrity.registry.user_entries import FORMAT_VERSION
from integrity.workflows.arguments import as_tuple

logger = logging.getLogger(__name__)


def registry_entries(
    text: str = "",
    *,
    registry: Any = (),
    import_: "str | os.PathLike[str] | None" = None,
    output: "str | os.PathLike[str] | None" = None,
) -> dict[str, Any]:
    """Search the registry, or import models into a registry file. The result is what `--json` prints.

    A search gives the entries whose names contain `text`, each as a dict, under the keys "models", "benchmarks",
    "corpora", "moving_aliases" and "catalogue". `registry` names one or more files of your own to lay over the
    packaged entries.

    `import_` is the flag `--import`: models.dev's api.json, or its TOML files. The models in it that are not known
    yet are appended to the registry file `output`. The result then has that "path", the names that were "added", and
    "notes" on the rest.
    """
    if bool(import_) != bool(output):
        raise InputError("--import and -o go together: integrity registry --import api.json -o my-registry.toml")
    registry_files = as_tuple(registry)
    if import_ and output:
        return _import_models(Path(import_).expanduser(), Path(output).expanduser(), registry_files)
    entries_by_kind = Registry(registry_files).search(text)
    found = {kind: [msgspec.structs.asdict(entry) for entry in entries] for kind, entries in entries_by_kind.items()}
    return found | {"catalogue": [_catalogue_facts(entry) for entry in catalogue.search(text)]}


def _catalogue_facts(entry: catalogue.CatalogueEntry) -> dict[str, Any]:
    return msgspec.structs.asdict(entry) | {"tasks": tuple(entry.tasks)}


def _import_models(source: Path, output: Path, registry_files: tuple[Any, ...]) -> dict[str, Any]:
    """Append to the file rather than write it anew, so that the user's comments and layout stay."""
    refuse_overwriting(output, source)
    if output.exists():
        registry = Registry([*registry_files, output])
        existing = output.read_bytes()
    else:
        registry = Registry(registry_files)
        existing = f"format_version = {FORMAT_VERSION}\n".encode()
    models, notes = models_dev.new_models(source, registry)
    addition = models_dev.as_toml(models).encode(encoding.detect(existing) or "utf-8", "replace")
    write_bytes(output, existing + addition)
    for note in notes:
        logger.info("Note: %s.", note)
    return {"path": output, "added": list(models), "notes": notes}
