"""Nodes, ports, cables and gaps. `None` is a value that is not known."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from . import _words
from ._record import Record

__all__ = ["Gap", "Link", "Node", "Port"]

_Self = TypeVar("_Self")


class _GraphRecord(Record):
    """A node, a port or a cable. Its pickle holds only the piece of the fabric around it.

    Once it is unpickled, its `_fabric` may be a `PartialFabric`.
    """

    def _anchor(self) -> Node:
        """The node whose piece it is in."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        state.pop("ports", None)  # A node's cache.
        state["_fabric"] = self._fabric._stand_in(self._anchor())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    # It never changes, so a copy need not go through a pickle's state.
    def __copy__(self: _Self) -> _Self:
        return self

    def __deepcopy__(self: _Self, memo: object) -> _Self:
        return self


@dataclass(frozen=True, repr=False)
class Node(_GraphRecord):
    """A switch, a channel adapter (CA) or a router. A host has a node for each adapter."""

    name: str
    """Its name in the node-name map, or else its description. It may hold any character."""
    kind: _words.NodeKind
    guid: str
    lid: int | None
    num_ports: int
    host_name: str | None
    """The machine that holds it: `node07` for `node07 mlx5_0`."""
    description: str | None
    system_guid: str | None
    vendor_id: int | None
    device_id: int | None
    _index: int = field(compare=False)
    _duplicate: int
    """How many nodes before it have its GUID."""
    guid_known: bool = field(default=True, compare=False)
    """False if its file has no GUID for it. Then `guid` is its first port's, or just a number."""

    @cached_property
    def ports(self) -> Mapping[int, Port]:
        """Its ports by their numbers, from 1, cabled or not."""
        return {port.number: port for port in self._fabric._ports_of(self)}

    @property
    def neighbors(self) -> tuple[Node, ...]:
        """The nodes that it is cabled to, each once."""
        return self._fabric._neighbors_of(self)

    def _anchor(self) -> Node:
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_twin" in state:  # Its name in the pickles of release 0.1.0.
            state["_duplicate"] = state.pop("_twin")
        super().__setstate__(state)


@dataclass(frozen=True, repr=False)
class Port(_GraphRecord):
    """A port of a node. A switch's ports share one GUID and one LID."""

    node: Node
    number: int
    guid: str | None
    lid: int | None
    lmc: int | None
    state: _words.PortState | None
    """The logical state, such as `Active`. A topology file does not record it."""
    phys_state: _words.PhysState | None
    """The physical state, such as `LinkUp`. A topology file does not record it."""
    width: _words.Width | None
    speed: _words.Speed | None
    gbps: float | None
    """The data that its link can carry each way, in Gb/s."""
    mtu: int | None

    @property
    def peer(self) -> Port | None:
        """The port at the other end of its cable."""
        return self._fabric._peer_of(self)

    @property
    def link(self) -> Link | None:
        """Its cable, if both ends were found."""
        return self._fabric._link_of(self)

    def _anchor(self) -> Node:
        return self.node

    def _shown(self) -> list[str]:
        return [*super()._shown(), "peer"]


@dataclass(frozen=True, repr=False)
class Link(_GraphRecord):
    """A cable. If only one end is on a switch, that is `a`."""

    a: Port
    b: Port
    width: _words.Width | None
    speed: _words.Speed | None
    gbps: float | None
    best_width: _words.Width | None
    """The widest that both ends say they support."""
    best_speed: _words.Speed | None
    """The fastest that both ends say they support."""

    def _anchor(self) -> Node:
        return self.a.node


@dataclass(frozen=True, repr=False)
class Gap(Record):
    """Something that discovery could not read."""

    message: str
    last_good: Port | None
    """The last port on the route that answered."""
    route: str
    """The directed route, such as `0,1,21`."""
    attribute: _words.GapAttribute
    cause: _words.Cause
