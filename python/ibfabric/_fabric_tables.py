"""The tables that a fabric has. `fabric_tables.rs` says which rows are in each.

A new table is a property here, with the dataclass of its rows, whose name goes in `__all__`.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, cast

from . import _words
from ._model import Gap, Link, Node, Port
from ._recipe import with_recipe
from ._table import Table

if TYPE_CHECKING:
    from ._fabric import Fabric

__all__ = ["ForwardingEntry"]


@dataclass(frozen=True)
class ForwardingEntry:
    """Where a switch sends one LID. With adaptive routing it may use other ports too."""

    node: Node
    lid: int
    port: int | None
    """`None` if there is no route, or the entry was not read. Port 0 is the switch itself."""
    unread: _words.Cause | None


class FabricTables:
    """The part of `Fabric` that is tables."""

    @cached_property
    def nodes(self) -> Table[Node]:
        """Switches, CAs and routers, each by description."""
        return self._table("nodes")

    @cached_property
    def switches(self) -> Table[Node]:
        """The switches."""
        return self._table("switches")

    @cached_property
    def cas(self) -> Table[Node]:
        """The channel adapters."""
        return self._table("cas")

    @cached_property
    def ports(self) -> Table[Port]:
        """All ports that can take a cable."""
        return self._table("ports")

    @cached_property
    def links(self) -> Table[Link]:
        """All cables, each once."""
        return self._table("links")

    @cached_property
    def gaps(self) -> Table[Gap]:
        """What discovery could not read."""
        return self._table("gaps")

    @cached_property
    def forwarding(self) -> Table[ForwardingEntry]:
        """Each LID of each switch's forwarding table. It is empty unless routes were read."""
        return self._table("forwarding")

    def _table(self, name: str) -> Table[Any]:
        fabric = cast("Fabric", self)
        table: Table[Any] = Table(fabric._native.rows(name), fabric)
        return with_recipe(table, partial(getattr, fabric, name))
