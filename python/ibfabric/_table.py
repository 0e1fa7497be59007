"""Results that are both sequences of objects and Arrow tables."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import partial
from types import FrameType
from typing import TYPE_CHECKING, Any, Generic, SupportsIndex, TypeVar, overload

from . import _native, _show
from ._caller import caller_in
from ._recipe import Derived, with_recipe

if TYPE_CHECKING:
    import pandas

    from ._fabric import Fabric

__all__ = ["Table"]

_Row = TypeVar("_Row", covariant=True)

_BATCH = 256
_MAX_ROWS = 10
_MAX_COLUMNS = 12


# It does not derive from Sequence, as polars would then read it an object at a time.
class Table(Derived, Generic[_Row]):
    """Rows of one kind: index, slice or iterate for objects.

    It has the Arrow PyCapsule interface, so `polars.DataFrame(table)`, `pyarrow.table(table)` and
    DuckDB take it without a Python object for each row. What is not known is null.
    """

    def __init__(self, rows: _native.Rows, fabric: Fabric | None) -> None:
        self._rows = rows
        self._owner = fabric
        self._range = range(len(rows))

    def __len__(self) -> int:
        return len(self._range)

    @overload
    def __getitem__(self, index: SupportsIndex) -> _Row: ...
    @overload
    def __getitem__(self, index: slice) -> Table[_Row]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> _Row | Table[_Row]:
        if isinstance(index, slice):
            part = Table[_Row](self._rows, self._owner)
            part._range = self._range[index]
            return with_recipe(part, partial(operator.getitem, self, index))
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there are {len(self)} rows, so none has the index {index}")
        place = self._range[index]
        row: _Row = self._rows.objects(range(place, place + 1), self._owner)[0]
        return row

    def __iter__(self) -> Iterator[_Row]:
        # pandas' constructor does not look for Arrow data, and would nest an object in a cell.
        if _is_given_to_constructor(self, caller_in("pandas.core.frame")):
            return self._flat_rows()
        return self._objects()

    def _objects(self) -> Iterator[_Row]:
        for start in range(0, len(self), _BATCH):
            yield from self._rows.objects(self._range[start : start + _BATCH], self._owner)

    def _flat_rows(self) -> Iterator[Any]:
        from ._pandas import flat_rows

        return flat_rows(self._rows.cells(self._range))

    def __contains__(self, row: object) -> bool:
        return any(it == row for it in self)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.stream(self._range)

    def to_pandas(self) -> pandas.DataFrame:
        """The rows in Arrow-backed columns, in which integers may be missing. It needs pyarrow.

        Counters are signed, so that `diff` cannot wrap round. A column that holds 2**63 or more
        is of exact decimals instead.
        """
        from ._pandas import arrow_frame

        return arrow_frame(self)

    def _heading(self) -> str:
        return f"{self._rows.heading}: {len(self):,}"

    def _preview(self) -> tuple[list[list[str]], str]:
        """The first rows of the columns that say most, under their names, and what is left out."""
        head = self._range[:_MAX_ROWS]
        columns = self._rows.cells(head)
        worth = [name for name, values in columns.items() if _is_worth_showing(name, values)]
        names = worth[:_MAX_COLUMNS]

        rows = [names]
        for values in zip(*(columns[name] for name in names)):
            rows.append([_show.cell(value) for value in values])
        if len(head) == len(self) and len(names) == len(columns):
            return rows, ""
        return rows, f"{len(head)} of {len(self):,} rows, {len(names)} of {len(columns)} columns"

    def __repr__(self) -> str:
        if not self:
            return self._heading()
        rows, note = self._preview()
        text = f"{self._heading()}\n{_show.text_table(rows)}"
        return f"{text}\n({note})" if note else text

    def _repr_html_(self) -> str:
        if not self:
            return _show.html(self._heading())
        rows, note = self._preview()
        return _show.html(self._heading(), _show.html_table(rows), note=note)


def _is_given_to_constructor(table: object, caller: FrameType | None) -> bool:
    if caller is None or caller.f_code.co_name != "__init__":
        return False
    # Anything else, such as a lazy `chain` of tables, is a program's own and expects objects.
    return caller.f_locals.get("data") is table


def _is_worth_showing(name: str, values: list[Any]) -> bool:
    if name.endswith("_guid") or not any(values):
        return False
    # A list of nodes or ports is too wide.
    return not any(isinstance(it, list) and it and isinstance(it[0], dict) for it in values)
