"""Nodes, ports, cables and gaps. `None` is a value that is not known."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ._record import Record


@dataclass(frozen=True, repr=False)
class Node(Record):
    """A switch, a channel adapter (CA) or a router. A host has a node for each adapter."""

    name: str
    """Its name in the node-name map, or else its description. It may hold any character."""
    kind: str
    """`switch`, `ca` or `router`."""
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
    _twin: int

    @cached_property
    def ports(self) -> Mapping[int, Port]:
        """Its ports by their numbers, from 1, cabled or not."""
        ports = self._fabric._native.ports_of(self._index, self._fabric)
        return {port.number: port for port in ports}

    @property
    def neighbors(self) -> tuple[Node, ...]:
        """The nodes that it is cabled to, each once."""
        return self._fabric._native.neighbors(self._index, self._fabric)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "ports"}


@dataclass(frozen=True, repr=False)
class Port(Record):
    """A port of a node. A switch's ports share one GUID and one LID."""

    node: Node
    number: int
    guid: str | None
    lid: int | None
    lmc: int | None
    state: str | None
    """The logical state, such as `Active`. A topology file does not record it."""
    phys_state: str | None
    """The physical state, such as `LinkUp`. A topology file does not record it."""
    width: str | None
    speed: str | None
    gbps: float | None
    """The data that its link can carry each way, in Gb/s."""
    mtu: int | None

    @property
    def peer(self) -> Port | None:
        """The port at the other end of its cable."""
        return self._fabric._native.peer((self.node._index, self.number), self._fabric)

    @property
    def link(self) -> Link | None:
        """Its cable, if both ends were found."""
        return self._fabric._native.link((self.node._index, self.number), self._fabric)

    def _shown(self) -> list[str]:
        return [*super()._shown(), "peer"]


@dataclass(frozen=True, repr=False)
class Link(Record):
    """A cable. If only one end is on a switch, that is `a`."""

    a: Port
    b: Port
    width: str | None
    speed: str | None
    gbps: float | None
    best_width: str | None
    """The widest that both ends say they support."""
    best_speed: str | None
    """The fastest that both ends say they support."""


@dataclass(frozen=True, repr=False)
class Gap(Record):
    """Something that discovery could not read."""

    message: str
    last_good: Port | None
    """The last port on the way that answered."""
    route: str
    """The directed route, such as `0,1,21`."""
    attribute: str
    cause: str
