"""Counters and their rates. A counter has its name in the specification: `SymbolErrorCounter`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _native, _words
from ._arguments import Limits, Thresholds, limits
from ._errors import IncompleteWarning, warn
from ._model import Port
from ._recipe import with_recipe
from ._record import Record
from ._table import Table

if TYPE_CHECKING:
    from ._fabric import Fabric

__all__ = ["Excess", "PortRates", "Rates", "Reading", "SkippedPort", "Sweep", "series"]


@dataclass(frozen=True)
class Reading:
    """One port's counters at one time."""

    port: Port
    time: datetime | None
    counters: Mapping[str, int | None] = field(hash=False)
    """Each counter's value, or `None` if it is unsupported or was not read."""
    saturated: tuple[_words.Counter, ...]
    """The counters that are stuck at their maximum."""
    unsupported: tuple[_words.Counter, ...]
    unread: _words.NoReading | None
    """Why the port gave nothing, or not all that was asked for."""
    impossible: tuple[_words.Counter, ...] = ()
    """The counters whose 64-bit form holds nonsense. `counters` has their other form, if any."""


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
    saturated: tuple[_words.Counter, ...]
    """The counters that were at their maximum all along."""
    unsupported: tuple[_words.Counter, ...]
    cleared: tuple[_words.Counter, ...]
    """The counters that someone cleared. Their growth is what they have counted since."""
    at_least: tuple[_words.Counter, ...]
    """The counters that may have grown by more than is shown."""
    unread: _words.NoReading | None
    impossible: tuple[_words.Counter, ...] = ()
    """The counters whose 64-bit form held nonsense in either sweep."""


@dataclass(frozen=True)
class Excess:
    """An error counter that has reached its threshold."""

    port: Port
    counter: _words.Counter
    value: int
    threshold: int
    saturated: bool


@dataclass(frozen=True, repr=False)
class SkippedPort(Record):
    """A port whose counters were not read, or not cleared."""

    port: Port
    cause: _words.NoReading


class Sweep(Table[Reading]):
    """The counters of many ports, read in one pass. As a table, it has a column for each."""

    def __init__(self, native: _native.Sweep, fabric: Fabric) -> None:
        super().__init__(native.readings(fabric._native), fabric)
        self._native = native
        self._fabric = fabric

    @property
    def time(self) -> datetime:
        """When it began, or 1970 if its file has no date. Each reading has its own time."""
        return self._native.time()

    @property
    def complete(self) -> bool:
        """Whether every port that it covered gave all that was asked for."""
        return self._native.complete()

    @property
    def unread(self) -> Table[SkippedPort]:
        """The ports that did not."""
        return skipped_ports(self._fabric, self._native.unread(self._fabric._native))

    def errors(self, thresholds: Thresholds = None) -> Table[Excess]:
        """The error counters that have reached their thresholds, as in `ibcheckerrors`.

        `thresholds` is a threshold file, or changes to the defaults, in which `None` suppresses
        a counter: `{"SymbolErrorCounter": 1, "VL15Dropped": None}`.
        """
        errors, unjudged = self._judge(limits(thresholds))
        warn_of("judge", unjudged)
        return errors

    def _judge(self, limits: Limits) -> tuple[Table[Excess], Table[SkippedPort]]:
        rows, unjudged = self._native.errors(self._fabric._native, limits)
        errors = Table[Excess](rows, self._fabric)
        with_recipe(errors, partial(_unpickle_errors, self, limits))
        return errors, skipped_ports(self._fabric, unjudged)

    def rates(self, earlier: Sweep) -> Rates:
        """What changed since another sweep, which may be of another discovery."""
        return Rates(earlier, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_sweep, (self._native.json().encode(), self._fabric)


def _unpickle_sweep(snapshot: bytes, fabric: Fabric) -> Sweep:
    return Sweep(_native.Sweep.from_bytes(snapshot), fabric)


def _unpickle_errors(sweep: Sweep, limits: Limits) -> Table[Excess]:
    errors, _unjudged = sweep._judge(limits)  # Whoever made it has had the warning.
    return errors


def skipped_ports(
    fabric: Fabric, ports: list[_native._Skipped], *, clearing: bool = False
) -> Table[SkippedPort]:
    table = Table[SkippedPort](_native.skipped_ports(fabric._native, ports, clearing), fabric)
    return with_recipe(table, partial(skipped_ports, fabric, ports, clearing=clearing))


def warn_of(verb: str, skipped: Table[SkippedPort]) -> None:
    if skipped:
        warn(IncompleteWarning, f"cannot {verb} the counters of some ports", skipped)


class Rates(Table[PortRates]):
    """What changed between two sweeps: new link errors first, then other trouble, then traffic."""

    def __init__(self, earlier: Sweep, later: Sweep) -> None:
        rows = later._native.rates(later._fabric._native, earlier._native)
        super().__init__(rows, later._fabric)
        with_recipe(self, partial(later.rates, earlier))
        self._sweeps = (earlier, later) if earlier.time <= later.time else (later, earlier)

    @property
    def sweeps(self) -> tuple[Sweep, Sweep]:
        """The two sweeps, the earlier first."""
        return self._sweeps


def series(sweeps: Iterable[Sweep]) -> Table[Reading]:
    """The readings of several sweeps as one long table, the oldest sweep first.

    It has a sweep's columns, and `sweep_time`. The sweeps may be of different discoveries.
    """
    ordered = list(sweeps)
    for sweep in ordered:
        if not isinstance(sweep, Sweep):
            raise TypeError(f"a series is of whole sweeps, and got a {type(sweep).__name__}")
    ordered.sort(key=lambda sweep: sweep.time)
    rows = _native.series([(sweep._native, sweep._fabric) for sweep in ordered])
    return with_recipe(Table[Reading](rows, None), partial(series, ordered))
