"""What changed between two states of a fabric."""

from __future__ import annotations

from dataclasses import dataclass

from . import _words
from ._model import Node, Port
from ._recipe import Derived
from ._record import Page, Record
from ._table import Table

__all__ = ["Change", "Diff"]


@dataclass(frozen=True, repr=False)
class Change(Record):
    """One cause of differences, with the nodes and ports of each fabric that it is about."""

    code: _words.ChangeCode
    message: str
    old_nodes: tuple[Node, ...]
    old_ports: tuple[Port, ...]
    new_nodes: tuple[Node, ...]
    new_ports: tuple[Port, ...]


@dataclass(frozen=True, repr=False, eq=False)
class Diff(Page, Derived):
    """What has changed. It is true if anything has."""

    changes: Table[Change]
    unseen: Table[Change]
    """What one fabric has and the other could not see, with the code `unseen`."""
    complete: bool
    """Whether neither fabric has a gap, and no counters went unread in only the new one."""

    def __bool__(self) -> bool:
        return bool(self.changes)

    def _headline(self) -> str:
        return "with no changes" if self.complete else "with no changes in what could be seen"
