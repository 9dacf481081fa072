"""Turns files and URLs into batches of text, and writes them back. It is internal, and knows nothing of benchmarks.

A corpus passes through these modules in order:

1. `discover` lists its shards, and `shards` divides each into pieces.
2. `identify` undoes a shard's `compression` and `encoding`, and `sniff` tells its format.
3. A module of `formats` yields its documents in batches, and `record_text` says what the text of a record is.
4. `reader` drives steps 2 and 3 for one piece, and keeps the read `account`.

`labels` reads the id, URL and source of a record. `token_ids` finds and decodes text that is stored as ids.
`remote` fetches shards from servers, `memory` reads Python objects, and `rewrite` writes cleaned copies.
"""
