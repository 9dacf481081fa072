"""Turns Arrow record batches into documents. Parquet files, Arrow files and tables in memory all come this way."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from corpora_adapters import binary, encoding, record_text
from corpora_adapters.account import NoText
from corpora_adapters.batch import Batch, Positions, from_texts, has_words
from corpora_adapters.labels import Labeller
from corpora_adapters.limits import LINE_BATCH_BYTES
from corpora_adapters.source import Reading
from corpora_adapters.token_ids import recognise

ARROW_ERRORS = (pa.ArrowException, OSError, UnicodeDecodeError)  # What pyarrow raises on a damaged file.
BATCH_BYTES = LINE_BATCH_BYTES
_MAX_DIGEST_BYTES = 64  # A binary value no longer than a SHA-512 is taken for an id, and not for unread content.
_MAX_KEY_BYTES = 20  # A column of fixed width that is no wider than a SHA-1 holds keys, such as UUIDs.
_ONLY_NUMBERS = f"^{recognise.SPELT_LIST.pattern}$"  # It fails at a text's first letter.
# `pa.scalar` would import pandas wherever that is installed, which takes each worker 0.3 s.
_LINE_FEED = pa.Array.from_buffers(
    pa.large_binary(), 1, [None, pa.py_buffer(np.array([0, 1], np.int64)), pa.py_buffer(b"\n")]
)[0]


def names_with_text(schema: pa.Schema, reading: Reading) -> list[str]:
    """Return the columns that can hold a record's text, as such or as token ids. No others need to be read."""
    asked_for = [name for name in schema.names if any(f"{path}.".startswith(f"{name}.") for path in reading.fields)]
    if asked_for:
        return asked_for
    return [
        field.name
        for field in schema
        if _is_part_of_text(field)
        or _has_integer_lists(field.type, field.name)
        or recognise.is_single_id_key(field.name)
    ]


def names_to_read(schema: pa.Schema, reading: Reading) -> list[str]:
    """Return the columns that can hold a record's text, and those that can hold its labels if any are wanted."""
    with_text = names_with_text(schema, reading)
    if not (with_text and reading.labeller):
        return with_text
    return [name for name in schema.names if name in with_text or reading.labeller.may_use(name)]


def read(
    record_batches: Iterable[pa.RecordBatch],
    reading: Reading,
    member: str = "",
    first_row: int = 0,
    all_names: Sequence[str] = (),
) -> Iterator[Batch]:
    """Yield each row as a document. Rows count as documents only once one of them has text.

    `all_names` has the table's columns, if the batches have only some of them.
    """
    account = reading.account
    uncounted = 0
    has_text = False
    opaque_columns: set[str] = set()
    for record_batch, whole_rows in _in_slices(record_batches, reading):
        rows = np.arange(first_row, first_row + record_batch.num_rows)
        first_row += len(rows)
        if any(map(recognise.is_single_id_key, record_batch.schema.names)):
            reading.record_texts(member).check_layout(first_record(record_batch), int(rows[0]))
        if any(map(_may_hold_ids, record_batch.columns, record_batch.schema.names)):
            batch = _batch_with_ids(_records(record_batch, opaque_columns), rows, reading, member)
        else:
            batch = _batch_of_text(record_batch, rows, reading, member, opaque_columns)
        if not len(batch.rows):
            continue
        has_text = has_text or any(has_words(batch.text(number)) for number in range(len(batch.rows)))
        uncounted += len(batch.rows)
        if has_text:
            account.documents += uncounted
            uncounted = 0
        if reading.labeller:
            record = functools.partial(_labelled_record, whole_rows, batch.rows - rows[0], all_names, reading.labeller)
            batch = dataclasses.replace(batch, record=record)
        yield batch
    for name in sorted(opaque_columns):
        account.add_fault(
            member,
            None,
            f"column {name!r} holds binary data of an unknown type or encoding; "
            "name the text with --text-field, or convert it to UTF-8",
        )
    if not has_text:
        account.explain_no_text(NoText.SIDE_CAR)


def first_record(record_batch: pa.RecordBatch) -> dict[str, Any]:
    """Return the first row as the record that a scan sees."""
    return _records(record_batch.slice(0, 1), set())[0]


def _labelled_record(
    whole_rows: pa.RecordBatch, positions: Positions, all_names: Sequence[str], labeller: Labeller, number: int
) -> dict[str, Any]:
    """Return a document's row with the name of every column, and with the values of those that may hold labels."""
    names = whole_rows.schema.names
    record = dict.fromkeys([*all_names, *names])
    for column, name in enumerate(names):
        if labeller.may_use(name):
            # Text that is not UTF-8, or a date that Python cannot hold, is no label.
            with contextlib.suppress(pa.ArrowException, ValueError, OverflowError):
                cell = whole_rows.column(column)[int(positions[number])]
                record[name] = dict(cell.as_py() or ()) if types.is_map(cell.type) else cell.as_py()
    return record


def _batch_of_text(
    record_batch: pa.RecordBatch, rows: Positions, reading: Reading, member: str, opaque_columns: set[str]
) -> Batch:
    """Make a batch of rows that hold no token ids."""
    if not reading.fields:
        record_batch = record_batch.select(
            [position for position, field in enumerate(record_batch.schema) if _is_part_of_text(field)]
        )
    if _is_flat(record_batch, reading.fields):
        return _batch_in_place(record_batch, rows, reading.fields, member)
    texts = [reading.text_of(record) for record in _records(record_batch, opaque_columns)]
    return from_texts(texts, rows.tolist(), member)


def _batch_with_ids(records: list[dict[str, Any]], rows: Positions, reading: Reading, member: str) -> Batch:
    """Make a batch of records that may hold token ids, without those that have only ids that cannot be read."""
    texts = {}
    for row, record in zip(rows.tolist(), records, strict=True):
        reading.check_fields(record)
        text = reading.record_texts(member).text_of(record, row)
        if text is not None:
            texts[row] = text
    return from_texts(list(texts.values()), list(texts), member)


def _may_hold_ids(array: pa.Array, name: str) -> bool:
    """Whether any value, at any depth, is worth a look for token ids. No value becomes a Python object for this."""
    array = _unwrapped(array)
    data_type = array.type
    if recognise.is_ids_key(name) and _may_be_ids_in_another_form(array, name):
        return True
    if _is_string(data_type):
        return bool(pc.any(_matches(array, _ONLY_NUMBERS)).as_py())
    if types.is_struct(data_type):
        return any(map(_may_hold_ids, array.flatten(), (field.name for field in data_type)))
    if types.is_map(data_type):
        return _may_hold_ids(array.items, "")
    if types.is_union(data_type) or not data_type.num_fields:
        return _has_integer_lists(data_type, name)
    if not _is_number(_value_type(data_type.value_type)):
        return _may_hold_ids(array.flatten(), name)
    if not _has_integer_lists(data_type, name):
        return False
    longest = pc.max(pc.list_value_length(array)).as_py() or 0
    largest = pc.max(_unwrapped(array.flatten())).as_py() or 0
    return recognise.is_ids_key(name) or (longest >= recognise.MIN_IDS and largest >= ord("a"))


def _may_be_ids_in_another_form(array: pa.Array, name: str) -> bool:
    """Whether values that are named as ids may be such, though they are not lists of numbers. Words are not."""
    data_type = array.type
    if name != recognise.AMBIGUOUS_KEY:
        return bool(array.null_count < len(array)) and not _is_number(data_type)
    if _is_string(data_type):
        are_digits = _matches(array, f"^{recognise.SPELT_ID.pattern}$").fill_null(False).to_numpy(zero_copy_only=False)
        digit_runs = np.diff(np.flatnonzero(np.concatenate([[True], ~are_digits, [True]]))) - 1
        is_packed = pc.any(_matches(array, f"^{recognise.PACKED_IDS.pattern}$")).as_py()
        return bool(is_packed or digit_runs.max() >= recognise.MIN_IDS)
    if types.is_struct(data_type):
        return any(
            field.name.isdecimal() or (field.name in recognise.ID_MEMBERS and _may_be_id_members(_unwrapped(child)))
            for field, child in zip(data_type, array.flatten(), strict=True)
        )
    return False


def _may_be_id_members(array: pa.Array) -> bool:
    """Whether one member of the objects under `tokens` may be their ids, and not their words or positions."""
    if types.is_integer(array.type):
        return recognise.are_ids(array.drop_null().to_numpy().tolist())
    return _may_be_ids_in_another_form(array, recognise.AMBIGUOUS_KEY)


def _matches(strings: pa.Array, pattern: str) -> pa.Array:
    if types.is_string_view(strings.type):
        strings = strings.cast(pa.large_binary())
    return pc.match_substring_regex(strings, pattern)


def _in_slices(
    record_batches: Iterable[pa.RecordBatch], reading: Reading
) -> Iterator[tuple[pa.RecordBatch, pa.RecordBatch]]:
    """Yield a few rows at a time: their columns with text, and all of their columns."""
    schema = None
    text_columns: list[int] = []
    for whole_rows in record_batches:
        if schema is None or whole_rows.schema != schema:
            schema = whole_rows.schema
            with_text = names_with_text(schema, reading)
            text_columns = [column for column, name in enumerate(schema.names) if name in with_text]
        record_batch = whole_rows.select(text_columns)
        rows_per_slice = max(1, record_batch.num_rows * BATCH_BYTES // max(record_batch.nbytes, 1))
        for start in range(0, record_batch.num_rows, rows_per_slice):
            yield record_batch.slice(start, rows_per_slice), whole_rows.slice(start, rows_per_slice)


def _is_flat(record_batch: pa.RecordBatch, fields: tuple[str, ...]) -> bool:
    """Whether the columns are plain strings and numbers, and no row needs a look for the fields asked for."""
    value_types = [_value_type(column.type) for column in record_batch.columns]
    if not value_types or not all(_is_string(value_type) or _is_number(value_type) for value_type in value_types):
        return False
    if not fields:
        return True
    has_nulls = any(_unwrapped(column).null_count for column in record_batch.columns)
    return set(record_batch.schema.names) == set(fields) and not has_nulls


def _batch_in_place(record_batch: pa.RecordBatch, rows: Positions, fields: tuple[str, ...], member: str) -> Batch:
    """Make a batch that is searched in Arrow's buffers. Only a row that may hold an item becomes Python strings."""
    plain_columns = [_unwrapped(column) for column in record_batch.columns]
    byte_columns = [_as_bytes(column) for column in plain_columns]
    if len(byte_columns) == 1:
        joined = byte_columns[0]
    else:
        joined = pc.binary_join_element_wise(*byte_columns, _LINE_FEED, null_handling="replace")
    _, offsets, data = joined.buffers()
    bounds = np.frombuffer(offsets, np.int64)[joined.offset : joined.offset + len(joined) + 1].copy()

    names = record_batch.schema.names
    cells = [
        plain if _is_number(plain.type) else as_bytes
        for plain, as_bytes in zip(plain_columns, byte_columns, strict=True)
    ]

    def text(number: int) -> str:
        values = (column[number].as_py() for column in cells)
        decoded = [[encoding.decode(value) if isinstance(value, bytes) else value] for value in values]
        return record_text.text_of(_zip_records(names, decoded, 1)[0], fields)

    return Batch(
        data=memoryview(data or b"").cast("B"), starts=bounds[:-1], ends=bounds[1:], rows=rows, text=text, member=member
    )


def _as_bytes(column: pa.Array) -> pa.Array:
    if _is_number(column.type):
        column = column.cast(pa.string())
    return column.cast(pa.large_binary())


def _records(record_batch: pa.RecordBatch, opaque_columns: set[str]) -> list[dict[str, Any]]:
    """Return the rows as records, and add the columns that hold unknown binary data to `opaque_columns`."""
    names = record_batch.schema.names
    values = [
        _python_values(column, name, opaque_columns) for name, column in zip(names, record_batch.columns, strict=True)
    ]
    return _zip_records(names, values, record_batch.num_rows)


def _zip_records(names: list[str], values_by_column: list[list[Any]], count: int) -> list[dict[str, Any]]:
    """Turn columns into `count` records. Arrow lets a name repeat, so a repeated one gets underscores."""
    keys: list[str] = []
    for position, name in enumerate(names):
        keys.append(name + "_" * position if name in keys else name)
    return [{key: values[row] for key, values in zip(keys, values_by_column, strict=True)} for row in range(count)]


def _python_values(array: pa.Array, name: str, opaque_columns: set[str]) -> list[Any]:
    """Do as `to_pylist` does, but never fail: invalid UTF-8 is decoded, and dates and the like become None."""
    array = _unwrapped(array)
    data_type = array.type
    if _is_string(data_type):
        raw_values = array.cast(pa.large_binary()).to_pylist()
        return [None if value is None else encoding.decode(value) for value in raw_values]
    if _is_binary(data_type):
        values = list(array.to_pylist())
        if types.is_fixed_size_binary(data_type):  # Zeros fill the room that a value leaves.
            values = [value and value.rstrip(b"\0") for value in values]
        if _may_hide_text([value for value in values if value]):
            opaque_columns.add(name)
        return values
    if types.is_struct(data_type):
        children = [_python_values(child, name, opaque_columns) for child in array.flatten()]
        return _zip_records([field.name for field in data_type], children, len(array))
    if types.is_map(data_type):
        pairs = array.cast(pa.list_(pa.struct([data_type.key_field, data_type.item_field])))
        return _python_values(pairs, name, opaque_columns)
    if types.is_integer(data_type) and not array.null_count:
        return list(array.to_numpy().tolist())  # This is many times faster.
    if types.is_union(data_type) or _is_number(data_type):
        return list(array.to_pylist())
    is_list = data_type.num_fields > 0
    if is_list and (_holds_text(data_type) or record_text.is_answer_key(name) or _has_integer_lists(data_type, name)):
        elements = iter(_python_values(array.flatten(), name, opaque_columns))
        return [list(islice(elements, length or 0)) for length in pc.list_value_length(array).to_pylist()]
    return [None] * len(array)


def _may_hide_text(values: list[bytes]) -> bool:
    """Whether any binary value is neither text that can be decoded, nor an id, nor a picture or the like."""
    # One short value cannot be told from a digest, but several together can.
    short_values = b"\n".join(value for value in values if len(value) <= _MAX_DIGEST_BYTES)
    are_text = len(short_values) > _MAX_DIGEST_BYTES and not binary.is_binary(short_values)
    if are_text and encoding.is_undecodable(short_values):
        return True
    return any(
        binary.is_binary(value[: binary.SAMPLE_BYTES]) or encoding.is_undecodable(value)
        for value in values
        if len(value) > _MAX_DIGEST_BYTES and not binary.is_media(value)
    )


def _unwrapped(array: pa.Array) -> pa.Array:
    """Return an array's plain values, without an extension type or a run-end or dictionary encoding."""
    if isinstance(array, pa.ExtensionArray):
        return _unwrapped(array.storage)
    if types.is_run_end_encoded(array.type):
        return _unwrapped(pc.run_end_decode(array))
    return array.dictionary_decode() if types.is_dictionary(array.type) else array


def _value_type(data_type: pa.DataType) -> pa.DataType:
    """Return the type that `_unwrapped` gives an array of this type."""
    if isinstance(data_type, pa.BaseExtensionType):
        return _value_type(data_type.storage_type)
    if types.is_run_end_encoded(data_type):
        return _value_type(data_type.value_type)
    return data_type.value_type if types.is_dictionary(data_type) else data_type


def _is_string(data_type: pa.DataType) -> bool:
    return bool(types.is_string(data_type) or types.is_large_string(data_type) or types.is_string_view(data_type))


def _is_binary(data_type: pa.DataType) -> bool:
    if types.is_fixed_size_binary(data_type):
        return bool(data_type.byte_width > _MAX_KEY_BYTES)
    return bool(types.is_binary(data_type) or types.is_large_binary(data_type) or types.is_binary_view(data_type))


def _is_number(data_type: pa.DataType) -> bool:
    is_float = types.is_float32(data_type) or types.is_float64(data_type)
    return bool(is_float or types.is_integer(data_type) or types.is_boolean(data_type))


def _is_part_of_text(field: pa.Field) -> bool:
    return _holds_text(field.type) or record_text.is_answer_key(field.name)


def _has_integer_lists(data_type: pa.DataType, name: str) -> bool:
    """Whether a list that may be of token ids stands anywhere in a type. Any nested type counts if its name says so."""
    data_type = _value_type(data_type)
    children = [data_type.field(number) for number in range(data_type.num_fields)]
    if children and recognise.is_ids_key(name):
        return True
    if types.is_struct(data_type) or types.is_union(data_type):
        return any(_has_integer_lists(child.type, child.name) for child in children)
    if not children:
        return False
    element_type = _value_type(children[0].type)
    if types.is_integer(element_type):
        return not recognise.is_other_numbers_key(name)
    return _has_integer_lists(element_type, name)


def _holds_text(data_type: pa.DataType) -> bool:
    """Whether strings or bytes stand anywhere in a type, at any depth."""
    if isinstance(data_type, pa.BaseExtensionType):
        return _holds_text(data_type.storage_type)
    if types.is_dictionary(data_type):
        return _holds_text(data_type.value_type)
    if _is_string(data_type) or _is_binary(data_type):
        return True
    return any(_holds_text(data_type.field(number).type) for number in range(data_type.num_fields))
