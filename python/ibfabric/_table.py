"""Results that are both sequences of objects and Arrow tables."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Generic, SupportsIndex, TypeVar, overload

from . import _native, _show

if TYPE_CHECKING:
    import pandas

    from ._fabric import Fabric

_Row = TypeVar("_Row", covariant=True)

_BATCH = 256
_MAX_ROWS = 10
_MAX_COLUMNS = 12


# It does not derive from Sequence, as polars would then read it an object at a time.
class Table(Generic[_Row]):
    """Rows of one kind: index, slice or iterate for objects.

    It has the Arrow PyCapsule interface, so `polars.DataFrame(table)`, `pyarrow.table(table)` and
    DuckDB take it without a Python object for each row. What is not known is null.
    """

    def __init__(self, rows: _native.Rows, fabric: Fabric, what: str) -> None:
        self._rows = rows
        self._fabric = fabric
        self._what = what
        self._range = range(len(rows))

    def __len__(self) -> int:
        return len(self._range)

    @overload
    def __getitem__(self, index: SupportsIndex) -> _Row: ...
    @overload
    def __getitem__(self, index: slice) -> Table[_Row]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> _Row | Table[_Row]:
        if isinstance(index, slice):
            part = Table[_Row](self._rows, self._fabric, self._what)
            part._range = self._range[index]
            return part
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there are {len(self)} rows, so none has the index {index}")
        row: _Row = self._rows.objects((self._range[index], 1, 1), self._fabric)[0]
        return row

    def __iter__(self) -> Iterator[_Row]:
        for start in range(0, len(self), _BATCH):
            yield from self._rows.objects(self[start : start + _BATCH]._chosen, self._fabric)

    def __contains__(self, row: object) -> bool:
        return any(it == row for it in self)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.stream(self._chosen)

    def to_pandas(self) -> pandas.DataFrame:
        """The rows in Arrow-backed columns, in which integers may be missing. It needs pyarrow."""
        import pandas
        import pyarrow

        frame: pandas.DataFrame = pyarrow.table(self).to_pandas(types_mapper=pandas.ArrowDtype)
        return frame

    @property
    def _chosen(self) -> tuple[int, int, int]:
        return self._range.start, self._range.step if len(self) > 1 else 1, len(self)

    def _heading(self) -> str:
        return f"{self._what}: {len(self):,}"

    def _preview(self) -> tuple[list[list[str]], str]:
        """The first rows of the columns that say most, under their names, and what is left out."""
        head = self[:_MAX_ROWS]
        columns = self._rows.cells(head._chosen)
        telling = [(name, *values) for name, values in columns if any(values)]
        shown = [column for column in telling if not column[0].endswith("_guid")][:_MAX_COLUMNS]
        note = f"{len(head)} of {len(self):,} rows, {len(shown)} of {len(columns)} columns"
        is_whole = (len(head), len(shown)) == (len(self), len(columns))
        return [list(map(_show.cell, row)) for row in zip(*shown)], "" if is_whole else note

    def __repr__(self) -> str:
        if not self:
            return self._heading()
        rows, note = self._preview()
        return f"{self._heading()}\n{_show.text_table(rows)}" + (note and f"\n({note})")

    def _repr_html_(self) -> str:
        if not self:
            return _show.html(self._heading())
        rows, note = self._preview()
        return _show.html(self._heading(), _show.html_table(rows), note=note)
