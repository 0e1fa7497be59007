"""How a fabric is built. Tiers, pods, groups and rails are numbered from 1."""

from __future__ import annotations

from dataclasses import dataclass

from ._model import Node, Port
from ._recipe import Derived
from ._record import Page
from ._table import Table

__all__ = ["Adapter", "Host", "Shape", "Switch", "Tier"]


@dataclass(frozen=True)
class Tier:
    """The switches at one height of a tree, with the sums of their figures."""

    number: int
    name: str
    """`leaf`, `spine`, or `core` for any tier above those."""
    switches: int
    adapters: int
    downlinks: int
    uplinks: int
    down_gbps: float | None
    up_gbps: float | None
    oversubscription: float | None


@dataclass(frozen=True)
class Switch:
    """A switch and its place. An XDR switch's planes are one, but a director's chips are not."""

    node: Node
    tier: int | None
    """1 for a leaf. `None` in a fabric that is no tree."""
    pod: int | None
    group: int | None
    rail: int | None
    adapters: int
    """Its cables to hosts and routers."""
    downlinks: int
    """Its cables to lower tiers."""
    uplinks: int
    down_gbps: float | None
    """What its cables to hosts and lower tiers carry."""
    up_gbps: float | None
    oversubscription: float | None
    """The bandwidth down for each unit up."""
    planes: int
    chassis: str | None
    """The system GUID that it shares with other switches."""


@dataclass(frozen=True)
class Host:
    """A machine, or an adapter that has no host name."""

    name: str | None
    tier: int | None
    """That of the switch that most of its cables lead to, as are `pod` and `group`."""
    pod: int | None
    group: int | None
    rails: tuple[int | None, ...]
    """The rail that each of its ports is cabled to."""
    ports: tuple[Port, ...]


@dataclass(frozen=True)
class Adapter:
    """One cabled port of a host, with all its planes."""

    host: str | None
    port: Port
    rail: int | None
    planes: int
    gbps: float | None
    """What its planes carry together."""


@dataclass(frozen=True, repr=False, eq=False)
class Shape(Page, Derived):
    """What the cables and the names show of how a fabric is built."""

    is_tree: bool
    """A ring, a torus and a dragonfly are not, and have no tiers or pods."""
    pods: int
    groups: int
    """How many sets of leaves share their hosts."""
    rails: int
    """0 if it is not cabled in rails."""
    planes: int
    tiers: Table[Tier]
    switches: Table[Switch]
    hosts: Table[Host]
    adapters: Table[Adapter]
