"""Arrow files and streams, which Hugging Face's `save_to_disk` writes too: one document a row."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa

from corpora_adapters import columns, decoded_size
from corpora_adapters.batch import Batch
from corpora_adapters.errors import UnreadableError
from corpora_adapters.expansion import Allowance
from corpora_adapters.formats import arrow_size
from corpora_adapters.source import Source

SPLITS = False
_FILE_SIGNATURE = b"ARROW1"
_PADDED_SIGNATURE_BYTES = 8
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


def read(source: Source) -> Iterator[Batch]:
    with source.seekable() as file:
        measure(file, source.reading.allowance)
        try:
            yield from columns.read(record_batches(file), source.reading, source.member)
        except columns.ARROW_ERRORS as error:
            raise UnreadableError(f"is cut short or corrupt ({error}); fetch the file again") from None


def measure(file: IO[bytes], allowance: Allowance) -> None:
    """Spend what the file decodes to, and raise `UnreadableError` if that is past a limit."""
    start = _PADDED_SIGNATURE_BYTES if is_file_format(file) else 0
    arrow_size.spend_compressed(file, start, allowance)
    file.seek(start)
    with contextlib.suppress(*columns.ARROW_ERRORS):  # Reading the batches will meet the same damage, and name it.
        stream = pa.ipc.open_stream(file)
        if any(map(decoded_size.shares_values, stream.schema.types)):
            for batch in stream:
                arrow_size.spend_decoded(batch, allowance)


def is_file_format(file: IO[bytes]) -> bool:
    """Whether the data is in Arrow's file format, which is its stream format between a signature and a footer."""
    file.seek(0)
    signature = file.read(len(_FILE_SIGNATURE))
    file.seek(0)
    return signature == _FILE_SIGNATURE


def record_batches(file: IO[bytes]) -> Iterator[pa.RecordBatch]:
    """Yield all the batches that can be read, and then raise `UnreadableError` if that is not all there was."""
    return _batches_of_file(file) if is_file_format(file) else _batches_of_stream(file)


def _batches_of_file(file: IO[bytes]) -> Iterator[pa.RecordBatch]:
    try:
        reader = pa.ipc.open_file(file)
    except pa.ArrowInvalid:  # Without its footer, a file is still a stream.
        file.seek(_PADDED_SIGNATURE_BYTES)
        yield from _validated(pa.ipc.open_stream(file))
        raise UnreadableError("the Arrow file is cut short; fetch it again") from None
    yield from _validated(reader.get_batch(number) for number in range(reader.num_record_batches))


def _batches_of_stream(file: IO[bytes]) -> Iterator[pa.RecordBatch]:
    yield from _validated(pa.ipc.open_stream(file))
    # A stream that is cut between two batches reads without an error, so its end marker is checked.
    file.seek(file.tell() - len(_END_OF_STREAM))
    if file.read(len(_END_OF_STREAM)) != _END_OF_STREAM:
        raise UnreadableError("the Arrow stream is cut short; fetch the file again")
    if file.read(1):
        raise UnreadableError("holds more data after the end of its Arrow stream; split it into its streams")


def _validated(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Check each batch, because Arrow trusts a file's offsets, and wrong ones crash the process.

    One whose rows share values is cut into slices, which can each be decoded.
    """
    for batch in batches:
        batch.validate(full=True)
        yield from decoded_size.slices(batch, columns.BATCH_BYTES)
