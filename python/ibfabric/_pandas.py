"""Tables for pandas, in which a counter is exact and its differences cannot wrap round."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import pandas

_MAX_INT64 = 2**63 - 1
_MAX_EXACT_FLOAT = 2**53
_DIGITS_OF_UINT64 = 20


def arrow_frame(table: object) -> pandas.DataFrame:
    """A table in Arrow-backed columns, none of which is unsigned."""
    import pyarrow
    import pyarrow.compute

    arrow = pyarrow.table(table)
    columns = {}
    for name, column in zip(arrow.column_names, arrow.columns):
        if column.type != pyarrow.uint64():
            columns[name] = column
        elif (pyarrow.compute.max(column).as_py() or 0) <= _MAX_INT64:
            columns[name] = column.cast(pyarrow.int64())
        else:
            columns[name] = column.cast(pyarrow.decimal128(_DIGITS_OF_UINT64))
    frame: pandas.DataFrame = pyarrow.table(columns).to_pandas(types_mapper=pandas.ArrowDtype)
    return frame


def flat_rows(columns: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """A dictionary for each row, from which pandas works out the columns' types itself."""
    exact = [_kept_exact(values) for values in columns.values()]
    for row in zip(*exact):
        yield dict(zip(columns, row))


def _kept_exact(values: list[Any]) -> list[Any]:
    # A column of nothing but `None` would be one of objects, which has no `diff`.
    if all(value is None for value in values):
        return [math.nan] * len(values)
    # pandas makes floats of integers if one is missing, and unsigned ones if one is very large.
    limit = _MAX_EXACT_FLOAT if None in values else _MAX_INT64
    if not any(isinstance(value, int) and value > limit for value in values):
        return values
    return [pandas.NA if value is None else Decimal(value) for value in values]
