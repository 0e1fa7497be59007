"""The owner of a local port."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple, NoReturn

from . import _fork, _native
from ._arguments import Hosts, StrPath, Thresholds, host_list, seconds, within
from ._cabling import Plans
from ._counters import Rates, SkippedPort, Sweep, skipped_ports, warn_of
from ._diagnosis import Diagnosis, Manager, Pings, Report, Trace
from ._errors import FabricWarning, IncompleteWarning, InvalidError, warn
from ._fabric import Fabric, Rules, Target, announced, given, listing, node_and_number, query
from ._inventory import Inventory
from ._local import LocalPort, Stat
from ._monitor import Monitor
from ._progress import Progress, Watcher
from ._queries import Client
from ._recipe import with_recipe
from ._routes import Routes
from ._table import Table

__all__ = ["Scanner", "discover", "stat"]


class Scanner(Client):
    """Holds a local port, and collects facts through it. Only `clear_counters` writes.

    A call releases the GIL and stops at Ctrl-C, after which the scanner can be used again.
    Calls from several threads take turns. A forked child should make a scanner of its own.

    Args:
        device: Such as `mlx5_0`. By default, the first that can send SMPs.
        port: The port of that device.
        sim: Use the simulator instead, on `"demo"`, on a saved file or on a fabric.
        timeout: How many seconds each attempt waits.
        attempts: How often a request is sent before it fails.
        smp_window: How many SMPs are in flight.
        m_key: The M_Key of a protected fabric.
        m_key_file: OpenSM's `guid2mkey`, for a key on each port, or a file with one key.
        pm_key_file: The same for PerfMgt: a `guid2pmkey`, or one key.
        vs_key_file: The same for the physical layer: a `guid2vskey`, or one key.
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
        m_key_file: StrPath | None = None,
        pm_key_file: StrPath | None = None,
        vs_key_file: StrPath | None = None,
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
            "m_key_file": m_key_file,
            "pm_key_file": pm_key_file,
            "vs_key_file": vs_key_file,
            "sl": within("sl", sl, 0, 15),
            "pkey_index": within("pkey_index", pkey_index, 0, 0xFFFF),
            "needs_smps": needs_smps,
        }
        watcher = Watcher(progress)
        simulated = sim is not None
        with _no_fork(simulated):
            native = _native.Scanner(Source.of(sim), settings, node_name_map, watcher)
        super().__init__(native, watcher, simulated)
        self._name = f"{self.local_port}{', simulated' if simulated else ''}"
        if apart := native.out_of_reach:
            warn(FabricWarning, "not cabled to the local port, and so left out", apart)

    def close(self) -> None:
        """Give the port back. A call that is running in another thread is stopped."""
        self._watcher.is_closing = True
        if self._is_left_to_parent:
            return
        with self._turn, _no_fork(self._simulated):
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
        with self._call() as native, _no_fork(self._simulated):
            return native.local_port()

    def discover(self, *, max_hops: int | None = None, both_ends: bool = False) -> Fabric:
        """Find the nodes and cables. It needs no subnet manager, and warns if it leaves a gap.

        `both_ends` probes each cable from both ends, which is sure to show duplicate GUIDs.
        """
        with self._call() as native:
            fabric = Fabric(native.discover(within("max_hops", max_hops, 0, 255), both_ends))
        return announced(fabric)

    def walk_to(self, node: Target, port: int | None = None) -> Fabric:
        """Find just enough of the fabric to read the `counters` of a node, or of one port.

        That takes a few dozen MADs for a LID, a GUID or a whole description. Otherwise it is a
        `discover`. A walk cannot see duplicates elsewhere, so `clear_counters` refuses it.
        """
        node, port = node_and_number(node, port)
        with self._call() as native:
            fabric = Fabric(native.walk_to(query(node), within("port", port, 0, 254)))
        return announced(fabric)

    def rediscover(self, old: Fabric | StrPath) -> Fabric:
        """Collect what `Fabric.diff` needs to compare with an earlier fabric, or its file.

        As in `ibfabric diff`, each cable is probed from both ends, and the counters are read if
        `old` has any. So is the physical layer, if `old` was surveyed with it.
        """
        old = given(old)
        with self._call() as native:
            fabric = Fabric(native.rediscover(old._native))
        announced(fabric)
        for sweep in fabric.sweeps:
            warn_of("read", sweep.unread)
        return fabric

    def survey(
        self,
        *,
        interval: float = 1.0,
        probes: int = 0,
        counters: bool = True,
        routes: bool = False,
        physical: bool = False,
    ) -> Fabric:
        """Collect all that `Fabric.check` reads, as `ibfabric snapshot` does.

        `interval` is the seconds between two sweeps of the counters. `probes` are sent over each
        cable, to show rare losses. `routes` adds the forwarding tables, and `physical` what
        `inventory` reads.
        """
        between = seconds("interval", interval)
        with self._call() as native:
            fabric = Fabric(native.survey(between, _probes(probes), counters, routes, physical))
        announced(fabric)
        for sweep in fabric.sweeps:
            warn_of("read", sweep.unread)
        has_warned = not (fabric.complete and all(sweep.complete for sweep in fabric.sweeps))
        if not (fabric.survey_complete or has_warned):
            warn(IncompleteWarning, "the survey is incomplete", _lacks(fabric.check()))
        return fabric

    def managers(self) -> tuple[Manager, ...]:
        """Find every subnet manager."""
        with self._call() as native:
            fabric = Fabric(native.find_managers())
        return announced(fabric).managers or ()

    def master(self) -> Manager | None:
        """Find the master subnet manager. That needs no discovery, and so shows no second one."""
        with self._call() as native:
            fabric = Fabric(native.find_master())
        managers = announced(fabric).managers or ()
        return next((manager for manager in managers if manager.state == "master"), None)

    def check(
        self,
        *,
        baseline: Fabric | StrPath | None = None,
        ignore: str | Iterable[str] = (),
        thresholds: Thresholds = None,
        interval: float = 1.0,
        probes: int = 0,
        plan: Plans = (),
        hosts: Hosts = None,
        known: StrPath | bytes | None = None,
        routes: bool = False,
        physical: bool = False,
        traffic: bool = True,
    ) -> Report:
        """Survey the fabric, and look for everything that is wrong with it.

        `baseline` is an earlier fabric, or its file. `ignore` has the codes of findings to leave
        out. `thresholds` are as for `Sweep.errors`, and `plan` as for `Fabric.cabling`. `hosts`
        restricts it to a job: some names, or a list such as `"gpu[001-016]"`. `known` is a file of
        known faults, or its bytes. `routes` also judges the routes, and `physical` the firmware,
        the modules and the bit error rates. With `traffic=False`, the report's fabric may lack the
        traffic counters, which no check judges.
        """
        rules = Rules.of(baseline, ignore, thresholds, plan, hosts, known)
        between = seconds("interval", interval)
        with self._call() as native:
            report = native.check(rules, between, _probes(probes), routes, physical, traffic)
        if not report.complete:
            warn(IncompleteWarning, "the check is incomplete", _lacks(report))
        return rules.noted_in(report)

    def watch(
        self,
        *,
        interval: float = 5.0,
        count: int | None = None,
        baseline: Fabric | StrPath | None = None,
        ignore: str | Iterable[str] = (),
        plan: Plans = (),
        hosts: Hosts = None,
        known: StrPath | bytes | None = None,
        physical: bool = False,
        physical_interval: float = 900.0,
    ) -> Monitor:
        """Sweep all counters every `interval` seconds, and report what happens to the fabric.

        It returns an iterator of `count` updates, or of updates without end. `physical` also reads
        the physical layer, every `physical_interval` seconds. The other arguments are as for
        `check`. The simulator takes no real time.
        """
        rules = Rules.of(baseline, ignore, None, plan, hosts, known)
        slow = seconds("physical_interval", physical_interval, least=60)
        native = _native.Monitor(rules, seconds("interval", interval), slow if physical else None)
        return Monitor(self, native, within("count", count, 1, 2**63))

    def routes(self) -> Routes:
        """Read every forwarding table, and look for broken routes, credit loops and uneven loads.

        The tables are then in the result's `fabric`.
        """
        with self._call() as native:
            routes = native.routes()
        if announced(routes.fabric).complete and not routes.complete:
            warn(IncompleteWarning, "the routes are not all known", _lacks(routes.fabric.check()))
        return with_recipe(routes, routes.fabric.routes)

    def inventory(
        self,
        node: Target | None = None,
        *,
        hosts: Hosts = None,
        serial: str | None = None,
        devices: bool = True,
        cables: bool = True,
        links: bool = True,
    ) -> Inventory:
        """Read each device's firmware, each cable's modules and each link's bit error rates.

        It can be limited to a `node` and its cables, to what a job on some `hosts` uses, or to
        the cable with a `serial` number. What is not listed is not asked for.
        """
        chosen = listing(node, hosts, serial, devices, cables, links)
        with self._call() as native:
            inventory = native.inventory(chosen)
        if announced(inventory.fabric).complete and not inventory.complete:
            warn(IncompleteWarning, "the inventory is incomplete", inventory.remarks)
        return with_recipe(inventory, partial(inventory.fabric._listed, chosen))

    def why(
        self,
        host: Target,
        peer: Target | None = None,
        *,
        baseline: Fabric | StrPath | None = None,
        interval: float = 1.0,
        physical: bool = False,
    ) -> Diagnosis:
        """Find the lowest layer that is broken for a host, or between it and a peer.

        A `baseline` shows where a port that is now missing was cabled. `physical` also reads the
        modules and the bit error rates on the route.
        """
        old = None if baseline is None else given(baseline)._native
        peer = None if peer is None else query(peer)
        with self._call() as native:
            diagnosis = native.why(query(host), peer, old, seconds("interval", interval), physical)
        announced(diagnosis.fabric)
        return diagnosis

    def trace(self, source: Target, destination: Target) -> Trace:
        """Follow the switches' forwarding tables from one port to another."""
        with self._call() as native:
            trace = native.trace(query(source), query(destination))
        announced(trace.fabric)
        return trace

    def trace_rails(self, source: Target, destination: Target) -> tuple[Trace, ...]:
        """Like `trace`, but for hosts with several adapters: a trace for each rail."""
        with self._call() as native:
            traces = native.trace_rails(query(source), query(destination))
        announced(traces[0].fabric)
        return traces

    def walk_route(self, source: Target, destination: Target) -> tuple[Trace, ...]:
        """Like `trace_rails`, but without a discovery wherever `walk_to` would need none."""
        with self._call() as native:
            traces = native.walk_route(query(source), query(destination))
        announced(traces[0].fabric)
        return traces

    def ping(self, target: Target, *, count: int = 3, interval: float = 1.0) -> Pings:
        """Ping a host that runs `serve_pings`, `ibfabric ping --serve` or `ibping -S`."""
        within("count", count, 1, 2**32)
        with self._call() as native:
            return native.ping(query(target), count, seconds("interval", interval))

    def serve_pings(self) -> NoReturn:
        """Answer pings until Ctrl-C, or until another thread closes the scanner."""
        with self._call() as native:
            native.serve_pings()

    def counters(
        self,
        fabric: Fabric,
        node: Target | None = None,
        port: int | None = None,
        *,
        details: bool = False,
        hosts: Hosts = None,
    ) -> Sweep:
        """Read the counters of all ports that have link, of one node's, or of one port.

        `hosts` reads those of a job instead: both ends of each link that the hosts can use.
        `details` adds the reasons for drops. It warns if a port cannot be read.
        """
        scope = Scope.of(fabric, node, port, details, host_list(hosts))
        with self._call() as native:
            sweep = Sweep(native.counters(fabric._native, scope), fabric)
        warn_of("read", sweep.unread)
        return sweep

    def sample(
        self,
        fabric: Fabric,
        node: Target | None = None,
        port: int | None = None,
        *,
        count: int,
        interval: float = 1.0,
        details: bool = False,
        hosts: Hosts = None,
    ) -> tuple[Sweep, ...]:
        """Read the counters `count` times, `interval` seconds apart.

        `ibfabric.series` makes one table of the sweeps. The simulator takes no real time.
        """
        scope = Scope.of(fabric, node, port, details, host_list(hosts))
        within("count", count, 1, 2**32)
        with self._call() as native:
            taken = native.sample(fabric._native, scope, count, seconds("interval", interval))
        sweeps = tuple(Sweep(sweep, fabric) for sweep in taken)
        for sweep in sweeps:
            warn_of("read", sweep.unread)
        return sweeps

    def rates(
        self,
        fabric: Fabric,
        node: Target | None = None,
        port: int | None = None,
        *,
        interval: float = 1.0,
        details: bool = False,
        hosts: Hosts = None,
    ) -> Rates:
        """Read the counters twice, `interval` seconds apart. The simulator takes no real time."""
        earlier, later = self.sample(
            fabric, node, port, count=2, interval=interval, details=details, hosts=hosts
        )
        return later.rates(earlier)

    def clear_counters(self, sweep: Sweep, *, keep_traffic: bool = False) -> Table[SkippedPort]:
        """Clear the ports that a sweep covers, so that it is the record of what they held.

        Every tool that watches these counters will see them fall. It returns the ports that were
        not cleared, and warns if there are any.
        """
        if not isinstance(sweep, Sweep):
            raise TypeError("only a whole Sweep can be cleared: choose its ports in counters()")
        with self._call() as native:
            ports = native.clear(sweep._fabric._native, sweep._native, keep_traffic)
        not_cleared = skipped_ports(sweep._fabric, ports, clearing=True)
        warn_of("clear", not_cleared)
        return not_cleared


class Scope(NamedTuple):
    """Which counters to read."""

    node: str | None
    port: int | None
    details: bool
    hosts: str | None = None

    @staticmethod
    def of(
        fabric: Fabric, node: Target | None, port: int | None, details: bool, hosts: str | None
    ) -> Scope:
        if hosts is not None:
            if (node, port) != (None, None):
                raise InvalidError("choose a node or some hosts, but not both")
            if absent := fabric._native.absent(hosts):
                warn(IncompleteWarning, "not on the fabric, and so left out", absent)
            return Scope(None, None, details, hosts)
        if node is None:
            if port is not None:
                raise InvalidError("a port number needs a node")
            return Scope(None, None, details)
        node, port = node_and_number(node, port)
        return Scope(query(node), within("port", port, 0, 254), details)


class Source(NamedTuple):
    """What to simulate. With neither, a real port is used."""

    demo: bool = False
    fabric: _native.Fabric | None = None

    @staticmethod
    def of(sim: StrPath | Fabric | None) -> Source:
        if sim is None:
            return Source()
        if sim == "demo":
            return Source(demo=True)
        if isinstance(sim, Fabric):
            return Source(fabric=sim._native)
        return Source(fabric=_native.Fabric.load(sim, None, None))


def _no_fork(simulated: bool) -> AbstractContextManager[object]:
    """Holds forks back while libibumad is locked. The simulator does not use it."""
    return nullcontext() if simulated else _fork.libibumad


def _lacks(report: Report) -> list[str]:
    return [f"{it.name}: {it.reason}" for it in report.stages if it.reason]


def _probes(count: int) -> int:
    return within("probes", count, 0, 2**32 - 1)


def stat(*, sim: StrPath | Fabric | None = None) -> Stat:
    """Read this host's adapters, as `ibstat` does. It needs no root, and sends nothing."""
    with _no_fork(simulated=sim is not None):
        found = _native.stat(Source.of(sim))
    if found.unreadable:
        warn(IncompleteWarning, "some devices could not be read", found.unreadable)
    return found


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
