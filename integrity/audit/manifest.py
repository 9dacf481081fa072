"""audit.json: what was scanned, how, and with what totals.

The names and the order of the fields are a stored format, which docs/audit.md describes.
"""

import hashlib
from enum import StrEnum
from pathlib import Path

import msgspec

from integrity import files
from integrity.audit.migration import FIRST_FORMAT_WITH_PARTS
from integrity.benchmark.item import Origin
from integrity.errors import InputError
from integrity.match.method import METHOD
from integrity.match.policy import CONTAMINATED_SCORE
from integrity.registry.verdict import Cutoff
from integrity.version import VERSION

FORMAT_VERSION = 2
NAME = "audit.json"
MAX_LISTED_PROBLEMS = 100  # in each of `unread`, `damaged` and `skipped`; shards.parquet accounts for every file
_SIGNATURE_HASH_DIGITS = 8


class Totals(msgspec.Struct, frozen=True):
    """The number of items with each verdict."""

    items: int = 0
    contaminated: int = 0
    suspect: int = 0
    clean: int = 0
    unchecked: int = 0
    answer_found: int = 0  # among the contaminated
    # These two count items of any verdict. They are None in an audit of format 1, which did not look.
    solution_found: int | None = None
    passage_found: int | None = None


class BenchmarkEntry(Totals, frozen=True, kw_only=True):
    """One benchmark of the scan, with its totals."""

    name: str
    path: str | None
    sha256: str  # of the items as scanned, not of the file
    fields: dict[str, str]  # the column from which each part of an item was read
    # The rest is None in an audit of format 1.
    unused_fields: list[str] | None = None  # the text fields that got no role, and were searched all the same
    with_solution: int | None = None  # how many of its items have one
    with_passage: int | None = None
    documents_contaminated: int | None = None
    split: str | None = None  # several are joined by +
    split_reason: str | None = None
    split_by_column: bool | None = None
    subsets: list[str] | None = None
    origin: Origin | None = None  # for a benchmark of the catalogue
    # What the benchmark and its items are called by their paths alone, where that differs. These names resolve too.
    former_name: str | None = None
    former_id_prefixes: list[tuple[str | None, int]] | None = None  # for each file, with its number of items
    new_leaks: int | None = None  # its contaminated items that the baseline did not know; None without a baseline


class CorpusEntry(msgspec.Struct, frozen=True):
    """One of the corpora that the user named, and how much of it was read."""

    name: str
    is_file: bool = False  # rather than a folder, a pattern or a URL
    shards: int = 0  # that were read, wholly or in part
    documents: int = 0
    bytes: int = 0  # searched, after decompression
    unread: int = 0  # shards of which some part was not searched


class SourceKind(StrEnum):
    """Where the name of a source comes from."""

    FIELD = "field"  # of the documents themselves
    DOMAIN = "domain"  # of their URLs
    CORPUS = "corpus"  # as the user gave it, or a folder at its top
    OTHER = "other"  # the smallest sources together, where there are too many to list


class SourceEntry(msgspec.Struct, frozen=True):
    """The contaminated documents of one source that hold items of one benchmark."""

    source: str
    benchmark: str
    documents: int
    items: int
    kind: SourceKind


class ReadBack(StrEnum):
    """For how many of an index's files the text was at hand."""

    ALL = "all"
    SOME = "some"
    NONE = "none"


class IndexEntry(msgspec.Struct, frozen=True):
    """A saved index that stood in for a corpus."""

    name: str
    method: str
    guarantee: int  # the shortest shared run, in words, that it always finds
    checksum: str
    read_back: ReadBack


class HostedEntry(msgspec.Struct, frozen=True):
    """A hosted index that was asked for exact phrases, in place of a scan of its corpus."""

    name: str
    address: str
    method: str


class Problem(msgspec.Struct, frozen=True):
    """A shard, or one row of it, that was unread, damaged or skipped."""

    shard: str
    row: int | None
    reason: str


class CanaryEntry(msgspec.Struct, frozen=True):
    """A canary string that was searched for, and the first document that holds it."""

    canary: str
    source: str  # the benchmark that carries it, or "--canary"
    from_registry: bool = False
    documents: int = 0
    shard: str | None = None
    row: int | None = None


class RuleEntry(msgspec.Struct, frozen=True):
    """One published overlap rule's totals on one benchmark."""

    benchmark: str
    rule: str
    definition: str
    source: str
    departures: str  # how this tool's version of the rule differs from the source's
    contaminated: int = 0
    suspect: int = 0
    clean: int = 0
    unchecked: int = 0


class Overrule(msgspec.Struct, frozen=True):
    """A verdict that a user has set, in place of the one that the scan gave."""

    item: int  # its row in items.parquet
    benchmark: str
    id: str
    verdict: str = ""  # a `Verdict`
    reason: str = ""
    was: str = ""  # the scan's verdict


class DecidedMatch(msgspec.Struct, frozen=True):
    """A match to which a user has given a verdict, apart from any overrule of its item."""

    item: int
    benchmark: str
    id: str
    shard: str
    row: int
    start: int
    end: int
    verdict: str
    reason: str


class UnmatchedDecision(msgspec.Struct, frozen=True):
    """A decision that is kept, but applies to nothing in this audit."""

    benchmark: str
    id: str
    verdict: str
    why: str


class BaselineEntry(msgspec.Struct, frozen=True):
    """The earlier audit whose leaks count as known."""

    name: str  # its folder, as the user gave it
    created: str
    complete: bool
    was_replaced: bool = False  # by this scan, which wrote into the baseline's own folder
    is_gate_failed: bool = False  # by this scan or an earlier one against the baseline, which therefore stays
    # The numbers of items in these lists of `diff`. Each benchmark has its own number of new leaks.
    in_new_documents: int = 0
    new_suspects: int = 0
    gone: int = 0
    unconfirmed: int = 0
    caveats: list[str] = []


REWORDINGS_PER_ITEM = 8  # the most distinct texts that are compared with an item, and so the most that are found
PLACES_PER_REWORDING = 8  # the most places that are kept of one such text


class Reworded(msgspec.Struct, frozen=True):
    """The settings of `--reworded`."""

    model: str
    similarity: float | None  # None where the threshold is calibrated

    @property
    def label(self) -> str:
        return f"{self.model}@{'calibrated' if self.similarity is None else format(self.similarity, 'g')}"


class TokenizerEntry(msgspec.Struct, frozen=True):
    """The tokenizer with which token ids were decoded."""

    name: str
    sha256: str  # of its tokenizer.json


class Settings(msgspec.Struct, frozen=True):
    """How the scan measured. audit.json stores every field, so an audit keeps the method that it was made with."""

    method: str = METHOD
    threshold: float = CONTAMINATED_SCORE
    text_fields: list[str] = []
    reworded: Reworded | None = None
    tokenizer: TokenizerEntry | None = None
    keep_fields: list[str] = []


class AuditManifest(msgspec.Struct, frozen=True):
    """The whole of audit.json."""

    format_version: int = FORMAT_VERSION
    version: str = VERSION
    finished: bool = False  # False while a scan runs, and after one that was stopped
    complete: bool = False
    documents: int = 0
    documents_contaminated: int | None = None  # those that `clean` removes; None if format 1 did not count them
    signature: str = ""
    created: str = ""
    settings: Settings = msgspec.field(default_factory=Settings)
    totals: Totals = msgspec.field(default_factory=Totals)
    benchmarks: list[BenchmarkEntry] = []
    corpora: list[CorpusEntry] = []
    sources: list[SourceEntry] = []
    indexes: list[IndexEntry] = []
    hosted: list[HostedEntry] = []
    corpus_sha256: str = ""  # of the shards' names, sizes and document counts
    canaries: list[CanaryEntry] = []
    rules: list[RuleEntry] = []
    overrules: list[Overrule] = []
    decided_matches: list[DecidedMatch] = []
    reopened: list[Overrule] = []  # decisions about items that have matches which the reviewer did not see
    unmatched_decisions: list[UnmatchedDecision] = []
    decisions_file: str | None = None  # the suite's, as a path from the folder in which the scan ran
    baseline: BaselineEntry | None = None
    cutoffs: list[Cutoff] = []
    unread: list[Problem] = []
    damaged_records: int = 0
    damaged: list[Problem] = []
    skipped: list[Problem] = []
    warnings: list[str] = []


def sees_answers(manifest: AuditManifest) -> bool:
    """Tell whether the scan could look everywhere for answers, solutions and passages, which takes the text."""
    return not manifest.hosted and all(index.read_back == ReadBack.ALL for index in manifest.indexes)


def looked_for_parts(manifest: AuditManifest) -> bool:
    """Tell whether the scan searched for solutions, passages and unused fields by themselves."""
    return manifest.format_version >= FIRST_FORMAT_WITH_PARTS


def item_rows(manifest: AuditManifest) -> list[range]:
    """Return the rows of items.parquet that belong to each benchmark."""
    ranges = []
    first = 0
    for benchmark in manifest.benchmarks:
        ranges.append(range(first, first + benchmark.items))
        first += benchmark.items
    return ranges


def signed(manifest: AuditManifest) -> AuditManifest:
    """Return the manifest with its signature, the one line that says what was measured and how."""
    settings = manifest.settings
    benchmarks = ",".join(
        f"{benchmark.name}@{benchmark.sha256[:_SIGNATURE_HASH_DIGITS]}" for benchmark in manifest.benchmarks
    )
    indexes = {f"{index.method}@{index.guarantee}+text-{index.read_back}" for index in manifest.indexes}
    facts = {
        "integrity": manifest.version,
        "method": settings.method,
        "threshold": f"{settings.threshold:g}",
        "benchmark": " ".join(benchmarks.split()),  # a file's name may hold a line break
        "corpus": manifest.corpus_sha256[:_SIGNATURE_HASH_DIGITS],
        "index": ",".join(sorted(indexes)),
        "hosted": ",".join(f"{hosted.name}+{hosted.method}" for hosted in manifest.hosted),
        "fields": ",".join(settings.text_fields),
        "tokenizer": settings.tokenizer.sha256[:_SIGNATURE_HASH_DIGITS] if settings.tokenizer else "",
        "reworded": settings.reworded.label if settings.reworded else "",
        "overruled": len(manifest.overrules) or "",
        "decided": len(manifest.decided_matches) or "",
        "documents": manifest.documents,
        "complete": "yes" if manifest.complete else "no",
    }
    signature = "|".join(f"{name}:{value}" for name, value in facts.items() if value != "")
    return msgspec.structs.replace(manifest, signature=signature)


def digest(value: object) -> str:
    """Hash a value by its `repr`. The hashes are stored, so pass only built-in types, whose `repr` never changes."""
    return hashlib.sha256(repr(value).encode()).hexdigest()


def save(folder: Path, manifest: AuditManifest) -> None:
    files.write_json(folder / NAME, manifest)


class _Versioned(msgspec.Struct):
    """The one key that every format of audit.json has."""

    format_version: int


def format_version(folder: Path) -> int | None:
    """Return the format of the folder's audit.json, or None if it has no such file that states one."""
    try:
        return msgspec.json.decode((folder / NAME).read_bytes(), type=_Versioned).format_version
    except (OSError, ValueError, RecursionError):
        return None


def as_saved(folder: Path) -> AuditManifest | None:
    """Return the folder's manifest, finished or not, or None if it has none that can be read."""
    try:
        return msgspec.json.decode((folder / NAME).read_bytes(), type=AuditManifest)
    except (OSError, ValueError, RecursionError):
        return None


def refuse_newer(folder: Path) -> None:
    """Raise `InputError` if a later release wrote the folder in a format that this one does not know."""
    files.refuse_newer(folder, format_version(folder) or 0, FORMAT_VERSION)


def load(folder: Path) -> AuditManifest:
    """Read the manifest of a finished audit, and raise `InputError` for any other folder."""
    if not (folder / NAME).is_file():
        raise InputError(
            f"{folder}: not an audit, since it has no {NAME}. Give the folder that `integrity scan -o` wrote."
        )
    refuse_newer(folder)
    try:
        manifest = msgspec.json.decode((folder / NAME).read_bytes(), type=AuditManifest)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{folder / NAME} is damaged ({error}). Remove it and run the scan again.") from None
    if not manifest.finished:
        raise InputError(
            f"{folder}: its scan has not finished. Run the same `integrity scan` command again to resume it, "
            "or with --merge after its parts."
        )
    return manifest
