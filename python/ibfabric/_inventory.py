"""The physical layer. Beside each fact is a field that says why it is `None`, if it is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from . import _words
from ._model import Node, Port
from ._recipe import Derived
from ._record import Page
from ._table import Table

if TYPE_CHECKING:
    from ._fabric import Fabric

__all__ = ["Cable", "Device", "Inventory", "LinkEnd", "Module"]


@dataclass(frozen=True)
class Device:
    """A switch, an adapter or a router, and what it runs."""

    node: Node
    model: str | None
    psid: str | None
    firmware: str | None
    """Such as `20.39.1002`."""
    uptime_seconds: int | None
    firmware_unavailable: _words.Unavailable | None
    celsius: float | None
    celsius_unavailable: _words.Unavailable | None


@dataclass(frozen=True)
class Module:
    """A transceiver, or one end of a cable. Each `_low` and `_high` is its own alarm limit."""

    vendor: str | None
    part_number: str | None
    serial_number: str | None
    cable_type: str | None
    form_factor: str | None
    length_metres: float | None
    celsius: float | None
    celsius_low: float | None
    celsius_high: float | None
    rx_dbm: tuple[float, ...]
    """The optical power that each lane receives. No light is -40."""
    rx_low: float | None
    rx_high: float | None
    tx_dbm: tuple[float, ...]
    tx_low: float | None
    tx_high: float | None


@dataclass(frozen=True)
class Cable:
    """A cable, with the module at each end."""

    port: Port
    peer: Port | None
    """`None` if the port has no link."""
    module: Module | None
    module_unavailable: _words.Unavailable | None
    peer_module: Module | None
    peer_module_unavailable: _words.Unavailable | None


@dataclass(frozen=True)
class LinkEnd:
    """One end of a link, with the errors in what it receives."""

    port: Port
    peer: Port | None
    fec: str | None
    fec_unavailable: _words.Unavailable | None
    raw_ber: float | None
    """Before forward error correction (FEC). Some errors are normal here."""
    effective_ber: float | None
    """After FEC."""
    symbol_ber: float | None
    """After FEC and the link's own retransmission."""
    effective_errors: int | None
    symbol_errors: int | None
    seconds: float | None
    """The time that the errors cover."""
    bit_errors_unavailable: _words.Unavailable | None
    last_down: str | None
    """Why the link last went down, if it has."""
    remote_last_down: str | None
    """The reason that the other end gave."""
    last_down_unavailable: _words.Unavailable | None


@dataclass(frozen=True, repr=False, eq=False)
class Inventory(Page, Derived):
    """A fabric's devices, cables and links. Its text is that of `ibfabric inventory`."""

    devices: Table[Device]
    cables: Table[Cable]
    """Each once."""
    links: Table[LinkEnd]
    """Both ends of each, and the ports that have lost their link."""
    remarks: tuple[str, ...]
    """A sentence for each kind of thing that is unsupported or could not be read."""
    complete: bool
    """Whether all that the devices support was read, and no gap may hide more of them."""

    @property
    def fabric(self) -> Fabric:
        """The fabric, with all that was read of its physical layer."""
        return self._fabric


class Listing(NamedTuple):
    """What to list."""

    node: str | None
    hosts: str | None
    serial: str | None
    devices: bool
    cables: bool
    links: bool
