"""The owner of a local port."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from . import _native, mad
from ._arguments import StrPath, seconds, within
from ._counters import Rates, SkippedPort, Sweep, warn_of
from ._errors import InvalidError
from ._fabric import Fabric, announced, query
from ._local import LocalPort
from ._progress import Progress, Watcher
from ._table import Table

_Attribute = TypeVar("_Attribute", bound=mad.Attribute)


class Scanner:
    """Holds a local port, and collects facts through it. Only `clear_counters` writes.

    A call releases the GIL and stops at Ctrl-C, after which the scanner can be used again.
    Calls from several threads take turns.

    Args:
        device: Such as `mlx5_0`. By default, the first that can send SMPs.
        port: The port of that device.
        sim: Use the simulator instead, on `"demo"`, on a saved file or on a fabric.
        timeout: How many seconds each attempt waits.
        attempts: How often a request is sent before it fails.
        smp_window: How many SMPs are in flight.
        m_key: The M_Key of a protected fabric.
        sl: The service level of all but SMPs.
        pkey_index: The entry of the local P_Key table for all but SMPs.
        needs_smps: With false, also accept a port that cannot discover, as a virtual function's.
        node_name_map: By default the stock tools' file, if that exists.
        progress: Whether long calls show progress in a notebook or on a terminal, or a function
            to call with what is being counted, how many are done, and the total if it is known.
    """

    def __init__(
        self,
        device: str | None = None,
        port: int | None = None,
        *,
        sim: StrPath | Fabric | None = None,
        timeout: float = 0.5,
        attempts: int = 3,
        smp_window: int = 8,
        m_key: int = 0,
        sl: int = 0,
        pkey_index: int | None = None,
        needs_smps: bool = True,
        node_name_map: StrPath | None = None,
        progress: Progress = True,
    ) -> None:
        if sim is not None and (device, port) != (None, None):
            raise InvalidError("choose a device and port, or the simulator, but not both")
        if not (isinstance(m_key, int) and 0 <= m_key < 2**64):
            raise InvalidError("m_key must be an integer of at most 64 bits")
        settings = {
            "device": device,
            "port": within("port", port, 0, 254) or None,  # To the stock tools, 0 means any.
            "timeout": seconds("timeout", timeout, 3600),
            "attempts": within("attempts", attempts, 1, 255),
            "smp_window": within("smp_window", smp_window, 1, 128),
            "m_key": m_key,
            "sl": within("sl", sl, 0, 15),
            "pkey_index": within("pkey_index", pkey_index, 0, 0xFFFF),
            "needs_smps": needs_smps,
        }
        simulated = sim._native if isinstance(sim, Fabric) else None
        if not (sim is None or sim == "demo" or isinstance(sim, Fabric)):
            simulated = _native.Fabric.load(sim, node_name_map)
        self._turn = threading.RLock()
        self._watcher = Watcher(progress)
        self._native = _native.Scanner(
            settings, sim == "demo", simulated, node_name_map, self._watcher
        )
        self._name = f"{self.local_port}{'' if sim is None else ', simulated'}"

    @contextmanager
    def _call(self) -> Iterator[_native.Scanner]:
        with self._turn, self._watcher:
            yield self._native

    def close(self) -> None:
        """Give the port back. A call that is running in another thread is stopped."""
        self._watcher.is_closing = True
        with self._turn:
            self._native.close()

    def __enter__(self) -> Scanner:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Scanner {self._name}{', closed' if self._watcher.is_closing else ''}>"

    @property
    def local_port(self) -> LocalPort:
        """The port that it holds, as it is now."""
        with self._call() as native:
            return native.local_port()

    def discover(self, *, max_hops: int | None = None, both_ends: bool = False) -> Fabric:
        """Find the nodes and cables. It needs no subnet manager, and warns if it leaves a gap.

        `both_ends` probes each cable from both ends, which is sure to show duplicate GUIDs.
        """
        with self._call() as native:
            return announced(native.discover(within("max_hops", max_hops, 0, 255), both_ends))

    def counters(
        self,
        fabric: Fabric,
        node: str | int | None = None,
        port: int | None = None,
        *,
        details: bool = False,
    ) -> Sweep:
        """Read the counters of all ports that have link, of one node's, or of one port.

        `details` adds the reasons for drops. It warns if a port cannot be read.
        """
        if node is None and port is not None:
            raise InvalidError("a port number needs a node")
        scope = None if node is None else query(node), within("port", port, 0, 254)
        with self._call() as native:
            sweep = Sweep(native.counters(fabric._native, scope, details), fabric)
        warn_of("read", sweep.skipped)
        return sweep

    def rates(
        self,
        fabric: Fabric,
        node: str | int | None = None,
        port: int | None = None,
        *,
        interval: float = 1.0,
        details: bool = False,
    ) -> Rates:
        """Read the counters twice, `interval` seconds apart. The simulator takes no real time."""
        wait = seconds("interval", interval)
        earlier = self.counters(fabric, node, port, details=details)
        with self._call() as native:
            native.wait(earlier._native, wait)
        return self.counters(fabric, node, port, details=details).rates(earlier)

    def clear_counters(self, sweep: Sweep, *, keep_traffic: bool = False) -> Table[SkippedPort]:
        """Clear the ports that a sweep covers, so that it is the record of what they held.

        Every tool that watches these counters will see them fall. It returns the ports that were
        not cleared, and warns if there are any.
        """
        if not isinstance(sweep, Sweep):
            raise TypeError("only a whole Sweep can be cleared: choose its ports in counters()")
        with self._call() as native:
            rows = native.clear(sweep._fabric._native, sweep._native, not keep_traffic)
        spared = Table[SkippedPort](rows, sweep._fabric, "Ports not cleared")
        warn_of("clear", spared)
        return spared

    def query(
        self, attribute: type[_Attribute], target: int | str, modifier: int = 0
    ) -> _Attribute:
        """Ask a device for one attribute, as `smpquery` and `perfquery` do.

        `target` is a LID, or a directed route such as `"0,1,21"`. `modifier` is the port or the
        block, for an attribute that has several.
        """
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


def discover(
    device: str | None = None,
    port: int | None = None,
    *,
    sim: StrPath | Fabric | None = None,
    node_name_map: StrPath | None = None,
    progress: Progress = True,
) -> Fabric:
    """Open a port, find the nodes and cables, and close it. `Scanner` has more options."""
    with Scanner(device, port, sim=sim, node_name_map=node_name_map, progress=progress) as scanner:
        return scanner.discover()
