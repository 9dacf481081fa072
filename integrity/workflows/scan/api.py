"""`integrity.scan`."""

import dataclasses
import logging
import os
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from integrity.audit.decisions.file import read_decisions_of_suite
from integrity.audit.gate import Gate, Gates
from integrity.benchmark.fields import Fields
from integrity.benchmark.selection import Wanted
from integrity.errors import InputError
from integrity.files import as_path
from integrity.hosted.services import Access
from integrity.run.where import Where
from integrity.workflows.arguments import as_tuple, paths_or_records
from integrity.workflows.benchmark_source import are_names
from integrity.workflows.incomplete import IncompleteWarning
from integrity.workflows.scan.execute import execute
from integrity.workflows.scan.request import Request, rewording_settings
from integrity.workflows.scan.suite import Suite, read_suite, refuse_suite_as_benchmark
from integrity.workflows.shares import ShareResult

if TYPE_CHECKING:
    from integrity.audit.folder import Audit

logger = logging.getLogger(__name__)


class _Flags(TypedDict, total=False):
    """The keywords of `scan` that have no bearing on the type of its result."""

    suite: "str | os.PathLike[str] | None"
    more_benchmarks: Sequence[Any]
    split: str | Sequence[str] | None
    subset: str | Sequence[str] | None
    workers: int | None
    ray: str | None
    read_back: Any
    send_items: bool
    endpoint: str | None
    rate: float | None
    question: str | None
    answer: str | None
    choices: str | Sequence[str]
    context: str | None
    id: str | None
    text_field: str | Sequence[str]
    keep_fields: str | Sequence[str]
    tokenizer: "str | os.PathLike[str] | None"
    canary: str | Sequence[str]
    rules: str | Sequence[str]
    reworded: bool
    embedding_model: str | None
    similarity: float | None
    model: str | Sequence[str]
    registry: Any
    fail_above: str | float | None
    baseline: "str | os.PathLike[str] | Audit | None"
    accept_new: bool
    merge: bool


@overload
def scan(
    benchmark: Any = None,
    corpus: Any = None,
    output: "str | os.PathLike[str] | None" = None,
    *,
    part: None = None,
    **flags: Unpack[_Flags],
) -> "Audit": ...


@overload
def scan(
    benchmark: Any = None,
    corpus: Any = None,
    output: "str | os.PathLike[str]" = ...,
    *,
    part: str,
    **flags: Unpack[_Flags],
) -> ShareResult: ...


@overload
def scan(
    benchmark: Any = None,
    corpus: Any = None,
    output: "str | os.PathLike[str]" = ...,
    *,
    part: str | None,
    **flags: Unpack[_Flags],
) -> "Audit | ShareResult": ...


def scan(
    benchmark: Any = None,
    corpus: Any = None,
    output: "str | os.PathLike[str] | None" = None,
    *,
    suite: "str | os.PathLike[str] | None" = None,
    more_benchmarks: Sequence[Any] = (),
    split: str | Sequence[str] | None = None,
    subset: str | Sequence[str] | None = None,
    workers: int | None = None,
    ray: str | None = None,
    read_back: Any = (),
    send_items: bool = False,
    endpoint: str | None = None,
    rate: float | None = None,
    question: str | None = None,
    answer: str | None = None,
    choices: str | Sequence[str] = (),
    context: str | None = None,
    id: str | None = None,
    text_field: str | Sequence[str] = (),
    keep_fields: str | Sequence[str] = (),
    tokenizer: "str | os.PathLike[str] | None" = None,
    canary: str | Sequence[str] = (),
    rules: str | Sequence[str] = (),
    reworded: bool = False,
    embedding_model: str | None = None,
    similarity: float | None = None,
    model: str | Sequence[str] = (),
    registry: Any = (),
    fail_above: str | float | None = None,
    baseline: "str | os.PathLike[str] | Audit | None" = None,
    accept_new: bool = False,
    part: str | None = None,
    merge: bool = False,
) -> "Audit | ShareResult":
    """Find a benchmark's items in a corpus, and return the `Audit`.

    `benchmark` is a path or several, a list of dicts or strings, an Arrow table or a Hugging Face dataset. `corpus`
    is any of those, any iterable of documents, or globs, URLs and saved indexes. The audit is written to `output`, or
    else to a temporary folder that lasts as long as the result. `more_benchmarks` is -b, and the other arguments are
    the flags of `integrity scan`.

    `benchmark` may also be a mapping of splits, such as a `DatasetDict`. Without `split`, the split that people score
    is taken.

    `suite` is a suite file, which takes the place of `benchmark`. `corpus`, and any keyword that the top of the file
    has too, replace what the file says. Fields, `split` and `subset` then apply to `more_benchmarks` alone.

    A corpus such as "infini-gram:v4_piletrain_llama" is a hosted index. Its server logs the phrases that it is asked
    for, so it is refused without `send_items=True`.

    With `fail_above`, such as "1%" or 0.01, the result's `passed` and `gate_failures` say how the gate went.
    With `baseline`, an earlier audit that may be `output` itself, the gate counts only the leaks that are new since.
    A scan that fails it does not replace the baseline in its folder. With `accept_new`, the new leaks pass.

    With `part`, such as "3/8", only that share of the corpus is scanned. The result is then not an audit, but has
    `part`, `complete`, `documents` and `unread`. A last call with `merge=True` gathers the shares into the audit.

    Raises InputError for input that cannot be used. If part of the corpus cannot be read, the result has
    `complete=False` and a warning is issued.
    """
    fields = Fields(question=question, answer=answer, choices=as_tuple(choices, split=True), context=context, id=id)
    wanted = Wanted.from_flags(split, subset)
    from_suite = Suite() if suite is None else read_suite(as_path(suite, "suite"))
    if suite is not None:
        _refuse_beside_suite(benchmark, more_benchmarks, fields, wanted)
        _note_overlap_with_suite(suite, from_suite, corpus, fail_above)
    gates = Gates(
        from_suite.gate if fail_above is None else Gate.parse(fail_above),
        {entry.name: entry.gate for entry in from_suite.benchmarks if entry.gate},
    )
    if accept_new:
        if baseline is None:
            raise InputError("--accept-new lets the leaks pass that are new since a baseline. Give --baseline too.")
        gates = gates.lifted()
    elif baseline is not None and not (gates.for_all or gates.by_benchmark or part):
        logger.info("No limit is set, so no new leak fails this scan. To fail on any, give --fail-above 0%.")
    if not output and (part is not None or merge):
        raise InputError("part and merge need an output folder, in which the parts leave their work. Give `output`.")
    temporary_folder = None
    if not output:
        temporary_folder = tempfile.TemporaryDirectory(prefix="audit-")
        output = temporary_folder.name

    benchmarks = from_suite.benchmarks or _benchmark_sources(benchmark)
    if corpus is None and not from_suite.corpora:
        remedy = "Give one." if suite is None else f"Give one, or list `corpora` at the top of {suite}."
        raise InputError(f"There is no corpus to scan. {remedy}")
    corpus_paths, documents = (list(from_suite.corpora), None) if corpus is None else paths_or_records(corpus)
    request = Request(
        benchmarks=[*benchmarks, *as_tuple(more_benchmarks)],
        corpora=corpus_paths,
        documents=documents,
        output=as_path(output, "output"),
        baseline=None if baseline is None else _folder_of_baseline(baseline),
        gates=gates,
        accept_new=accept_new,
        fields=fields,
        wanted=wanted,
        text_fields=as_tuple(text_field) or from_suite.text_fields,
        keep_fields=as_tuple(keep_fields, split=True) or from_suite.keep_fields,
        tokenizer=os.fspath(tokenizer) if tokenizer else None,
        canaries=as_tuple(canary),
        where=Where.from_flags(workers, ray, part, merge=merge),
        models=as_tuple(model, split=True),
        registries=as_tuple(registry),
        rules=as_tuple(rules, split=True),
        reworded=rewording_settings(reworded, embedding_model, similarity),
        read_back=tuple(map(os.fspath, as_tuple(read_back))),
        access=Access(send_items=send_items, endpoint=endpoint, rate=rate),
        decisions_file=from_suite.decisions,
        decisions=read_decisions_of_suite(from_suite.decisions),
    )
    result = execute(request)

    if isinstance(result, ShareResult):
        if not result.complete:
            warnings.warn(f"part {result.part} is incomplete: {result.unread[0]}.", IncompleteWarning, stacklevel=2)
        return result

    from integrity.audit.folder import manifest_of, with_gate  # a share writes no table, so it is spared pyarrow

    manifest = manifest_of(result)
    if not manifest.complete:
        fault = manifest.unread[0]
        message = f"the scan is incomplete: {fault.shard}: {fault.reason}. See the audit's `shards`."
        warnings.warn(message, IncompleteWarning, stacklevel=2)
    return dataclasses.replace(with_gate(result, gates), _temporary_folder=temporary_folder)


def _folder_of_baseline(baseline: "str | os.PathLike[str] | Audit") -> Path:
    from integrity.audit.folder import unreplaced_folder

    return unreplaced_folder(baseline, "baseline")


def _benchmark_sources(benchmark: Any) -> list[Any]:
    if benchmark is None:
        raise InputError("There is no benchmark to scan for. Give one, or a suite.")
    if isinstance(benchmark, os.PathLike):  # As a string, it could be taken for a name.
        return [benchmark]
    if are_names(benchmark):
        return list(benchmark)
    paths, records = paths_or_records(benchmark, strictly=True)
    for path in paths:
        refuse_suite_as_benchmark(path)
    return paths or [records]


def _refuse_beside_suite(benchmark: Any, more_benchmarks: Sequence[Any], fields: Fields, wanted: Wanted) -> None:
    """Refuse the arguments that describe one benchmark, since it would be a guess which of the suite's is meant."""
    if benchmark is not None:
        raise InputError(
            "A suite names its own benchmarks. Give a corpus as `corpus`, and others as `more_benchmarks`."
        )
    for key, value in (fields.described() | dataclasses.asdict(wanted)).items():
        if value and not more_benchmarks:
            raise InputError(f"--{key} cannot be given with a suite. Write the key `{key}` in the benchmark's table.")


def _note_overlap_with_suite(path: object, suite: Suite, corpus: Any, fail_above: str | float | None) -> None:
    """Say which of the two counts, where an argument and the suite disagree and the summary would not show it."""
    if corpus is not None and suite.corpora:
        logger.info(f"Scanning what was given in place of the corpora of {path}.")
    with_own_limit = [entry.name for entry in suite.benchmarks if entry.gate]
    if fail_above is not None and with_own_limit:
        logger.warning(f"--fail-above does not apply to {', '.join(with_own_limit)}: see the limit of each in {path}.")
