"""What `check`, `why`, `trace`, `ping` and `managers` find. `str` gives the command's text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _native, _show, _words
from ._arguments import StrPath
from ._model import Port
from ._recipe import Derived
from ._record import Page, Record
from ._table import Table

if TYPE_CHECKING:
    from ._fabric import Fabric

__all__ = [
    "Climb",
    "Diagnosis",
    "Finding",
    "Hop",
    "Manager",
    "Pings",
    "Report",
    "Stage",
    "Step",
    "Trace",
]


@dataclass(frozen=True, repr=False, eq=False)
class _Verdict(Page):
    has_faults: bool
    """Whether something is known to be wrong."""
    complete: bool
    """Whether all that was asked of the fabric was answered."""

    @property
    def fabric(self) -> Fabric:
        """The fabric as it was judged, with the counters that were read."""
        return self._fabric

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True, repr=False)
class Finding(Record):
    """One cause, with its evidence and what to do about it."""

    severity: _words.Severity
    code: _words.FindingCode
    summary: str
    action: str | None
    hosts: tuple[str, ...]
    ports: tuple[Port, ...]
    """With both ends of a cable. Port 0 stands for its switch."""
    evidence: tuple[str, ...]
    key: str = ""
    """An ID that stays the same for one fault, across checks, reboots and new LIDs."""
    known: bool = False
    """Whether it is a known fault, which does not count."""
    note: str | None = None
    """What the file of known faults says of it."""

    def _headline(self) -> str:
        return f"{'known' if self.known else self.severity} {self.code}: {self.summary}"

    def _repr_html_(self) -> str:
        return _show.html("", _show.preformatted(_show.shortened(str(self))))


@dataclass(frozen=True)
class Stage:
    """One part of a check."""

    code: _words.StageCode
    name: str
    status: _words.StageStatus
    reason: str | None
    errors: int
    warnings: int


@dataclass(frozen=True, repr=False, eq=False)
class Report(_Verdict, Derived):
    """All that a check found, and what it could not look at."""

    findings: Table[Finding]
    """The most severe first."""
    stages: Table[Stage]
    _native: _native.Report

    @property
    def drain(self) -> str | None:
        """In a check of some hosts, those whose own adapter or cable has a fault, for Slurm."""
        return self._native.drain()

    def save_known(self, path: StrPath) -> None:
        """Add each error and warning to a file of known faults, as bad as it is now."""
        self._native.save_known(path)

    def to_html(self) -> _show.Html:
        """The web page that `ibfabric report` writes. A notebook shows it inline."""
        return _show.Html(self._native.to_html())

    def save_html(self, path: StrPath) -> None:
        """Write that page to a file, which appears whole or not at all."""
        self._native.save_html(path)


@dataclass(frozen=True)
class Step:
    """What was seen at one layer."""

    layer: _words.Layer
    outcome: _words.Outcome
    summary: str
    evidence: tuple[str, ...]
    action: str | None


@dataclass(frozen=True, repr=False)
class Climb(Page):
    """The layers of one port, from its cable up to the first that is broken."""

    name: str
    port: Port | None
    """`None` if it is missing from the fabric."""
    peer: Port | None
    """The other end of the route."""
    steps: tuple[Step, ...]
    broken: Step | None
    best_gbps: float | None
    """If no layer is broken, the most that `ib_write_bw` can reach on the route."""


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis(_Verdict):
    """What is wrong with a host, or what has been ruled out."""

    climbs: tuple[Climb, ...]
    """One for each of its ports."""


@dataclass(frozen=True)
class Hop:
    """One cable of a route."""

    exit: Port
    """The port by which packets leave."""
    entry: Port
    """The port at which they arrive."""
    exit_errors: Mapping[str, int] | None = field(hash=False)
    """The error counters that are not zero, or `None` if they could not be read."""
    entry_errors: Mapping[str, int] | None = field(hash=False)


@dataclass(frozen=True, repr=False, eq=False)
class Trace(_Verdict):
    """The static route from one port to another. Adaptive routing may take another."""

    source: Port
    destination: Port
    lid: int
    hops: tuple[Hop, ...]
    """The cables in order, up to the break if there is one."""
    broken: str | None
    """Why the hops end before the destination, in a sentence."""
    cause: _words.Break | None
    """The same as a fixed word."""


@dataclass(frozen=True, repr=False)
class Pings(Page):
    """How a series of pings went. Round trips are in seconds."""

    lid: int
    host: str | None
    sent: int
    received: int
    min: float | None
    mean: float | None
    max: float | None


@dataclass(frozen=True, repr=False)
class Manager(Record):
    """A port on which a subnet manager runs."""

    port: Port
    state: _words.SmState | None
    priority: int | None
    activity: int | None
    unread: _words.Cause | None
    """Why it did not answer."""
