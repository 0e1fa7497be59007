"""A scanner's single queries."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from . import _fork, _native, mad
from ._arguments import within
from ._errors import PortError
from ._progress import Watcher

_Attribute = TypeVar("_Attribute", bound=mad.Attribute)


class Client:
    """Lends the port to one call at a time, and asks single questions through it."""

    def __init__(self, native: _native.Scanner, watcher: Watcher, simulated: bool) -> None:
        self._native = native
        self._watcher = watcher
        self._simulated = simulated
        self._turn = threading.RLock()
        self._calls_running = 0
        self._is_left_to_parent = False
        _fork.clients.add(self)

    @contextmanager
    def _call(self) -> Iterator[_native.Scanner]:
        if self._is_left_to_parent:
            raise PortError(
                "this scanner belongs to the process that made it, and cannot be used after a "
                "fork. Make a new Scanner in this process"
            )
        with self._turn, self._watcher:
            self._calls_running += 1
            try:
                yield self._native
            finally:
                self._calls_running -= 1

    def _after_fork(self) -> None:
        """Runs in the child."""
        self._turn = threading.RLock()  # Its holder may be a thread that the fork did not copy.
        # On a real port, parent and child would take each other's replies. The child has its own
        # copy of a simulator, which is whole unless a call was changing it.
        if self._calls_running or not self._simulated:
            self._is_left_to_parent = True

    def query(
        self, attribute: type[_Attribute], target: int | str, modifier: int = 0
    ) -> _Attribute:
        """Ask a device for one attribute, as `smpquery` and `perfquery` do.

        `target` is a LID, or a directed route such as `"0,1,21"`. `modifier` is the port or the
        block, for an attribute that has several.
        """
        if not isinstance(attribute, type):
            raise TypeError(f"attribute must be a class of ibfabric.mad, and is {attribute!r}")
        if not isinstance(target, str):
            within("a LID", target, 1, 0xBFFF)
        with self._call() as native:
            answer: _Attribute = native.query(
                attribute.__name__, target, within("modifier", modifier, 0, 2**32 - 1)
            )
        return answer

    def node_records(self, lid: int | None = None) -> tuple[mad.NodeRecord, ...]:
        """Ask the subnet administrator for the port with a LID, or for all."""
        with self._call() as native:
            return native.node_records(within("lid", lid, 1, 0xBFFF))

    def path_records(self, source: int, destination: int) -> tuple[mad.PathRecord, ...]:
        """Ask the subnet administrator for a path between two LIDs."""
        lids = within("source", source, 1, 0xBFFF), within("destination", destination, 1, 0xBFFF)
        with self._call() as native:
            return native.path_records(*lids)

    def multicast_records(self, member: str | None = None) -> tuple[mad.McMemberRecord, ...]:
        """Ask the subnet administrator for the groups of the port with a GID, or for all."""
        with self._call() as native:
            return native.multicast_records(member)
