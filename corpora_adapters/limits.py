"""Sizes past which an input is refused and counted as not scanned. docs/corpora.md states them."""

DOCUMENT_BYTES = 512 << 20
ARCHIVE_DEPTH = 4  # archives and codecs inside one another
EXPANSION = 1000  # times a shard's own size ...
FREE_EXPANSION = 2 << 30  # ... on top of this many bytes

TOO_LARGE = f"is larger than the limit of {DOCUMENT_BYTES >> 20} MB for one document; split it"
