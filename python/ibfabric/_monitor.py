"""What `Scanner.watch` gives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from . import _native, _words
from ._arguments import StrPath
from ._counters import Rates, Sweep
from ._fabric import Fabric
from ._queries import Client
from ._record import Record

__all__ = ["Event", "Monitor", "Update"]


@dataclass(frozen=True, repr=False)
class Event(Record):
    """Something that happened to the fabric. `str` gives the line that the command prints."""

    time: datetime
    kind: _words.EventKind
    phase: _words.Phase
    """Whether a lasting fault starts or ends with it."""
    severity: _words.Severity
    place: str
    summary: str
    hosts: tuple[str, ...]
    key: str
    """The key that `check` gives it. An end has the kind and the key of its start."""
    lasted: float | None
    """With an end, the seconds for which the fault was seen to last."""

    def _headline(self) -> str:
        return f"{self.kind} {self.phase}: {self.summary}"


class Update:
    """What one sweep of a monitor has found."""

    def __init__(self, native: _native.Update) -> None:
        self._native = native

    def __repr__(self) -> str:
        return f"<Update at {self.time:%Y-%m-%d %H:%M:%S}, events: {len(self.events)}>"

    @property
    def time(self) -> datetime:
        """When it ended."""
        return self._native.time()

    @property
    def duration(self) -> float:
        """How many seconds it took, with any exploring."""
        return self._native.duration()

    @property
    def skipped(self) -> int:
        """How many sweeps were left out before it, as their time had passed."""
        return self._native.skipped()

    @property
    def complete(self) -> bool:
        """Whether the fabric was seen without a gap, and all counters were read."""
        return self._native.complete()

    @cached_property
    def events(self) -> tuple[Event, ...]:
        """What has happened since the last update."""
        return self._native.events()

    @cached_property
    def fabric(self) -> Fabric | None:
        """The fabric as it now is, unless the local port has lost its link or its device."""
        native = self._native.fabric()
        return None if native is None else Fabric(native)

    @cached_property
    def physical(self) -> Fabric | None:
        """The fabric as it was when its physical layer was last read: see `Fabric.inventory`."""
        native = self._native.physical()
        return None if native is None else Fabric(native)

    @cached_property
    def sweep(self) -> Sweep | None:
        """The counters, if there is a fabric."""
        return None if self.fabric is None else Sweep(self._native.sweeps()[-1], self.fabric)

    @cached_property
    def rates(self) -> Rates | None:
        """The rates of each port since it was last read. The first update has none."""
        earlier = self._native.sweeps()[:-1]
        if self.fabric is None or self.sweep is None or not earlier:
            return None
        return self.sweep.rates(Sweep(earlier[0], self.fabric))

    def metrics(self) -> str:
        """All of it in Prometheus's text format."""
        return self._native.metrics()

    def save_metrics(self, path: StrPath) -> None:
        """Write that to a file, which appears whole or not at all."""
        self._native.save_metrics(path)


class Monitor(Iterator[Update]):
    """Waits for each sweep, and gives its update. It can go on after Ctrl-C."""

    def __init__(self, scanner: Client, native: _native.Monitor, count: int | None) -> None:
        self._scanner = scanner
        self._native = native
        self._left = count

    def __next__(self) -> Update:
        with self._scanner._call() as scanner:
            if self._left == 0:
                raise StopIteration
            update = Update(scanner.update(self._native))
            if self._left is not None:
                self._left -= 1
        return update

    def events(self) -> Iterator[Event]:
        """Only the events, each as soon as it is known."""
        for update in self:
            yield from update.events
