"""A scanner's single queries."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from . import _native, mad
from ._arguments import within
from ._progress import Watcher

_Attribute = TypeVar("_Attribute", bound=mad.Attribute)


class Client:
    """Lends the port to one call at a time, and asks single questions through it."""

    def __init__(self, native: _native.Scanner, watcher: Watcher) -> None:
        self._native = native
        self._watcher = watcher
        self._turn = threading.RLock()

    @contextmanager
    def _call(self) -> Iterator[_native.Scanner]:
        with self._turn, self._watcher:
            yield self._native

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
