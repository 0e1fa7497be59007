"""Counters and their rates. A counter has its name in the specification: `SymbolErrorCounter`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from . import _native
from ._arguments import Thresholds, limits
from ._errors import IncompleteWarning, warn
from ._model import Port
from ._record import Record
from ._table import Table

if TYPE_CHECKING:
    from ._fabric import Fabric


@dataclass(frozen=True)
class Reading:
    """One port's counters at one time."""

    port: Port
    time: datetime | None
    counters: Mapping[str, int | None] = field(hash=False)
    """Each counter's value, or `None` if it is unsupported or was not read."""
    saturated: tuple[str, ...]
    """The counters that are stuck at their maximum."""
    unsupported: tuple[str, ...]
    unread: str | None
    """Why the port gave nothing, or not all that was asked for."""


@dataclass(frozen=True)
class PortRates:
    """What changed on one port between two sweeps. A rate is `None` unless it is exact."""

    port: Port
    errors_per_minute: float | None
    xmit_bytes_per_second: float | None
    rcv_bytes_per_second: float | None
    xmit_utilization: float | None
    """The share of the link's capacity that sending took, where 1 is all of it."""
    rcv_utilization: float | None
    xmit_packets_per_second: float | None
    rcv_packets_per_second: float | None
    xmit_wait_per_second: float | None
    time: datetime | None
    seconds: float | None
    growth: Mapping[str, int | None] = field(hash=False)
    """How much each counter grew, or `None` if nobody can know."""
    saturated: tuple[str, ...]
    """The counters that were at their maximum all along."""
    unsupported: tuple[str, ...]
    cleared: tuple[str, ...]
    """The counters that someone cleared. Their growth is what they have counted since."""
    at_least: tuple[str, ...]
    """The counters that may have grown by more than is shown."""
    unread: str | None


@dataclass(frozen=True)
class Excess:
    """An error counter that has reached its threshold."""

    port: Port
    counter: str
    value: int
    threshold: int
    saturated: bool


@dataclass(frozen=True, repr=False)
class SkippedPort(Record):
    """A port whose counters were not read, or not cleared."""

    port: Port
    cause: str


class Sweep(Table[Reading]):
    """The counters of many ports, read in one pass. As a table, it has a column for each."""

    def __init__(self, native: _native.Sweep, fabric: Fabric) -> None:
        super().__init__(native.readings(fabric._native), fabric, "Readings")
        self._native = native

    @property
    def time(self) -> datetime:
        """When it began. Each reading has its own time."""
        return self._native.time()

    @property
    def complete(self) -> bool:
        """Whether every port that it covered gave all that was asked for."""
        return self._native.complete()

    @property
    def unread(self) -> Table[SkippedPort]:
        """The ports that did not."""
        return Table(self._native.unread(self._fabric._native), self._fabric, "Ports not read")

    def errors(self, thresholds: Thresholds = None) -> Table[Excess]:
        """The error counters that have reached their thresholds, as in `ibcheckerrors`.

        `thresholds` is a threshold file, or changes to the defaults, in which `None` suppresses
        a counter: `{"SymbolErrorCounter": 1, "VL15Dropped": None}`.
        """
        rows, unread = self._native.errors(self._fabric._native, limits(thresholds))
        warn_of("judge", Table(unread, self._fabric, "Ports not read"))
        return Table(rows, self._fabric, "Counters beyond their thresholds")

    def rates(self, earlier: Sweep) -> Rates:
        """What changed since another sweep, which may be of another discovery."""
        return Rates(earlier, self)


def warn_of(verb: str, skipped: Table[SkippedPort]) -> None:
    if skipped:
        warn(IncompleteWarning, f"cannot {verb} the counters of some ports", skipped)


class Rates(Table[PortRates]):
    """What changed between two sweeps: new link errors first, then other trouble, then traffic."""

    def __init__(self, earlier: Sweep, later: Sweep) -> None:
        rows = later._native.rates(later._fabric._native, earlier._native)
        super().__init__(rows, later._fabric, "Rates, worst first")
        self._sweeps = (earlier, later) if earlier.time <= later.time else (later, earlier)

    @property
    def sweeps(self) -> tuple[Sweep, Sweep]:
        """The two sweeps, the earlier first."""
        return self._sweeps
