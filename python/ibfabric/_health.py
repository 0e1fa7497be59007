"""Whether this host's own ports are fit for a job."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from . import _native, _words
from ._arguments import StrPath, listed, seconds, within
from ._fabric import Fabric
from ._local import LocalPort
from ._record import Page
from ._scanner import Source

__all__ = ["Health", "HealthFinding", "HealthPort", "health"]


@dataclass(frozen=True)
class HealthPort:
    """A port of this host, whether or not it was judged."""

    port: LocalPort
    """What sysfs does not offer is zero. P_Keys are read only for an interface without carrier."""
    role: _words.PortRole
    """`fabric` if it was judged, and otherwise why not."""
    counters: dict[str, int]
    """Its error counters and its driver's `hw_counters`, by their names in sysfs."""
    rises: dict[str, int]
    """How much each has risen, of those that could be compared with an earlier reading."""


@dataclass(frozen=True, repr=False)
class HealthFinding(Page):
    """One cause, with its evidence and what to do about it."""

    code: _words.HealthCode
    severity: _words.Severity
    summary: str
    ports: tuple[LocalPort, ...]
    evidence: tuple[str, ...]
    action: str | None


@dataclass(frozen=True, repr=False)
class Health(Page):
    """The verdict on this host's ports. Its text is that of `ibfabric health`."""

    headline: str
    """The verdict in one line, which is fit to be a drain reason."""
    has_faults: bool
    complete: bool
    """Whether each device that matters could be read."""
    findings: tuple[HealthFinding, ...]
    ports: tuple[HealthPort, ...]
    not_checked: dict[str, str]
    """By a fixed word such as `pcie`, a sentence on what could not be judged."""
    metrics: str
    """The same in Prometheus's text format."""


def health(
    ports: int | None = None,
    rate: float | None = None,
    *,
    roce: bool | None = None,
    interval: float | None = None,
    state: StrPath | None = None,
    exclude: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    sysfs: StrPath = "/sys",
    sim: StrPath | Fabric | None = None,
) -> Health:
    """Judge this host's ports by what sysfs says of them. It needs no root, and sends nothing.

    Args:
        ports: Expect this many of the fabric's to be Active. Further ports are then no fault.
        rate: Expect them to run at this many Gb/s or more.
        roce: Whether the fabric is RoCE, and not InfiniBand. By default, that is inferred.
        interval: Judge the errors and flaps of this many seconds.
        state: Judge those since the run that wrote this file, and write it anew.
        exclude: Devices that are not to be read.
        ignore: The codes of findings to leave out.
        sysfs: Where sysfs is mounted.
        sim: Use the simulator instead, on `"demo"`, on a saved file or on a fabric.
    """
    settings = {
        "ports": within("ports", ports, 1, 0xFFFF),
        "rate": rate,
        "roce": roce,
        "interval": None if interval is None else seconds("interval", interval),
        "state": state,
        "exclude": listed(exclude),
        "ignore": listed(ignore),
        "sysfs": sysfs,
    }
    return _native.health(Source.of(sim), settings)
