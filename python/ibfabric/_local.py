"""This host's adapters."""

from __future__ import annotations

from dataclasses import dataclass

from . import _words
from ._record import Page, Record

__all__ = ["Explanation", "Interface", "LocalDevice", "LocalPort", "Stat"]


@dataclass(frozen=True, repr=False)
class LocalPort(Record):
    """A port of this host."""

    device: str
    number: int
    link_layer: str
    """`InfiniBand`, or `Ethernet` for RoCE."""
    state: _words.PortState
    phys_state: _words.PhysState
    rate_gbps: float
    guid: str
    gid: str
    lid: int
    lmc: int
    sm_lid: int
    """The master subnet manager's LID, or 0 if there has been none."""
    sm_sl: int
    capabilities: int
    pkeys: tuple[int, ...]


@dataclass(frozen=True, repr=False)
class LocalDevice(Record):
    """An adapter of this host, such as `mlx5_0`."""

    name: str
    kind: _words.NodeKind
    model: str
    firmware: str
    hardware: str
    node_guid: str
    system_guid: str
    ports: tuple[LocalPort, ...]


@dataclass(frozen=True)
class Interface:
    """An IPoIB network interface, such as `ib0`."""

    port: LocalPort
    name: str
    pkey: int | None
    carrier: bool | None
    """Whether it has joined its broadcast group. `None` until it has been brought up."""


@dataclass(frozen=True)
class Explanation:
    """What the state of a port or of its interface means."""

    port: LocalPort
    code: _words.ExplanationCode
    meaning: str
    action: str | None


@dataclass(frozen=True, repr=False)
class Stat(Page):
    """This host's adapters. Its text is that of `ibfabric stat --explain`."""

    devices: tuple[LocalDevice, ...]
    ports: tuple[LocalPort, ...]
    interfaces: tuple[Interface, ...]
    explanations: tuple[Explanation, ...]
    unreadable: tuple[str, ...]
    """A sentence on each device that could not be read."""

    def _headline(self) -> str:
        return "with no devices"
