"""This host's adapters."""

from __future__ import annotations

from dataclasses import dataclass

from . import _native
from ._errors import IncompleteWarning, warn
from ._record import Record


@dataclass(frozen=True, repr=False)
class LocalPort(Record):
    """A port of this host."""

    device: str
    number: int
    link_layer: str
    """`InfiniBand`, or `Ethernet` for RoCE."""
    state: str
    phys_state: str
    rate_gbps: int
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
    kind: str
    model: str
    firmware: str
    hardware: str
    guid: str
    system_guid: str
    ports: tuple[LocalPort, ...]


def local_devices() -> tuple[LocalDevice, ...]:
    """This host's adapters, as `ibstat` shows them. It needs no root, and sends nothing."""
    devices, unreadable = _native.local_devices()
    if unreadable:
        warn(IncompleteWarning, "some devices could not be read", unreadable)
    return devices
