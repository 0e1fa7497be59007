"""What the objects that the native module makes have in common."""

from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from . import _show

if TYPE_CHECKING:
    from ._fabric import Fabric


class Record:
    """A frozen dataclass whose `str` is the command's wording of it."""

    if TYPE_CHECKING:  # polars evaluates the annotations of a dataclass.
        _fabric: Fabric
        _text: str

    def _adopt(self, fabric: Fabric, text: str) -> None:
        vars(self).update(_fabric=fabric, _text=text)

    def __getstate__(self) -> dict[str, Any]:
        # Its fields are all that it needs. Those that need the fabric say so themselves.
        return {name: value for name, value in vars(self).items() if name != "_fabric"}

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._headline()}>"

    def _headline(self) -> str:
        return self._text

    def _shown(self: Any) -> list[str]:
        return [field.name for field in fields(self) if not field.name.startswith("_")]

    def _repr_html_(self) -> str:
        names = self._shown()
        table = _show.html_table([names, [_show.cell(getattr(self, name)) for name in names]])
        return _show.html(f"{type(self).__name__} {self._headline()}", table)


class Page(Record):
    """A record that shows itself as the lines that the command prints."""

    def __repr__(self) -> str:
        return _show.shortened(self._text) or super().__repr__()

    def _repr_html_(self) -> str:
        return _show.html("", _show.preformatted(repr(self)))
