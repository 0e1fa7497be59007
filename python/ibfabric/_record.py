"""What the objects that the native module makes have in common."""

from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from . import _show

if TYPE_CHECKING:
    from ._fabric import Fabric


class Record:
    """A frozen dataclass whose `str` is the command's wording of it."""

    _fabric: Fabric
    _text: str

    def _adopt(self, fabric: Fabric, text: str) -> None:
        vars(self).update(_fabric=fabric, _text=text)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"

    def _repr_html_(self: Any) -> str:
        names = [field.name for field in fields(self) if not field.name.startswith("_")]
        values = (getattr(self, name) for name in names)
        lists = (list(map(str, it)) if isinstance(it, tuple) else it for it in values)
        table = _show.html_table([names, list(map(_show.cell, lists))])
        return _show.html(f"{type(self).__name__} {self}", table)
