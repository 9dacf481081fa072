"""The audit's columns are what Arrow itself would make of the same values."""

import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from integrity.audit.arrow_columns import column_of
from integrity.audit.tables import SCHEMAS
from tests.samples import LEAK, lines, put

TYPES = sorted({field.type for schema in SCHEMAS.values() for field in schema}, key=str)


def values_of(column_type):
    if pa.types.is_list(column_type):
        present = st.lists(values_of(column_type.value_type), max_size=3)
    elif pa.types.is_struct(column_type):
        present = st.fixed_dictionaries({field.name: values_of(field.type) for field in column_type})
    else:
        simple = {
            "int64": st.integers(-(2**63), 2**63 - 1),
            "double": st.floats(allow_nan=False),
            "bool": st.booleans(),
        }
        present = simple.get(str(column_type), st.text(max_size=5))
    return st.none() | present


@pytest.mark.parametrize("column_type", TYPES, ids=str)
@settings(max_examples=25)
@given(data=st.data())
def test_a_column_is_the_one_that_arrow_makes(column_type, data):
    values = data.draw(st.lists(values_of(column_type), max_size=20))
    column = column_of(values, column_type)
    column.validate(full=True)
    assert column.equals(pa.array(values, column_type))


@pytest.mark.parametrize("name", ["corpus.jsonl", "corpus.parquet"])
def test_a_scan_does_not_import_pandas(bench, tmp_path, name):
    corpus = put(tmp_path / name, lines([LEAK]))
    if name.endswith(".parquet"):
        pq.write_table(pa.table({"text": [LEAK], "url": ["https://site.example/"], "token_count": [40]}), corpus)
    arguments = ["scan", str(bench), str(corpus), "-o", str(tmp_path / "audit")]
    code = f"import sys; from integrity.cli.main import run; print(run({arguments}), 'pandas' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.split()[-2:] == ["0", "False"]
