"""Finds the files that were added to a corpus after its scan. A cleaned copy lacks them."""

import glob
import itertools
from collections.abc import Sequence
from pathlib import Path

from corpora_adapters.shards import Shard
from integrity.audit.folder import Audit, manifest_of
from integrity.workflows.clean.layout import root_of
from integrity.workflows.corpus import list_corpus


def unscanned_files(audit: Audit, scanned: Sequence[Shard]) -> list[str]:
    """List the audit's local folders and patterns again, and name the files that it does not know."""
    manifest = manifest_of(audit)
    if manifest.indexes:  # The corpus is then what was indexed, wherever its files are.
        return []
    roots = {shard.corpus: root_of(shard) for shard in scanned if not shard.is_remote}
    arguments = [
        (corpus, _absolute_argument(manifest.corpora[corpus].name, root))
        for corpus, root in roots.items()
        if not manifest.corpora[corpus].is_file
    ]
    known = {shard.location for shard in scanned}
    # A file that the scan left out, such as the benchmark's own, has a name in the audit but no location.
    left_out = [Path(row["shard"]) for row in audit.shards.to_pylist() if not row["location"]]
    return [
        shard.name
        for shard in list_corpus(arguments, audit.path).shards
        if shard.location not in known and not any(name.match(glob.escape(shard.relative)) for name in left_out)
    ]


def _absolute_argument(name: str, root: str) -> str:
    """Spell a corpus's argument so that it holds in any working folder. `root` is where its wildcards begin."""
    if Path(root).name == Path(name).name:  # It is a folder, whatever characters its name has.
        return root
    pattern = list(itertools.dropwhile(lambda part: not glob.has_magic(part), Path(name).parts))
    return str(Path(glob.escape(root), *pattern)) if pattern else root
