"""Describes a release in MLCommons' Croissant format, version 1.0."""

import mimetypes
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from corpora_adapters import compression
from integrity.benchmark.selection.card import as_list
from integrity.workflows.check.dataset.card import prose_of
from integrity.workflows.release.card_metadata import release_date
from integrity.workflows.release.column_types import column_types
from integrity.workflows.release.data_files import DataFile
from integrity.workflows.release.part import Part
from integrity.workflows.release.stored import ColumnarFile, JsonDocument, TableFile

_CROISSANT_TERMS = (
    "citeAs", "column", "equivalentProperty", "extract", "field", "fileProperty", "fileObject", "fileSet", "format",
    "includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet", "references", "regex",
    "repeated", "replace", "samplingRate", "separator", "source", "subField", "transform",
)  # fmt: skip
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "dct": "http://purl.org/dc/terms/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "sc": "https://schema.org/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _CROISSANT_TERMS},
}
_REPLACED_KEYS = ("@context", "@type", "conformsTo", "distribution", "recordSet")
_DATA_TYPES = {"string": "sc:Text", "int64": "sc:Integer", "float64": "sc:Float", "bool": "sc:Boolean"}
_CSV, _TSV = "text/csv", "text/tab-separated-values"
_JSON_LINES, _PARQUET = "application/jsonlines", "application/x-parquet"
_NOT_PROSE = re.compile(r"\s*(#|<|\||!\[|\[!|\[More Information|```)")


def croissant_of(part: Part, hashes: Mapping[str, str], folder: Path) -> dict[str, Any]:
    """Describe the files anew, and keep whatever else an earlier Croissant file said."""
    repository = part.plan.repository
    metadata = repository.card.metadata
    files = [part.plan.files[name] for name in part.selection]
    licences = list(map(str, as_list(metadata.get("license") or metadata.get("licence"))))
    stated = {
        "name": str(metadata.get("pretty_name") or repository.name),
        "description": _first_paragraph(prose_of(repository.card)) or f"The data set {repository.name}.",
        "license": licences[0] if len(licences) == 1 else licences,
        "datePublished": release_date(repository) if re.fullmatch(r"[\d-]+", release_date(repository)) else None,
    }
    earlier = {
        key: value for key, value in repository.croissant.items() if key.removeprefix("dct:") not in _REPLACED_KEYS
    }
    earlier_context = repository.croissant.get("@context")
    return {
        "@context": (earlier_context if isinstance(earlier_context, dict) else {}) | _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        **{key: value for key, value in stated.items() if value},
        **earlier,
        "distribution": [_file_object(file, hashes[file.name], folder) for file in files],
        "recordSet": [record_set for file in files if (record_set := _record_set(file, part))],
    }


def _first_paragraph(prose: str) -> str:
    written_by_authors = prose.partition("<!-- integrity release")[0]
    paragraphs = (
        " ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n|^#.*$", written_by_authors, flags=re.M)
    )
    return next((paragraph for paragraph in paragraphs if paragraph and not _NOT_PROSE.match(paragraph)), "")


def _media_type(file: DataFile) -> str:
    stored = file.stored
    if compression.without_suffix(file.name) != file.name:
        return f"application/{mimetypes.guess_type(file.name)[1] or 'octet-stream'}"
    if isinstance(stored, TableFile):
        return _TSV if stored.separator == "\t" else _CSV
    if isinstance(stored, ColumnarFile):
        return _PARQUET if stored.is_parquet else "application/vnd.apache.arrow.stream"
    if isinstance(stored, JsonDocument):
        return "application/json"
    return "text/plain" if isinstance(next(iter(stored.records.values())), str) else _JSON_LINES


def _file_object(file: DataFile, sha256: str, folder: Path) -> dict[str, Any]:
    return {
        "@type": "cr:FileObject",
        "@id": quote(file.name),
        "name": file.name,
        "contentUrl": file.name,
        "contentSize": f"{(folder / file.name).stat().st_size} B",
        "encodingFormat": _media_type(file),
        "sha256": sha256,
    }


def _record_set(file: DataFile, part: Part) -> dict[str, Any] | None:
    """Describe a file's columns of single values or of lists of them, if Croissant can refer to them by name."""
    stored = file.stored
    is_table = isinstance(stored, TableFile)
    if isinstance(stored, TableFile) and not (stored.has_header and stored.separator in ",\t"):
        return None
    if _media_type(file) not in (_CSV, _TSV, _JSON_LINES, _PARQUET) or not file.is_rewritable:
        return None
    records = [record for record in part.records_of(file.name) if isinstance(record, dict)]
    record_set_id = f"{quote(file.name, safe='')}-records"
    fields = []
    for name, dtype in column_types(records, are_cells=is_table).items():
        element_type = None if dtype else _type_of_elements([record.get(name) for record in records])
        if data_type := _DATA_TYPES.get(dtype or element_type or ""):
            field = {
                "@type": "cr:Field",
                "@id": f"{record_set_id}/{quote(name, safe='')}",
                "name": name,
                "dataType": data_type,
                "source": {"fileObject": {"@id": quote(file.name)}, "extract": {"column": name}},
            }
            fields.append(field | {"repeated": True} if element_type else field)
    return {"@type": "cr:RecordSet", "@id": record_set_id, "name": record_set_id, "field": fields} if fields else None


def _type_of_elements(values: list[Any]) -> str | None:
    if not all(value is None or isinstance(value, list) for value in values):
        return None
    elements = [{"element": element} for value in values for element in value or ()]
    return column_types(elements, are_cells=False).get("element")
