"""`integrity scan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from integrity.cli import console, options

if TYPE_CHECKING:
    from integrity.audit.folder import Audit


def scan(
    context_of_command: typer.Context,
    benchmark: Annotated[
        str | None,
        typer.Argument(
            metavar="BENCHMARK", help="A file or folder of items, or a name such as gsm8k. Not with --suite."
        ),
    ] = None,
    corpus: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="CORPUS",
            help="Files, folders, globs, URLs, saved indexes or infini-gram:INDEX; - for standard input.",
        ),
    ] = None,
    suite: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A TOML file of benchmarks, each with its own fields, split and limit."),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The audit folder. A scan resumes from it.")
    ] = Path("audit"),
    more_benchmarks: Annotated[
        list[str] | None,
        typer.Option("--benchmark", "-b", metavar="BENCHMARK", help="Another benchmark for the same pass. Repeatable."),
    ] = None,
    split: options.Split = None,
    subset: options.Subset = None,
    fail_above: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="Exit with 1 if more of a benchmark is contaminated, such as 1%."),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="AUDIT", help="An earlier audit. Only leaks that are new since count for --fail-above."),
    ] = None,
    accept_new: Annotated[
        bool, typer.Option("--accept-new", help="Let the new leaks pass, so that this scan can be the next baseline.")
    ] = False,
    canary: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A canary string to look for. Repeatable.")
    ] = None,
    rules: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LIST", help="Also measure published overlap rules: all, or such as gpt3,llama2,ngram:10."
        ),
    ] = None,
    reworded: Annotated[
        bool,
        typer.Option("--reworded", help="Also look for rewordings and translations. A model is downloaded once."),
    ] = False,
    embedding_model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Another model for --reworded: its name on the Hub, or a folder."),
    ] = None,
    similarity: Annotated[
        float | None,
        typer.Option(metavar="SCORE", help="Use the simpler search by shared words, with this threshold."),
    ] = None,
    model: options.Models = None,
    registry: options.RegistryFiles = None,
    question: options.Question = None,
    answer: options.Answer = None,
    choices: options.Choices = None,
    context: options.Context = None,
    id_field: options.Id = None,
    text_field: options.TextField = None,
    keep_fields: Annotated[
        list[str] | None,
        typer.Option(
            "--keep-field",
            metavar="FIELD",
            help="Keep this field of each matched document. source=FIELD groups the documents by it. Repeatable.",
        ),
    ] = None,
    tokenizer: Annotated[
        str | None,
        typer.Option(metavar="NAME|FOLDER", help="Decode the corpus's token ids with this: on the Hub, or a folder."),
    ] = None,
    read_back: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="Where the text behind an index is now, or `none` to do without. Repeatable."
        ),
    ] = None,
    send_items: Annotated[
        bool,
        typer.Option("--send-items", help="Allow sending phrases of the items to a hosted index, which logs them."),
    ] = False,
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Your own server for a hosted index.", show_default="the public one"),
    ] = None,
    rate: Annotated[
        float | None, typer.Option(metavar="N", help="The most requests a second to a hosted index.", show_default="2")
    ] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    part: options.Part = None,
    merge: options.Merge = False,
    as_json: options.Json = False,
) -> None:
    """Find a benchmark's items in training corpora."""
    from integrity.workflows.arguments import as_paths
    from integrity.workflows.scan import scan as run_scan
    from integrity.workflows.scan.suite import refuse_suite_as_benchmark
    from integrity.workflows.shares import ShareResult

    corpora = corpus or []
    if suite is None and not corpora:
        refuse_suite_as_benchmark(benchmark or "")
        context_of_command.fail(f"Missing argument '{'BENCHMARK' if benchmark is None else 'CORPUS'}'.")
    if suite is not None and benchmark is not None:  # A suite names the benchmarks, so every argument is a corpus.
        corpora = [benchmark, *corpora]
        benchmark = None
    result = run_scan(
        benchmark,
        as_paths(corpora) or None,
        output,
        suite=suite,
        more_benchmarks=more_benchmarks or (),
        split=split,
        subset=subset,
        fail_above=fail_above,
        baseline=baseline,
        accept_new=accept_new,
        canary=canary or (),
        rules=rules or (),
        reworded=reworded,
        embedding_model=embedding_model,
        similarity=similarity,
        model=model or (),
        registry=registry or (),
        question=question,
        answer=answer,
        choices=choices or (),
        context=context,
        id=id_field,
        text_field=text_field or (),
        keep_fields=keep_fields or (),
        tokenizer=tokenizer,
        read_back=read_back or (),
        send_items=send_items,
        endpoint=endpoint,
        rate=rate,
        workers=workers,
        ray=ray,
        part=part,
        merge=merge,
    )
    if isinstance(result, ShareResult):
        console.finish_share(result, as_json=as_json)
    show_audit(result, as_json=as_json)
    _finish(result, merged=merge)


def show_audit(audit: "Audit", *, as_json: bool) -> None:
    """Print a scan's result: its summary, or its audit.json together with the name of the folder."""
    if as_json:
        import msgspec

        from integrity.audit.folder import manifest_of

        console.show_json({"audit": str(audit.path), **msgspec.structs.asdict(manifest_of(audit))})
    else:
        from integrity.cli.views.scan import summary

        console.show(summary(audit))


def _finish(audit: "Audit", *, merged: bool) -> NoReturn:
    """Say why the scan did not pass, if it did not, and exit. An incomplete scan outranks a failed gate."""
    from integrity.audit.folder import manifest_of

    for failure in audit.gate_failures:
        console.tell(f"Gate failed: {failure}")
    manifest = manifest_of(audit)
    if audit.gate_failures and manifest.baseline and manifest.baseline.was_replaced:
        console.tell("The baseline stays until the new leaks are removed, cleared, or accepted with --accept-new.")
    if not audit.complete:
        unread = [f"{fault.shard}: {fault.reason}" for fault in manifest.unread]
        console.finish(unread, merged=merged, indexed=bool(manifest.indexes))
    raise typer.Exit(0 if audit.passed else console.GATE_FAILED)
