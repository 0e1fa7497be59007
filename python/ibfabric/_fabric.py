"""A fabric as a value."""

from __future__ import annotations

import hashlib
import operator
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Union, overload
from weakref import WeakValueDictionary

from . import _native, _pieces, _show
from ._arguments import (
    Hosts,
    Limits,
    StrPath,
    Thresholds,
    host_list,
    limits,
    listed,
    read_known,
    within,
)
from ._cabling import Cabling, PlanFile, Plans, read_plans
from ._counters import Rates, Sweep
from ._diagnosis import Diagnosis, Manager, Report, Trace
from ._diff import Diff
from ._errors import FabricWarning, IncompleteWarning, InvalidError, warn
from ._fabric_tables import FabricTables
from ._inventory import Inventory, Listing
from ._model import Link, Node, Port
from ._recipe import with_recipe
from ._routes import Routes, Through
from ._shape import Shape
from ._show import Svg

if TYPE_CHECKING:
    import networkx

__all__ = ["Fabric", "load"]

Target = Union[str, int, Node, Port]


class Fabric(FabricTables):
    """A subnet as it was seen. It never changes, and never sends anything.

    `fabric[key]` is the one node with a name, a host name, a GUID or a LID.
    """

    def __init__(self, native: _native.Fabric) -> None:
        if not isinstance(native, _native.Fabric):
            raise TypeError("a Fabric comes from ibfabric.discover() or ibfabric.load()")
        self._native = native
        self._known_fingerprint: str | None = None
        self._pickled_pieces: WeakValueDictionary[int, _pieces.Piece] = WeakValueDictionary()
        _pieces.register(self)

    @cached_property
    def sweeps(self) -> tuple[Sweep, ...]:
        """The counter sweeps that it holds, oldest first."""
        return tuple(Sweep(sweep, self) for sweep in self._native.sweeps())

    @property
    def complete(self) -> bool:
        """Whether discovery left no gap, known or unknown."""
        return self._native.complete()

    @property
    def unknown_gaps(self) -> tuple[str, ...]:
        """A sentence on each gap in a later release's snapshot that this one cannot read."""
        return tuple(self._native.unknown_gaps())

    @property
    def survey_complete(self) -> bool:
        """Whether all else was answered too: subnet managers, P_Keys, groups and each sweep."""
        return self._native.survey_complete()

    @property
    def time(self) -> datetime | None:
        """When discovery began."""
        return self._native.time()

    @property
    def simulated(self) -> bool:
        """Whether the simulator answered."""
        return self._native.simulated()

    @property
    def local_port(self) -> Port | None:
        """The port from which it was seen."""
        return self._native.local_port(self)

    @property
    def managers(self) -> tuple[Manager, ...] | None:
        """The subnet managers, if it comes from a survey."""
        return self._native.managers(self)

    def find_all(self, key: str | int) -> tuple[Node, ...]:
        """All nodes with a name, a host name, a GUID or a LID."""
        return self._native.find_all(query(key), self)

    def __getitem__(self, key: str | int) -> Node:
        return self._native.find(query(key), self)

    def __contains__(self, key: str | int | Node) -> bool:
        if isinstance(key, Node):
            return key in self.find_all(key.guid)
        return bool(self.find_all(key))

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes)

    def _ipython_key_completions_(self) -> list[str]:
        return [node.name for node in self.nodes]

    def shortest_path(self, source: Target, destination: Target) -> tuple[Port, ...] | None:
        """One of the shortest paths between two nodes, as the port by which each hop leaves.

        It follows the cables, so traffic may take another: `Scanner.trace` shows which. Only
        switches forward. `None` if there is no path. A port, or its LID, stands for its whole node.
        """
        return self._native.shortest_path(self._index_of(source), self._index_of(destination), self)

    def _index_of(self, key: Target) -> int:
        if isinstance(key, Port):
            key = key.node
        # A node of its own needs no search, which could not tell it from a duplicate.
        if isinstance(key, Node) and key in self.nodes[key._index : key._index + 1]:
            return key._index
        return self[query(key)]._index

    def diff(self, old: Fabric | StrPath, *, counters: bool = True) -> Diff:
        """What has changed since an earlier fabric, or its file.

        What either does not record is not a change. `counters` compares the error counters too.
        """
        old = given(old)
        diff = self._native.diff(old, counters, self)
        return with_recipe(diff, partial(self.diff, old, counters=counters))

    def check(
        self,
        *,
        baseline: Fabric | StrPath | None = None,
        ignore: str | Iterable[str] = (),
        thresholds: Thresholds = None,
        plan: Plans = (),
        hosts: Hosts = None,
        known: StrPath | bytes | None = None,
    ) -> Report:
        """Judge what it holds, as `Scanner.check` does. A stage that lacks its facts is skipped."""
        rules = Rules.of(baseline, ignore, thresholds, plan, hosts, known)
        return rules.noted_in(self._native.check(rules, self))

    def routes(self) -> Routes:
        """Judge the forwarding tables that it holds, as `Scanner.routes` does."""
        return with_recipe(self._native.routes(self), self.routes)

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
        """List what it holds of the physical layer, as `Scanner.inventory` does."""
        return self._listed(listing(node, hosts, serial, devices, cables, links))

    def _listed(self, chosen: Listing) -> Inventory:
        return with_recipe(self._native.inventory(chosen, self), partial(self._listed, chosen))

    def routes_through(self, node: Target, port: int | None = None) -> Through:
        """Whose traffic uses a cable, which is given by a `Port`, or by a node and a number."""
        node, port = node_and_number(node, port)
        if port is None:
            raise InvalidError("a node needs a port number")
        return self._native.routes_through(query(node), within("port", port, 0, 254), self)

    def trace(self, source: Target, destination: Target) -> Trace:
        """As `Scanner.trace`, by the tables and the counters that it holds."""
        return self._native.trace(query(source), query(destination), self)

    def trace_rails(self, source: Target, destination: Target) -> tuple[Trace, ...]:
        """As `Scanner.trace_rails`, by the tables and the counters that it holds."""
        return self._native.trace_rails(query(source), query(destination), self)

    def why(
        self, host: Target, peer: Target | None = None, *, baseline: Fabric | StrPath | None = None
    ) -> Diagnosis:
        """As `Scanner.why`, from what it holds, which must include the tables."""
        old = None if baseline is None else given(baseline)._native
        return self._native.why(query(host), None if peer is None else query(peer), old, self)

    def shape(self) -> Shape:
        """How it is built: its tiers, pods, rails and planes, with tables of hosts and switches."""
        return with_recipe(self._native.shape(self), self.shape)

    def cabling(self, plan: Plans) -> Cabling:
        """How its cables differ from a plan: a file in CSV or UFM's NDT, or several."""
        files = read_plans(plan)
        if not files:
            raise InvalidError("the plan has no file")
        return with_recipe(self._native.cabling(files, self), partial(self.cabling, files))

    def with_sweep(self, sweep: Sweep) -> Fabric:
        """This fabric with one more sweep, which `save` then keeps."""
        return Fabric(self._native.with_sweep(sweep._native))

    def save(self, path: StrPath) -> None:
        """Write a snapshot, atomically. A name that ends in `.gz` is compressed."""
        self._native.save(path)

    def to_json(self) -> str:
        """The text of a snapshot."""
        return self._native.json()

    def to_topology(self) -> str:
        """The text that `ibnetdiscover` would print."""
        return self._native.topology()

    def to_plan(self) -> str:
        """Its cables as a plan in CSV, which `cabling` reads."""
        return self._native.plan()

    def to_slurm(
        self, *, format: Literal["tree", "block"] = "tree", hosts: str | Iterable[str] | None = None
    ) -> str:
        """A `topology.conf` for Slurm. It warns of the hosts that it leaves out.

        `hosts` restricts it to some names, or to a list such as `"gpu[001-016]"`.
        """
        if format not in ("tree", "block"):
            raise InvalidError(f"format must be 'tree' or 'block', and is {format!r}")
        text, left_out = self._native.slurm(format == "block", host_list(hosts))
        if left_out:
            warn(FabricWarning, "hosts are left out", left_out)
        return text

    def to_dot(self) -> str:
        """A Graphviz graph."""
        return self._native.dot()

    @overload
    def to_networkx(self, *, plain: Literal[False] = False) -> networkx.MultiGraph[Node]: ...
    @overload
    def to_networkx(self, *, plain: bool) -> networkx.MultiGraph[Any]: ...
    def to_networkx(self, *, plain: bool = False) -> networkx.MultiGraph[Any]:
        """A graph of the `Node` objects, with an edge for each cable. It needs networkx.

        Nodes have `name`, `kind` and `guid` as attributes, and edges have `link` and `gbps`.
        With `plain`, it holds only text and numbers, as file formats need, and its nodes are GUIDs.
        `networkx.write_graphml` writes either in that form.
        """
        from ._networkx import graph_of, plain_copy

        graph = graph_of(self)
        return plain_copy(graph) if plain else graph

    def draw(self, by: Report | Rates | None = None) -> Svg:
        """A picture, with the switches in tiers. The larger the fabric, the more is folded.

        `by` colours the cables: a report by its errors and warnings, and rates by their load.
        """
        if isinstance(by, Report):
            return Svg(self._native.svg_of_findings(by._native))
        if isinstance(by, Rates):
            earlier, later = by.sweeps
            return Svg(self._native.svg_of_load(earlier._native, later._native))
        if by is not None:
            raise TypeError(f"cables cannot be coloured by a {type(by).__name__}")
        return Svg(self._native.svg())

    def __eq__(self, other: object) -> bool:
        return self._native.equals(other._native) if isinstance(other, Fabric) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.time, self._native.node_count()))

    def __str__(self) -> str:
        return self._native.summary()

    def __repr__(self) -> str:
        return f"<Fabric {self}{', simulated' if self.simulated else ''}>"

    def _repr_html_(self) -> str:
        place = f" from {self.local_port}" if self.local_port else ""
        time = f" at {_show.cell(self.time)} UTC" if self.time else ""
        return _show.html(f"Fabric{place}{time}", self.draw()._repr_html_())

    # What its nodes and ports ask of it. A `PartialFabric` answers the same.

    def _ports_of(self, node: Node) -> tuple[Port, ...]:
        return self._native.ports_of(node._index, self)

    def _neighbors_of(self, node: Node) -> tuple[Node, ...]:
        return self._native.neighbors(node._index, self)

    def _peer_of(self, port: Port) -> Port | None:
        return self._native.peer(port.node._index, port.number, self)

    def _link_of(self, port: Port) -> Link | None:
        return self._native.link(port.node._index, port.number, self)

    def _stand_in(self, node: Node) -> _pieces.Piece | Fabric:
        """What to pickle in its place, for a node or one of its ports or cables."""
        # A pickler keeps what it has written alive, so these are the pieces in the current pickle.
        if piece := self._pickled_pieces.get(node._index):
            return piece
        if len(self._pickled_pieces) >= _pieces.most_pieces(self._native.node_count()):
            return self
        ports = self._ports_of(node)
        links = [link for link in map(self._link_of, ports) if link]
        piece = self._pickled_pieces[node._index] = _pieces.Piece(
            self._fingerprint(), node, ports, links
        )
        return piece

    # Pickling.

    def __reduce__(self) -> tuple[object, tuple[bytes, str]]:
        snapshot = self.to_json().encode()
        return _unpickle, (snapshot, self._fingerprint(snapshot))

    def _fingerprint(self, snapshot: bytes | None = None) -> str:
        """What it is known by in any process: its label, and a digest of its snapshot."""
        if self._known_fingerprint is None:
            digest = hashlib.sha256(snapshot or self.to_json().encode())
            self._known_fingerprint = self._label() + digest.hexdigest()
        return self._known_fingerprint

    def _label(self) -> str:
        return f"{self.time} {self._native.node_count()} "

    def _has_fingerprint(self, fingerprint: str) -> bool:
        # The label spares other fabrics the cost of a snapshot.
        return fingerprint.startswith(self._label()) and self._fingerprint() == fingerprint


def _unpickle(snapshot: bytes, fingerprint: str | None = None) -> Fabric:
    fabric = Fabric(_native.Fabric.from_bytes(snapshot))
    if fingerprint is not None:
        # Another release would write another snapshot, and so work out another fingerprint.
        fabric._known_fingerprint = fingerprint
        _pieces.adopt_pieces(fabric)
    return fabric


def query(key: Target) -> str:
    """The text by which the library finds a node."""
    if isinstance(key, str):
        return key
    if isinstance(key, (Node, Port)):
        if key.guid is None:
            raise InvalidError(f"the GUID of {key} is not known")
        return key.guid
    try:
        number = operator.index(key)
    except TypeError:
        message = f"expected a name, a GUID, a LID, a Node or a Port, and got {key!r}"
        raise TypeError(message) from None
    # No address is outside this range, but a node may have any number as its name.
    return _native.query_text(number) if 0 <= number < 2**64 else str(number)


def node_and_number(node: Target, port: int | None) -> tuple[Target, int | None]:
    """A `Port` stands for its node and its number."""
    if not isinstance(node, Port):
        return node, port
    if port not in (None, node.number):
        raise InvalidError(f"{node} is not port {port}")
    return node.node, node.number


def given(fabric: Fabric | StrPath) -> Fabric:
    return fabric if isinstance(fabric, Fabric) else load(fabric)


def listing(
    node: Target | None, hosts: Hosts, serial: str | None, devices: bool, cables: bool, links: bool
) -> Listing:
    if node is not None and hosts is not None:
        raise InvalidError("choose a node or some hosts, but not both")
    name = None if node is None else query(node)
    return Listing(name, host_list(hosts), serial, devices, cables, links)


class Rules(NamedTuple):
    """What a check judges by, with its files read."""

    baseline: Fabric | None
    ignore: list[str]
    limits: Limits
    plans: list[PlanFile]
    hosts: str | None
    known: bytes | None

    @staticmethod
    def of(
        baseline: Fabric | StrPath | None,
        ignore: str | Iterable[str],
        thresholds: Thresholds,
        plan: Plans,
        hosts: Hosts,
        known: StrPath | bytes | None,
    ) -> Rules:
        return Rules(
            baseline=None if baseline is None else given(baseline),
            ignore=listed(ignore),
            limits=limits(thresholds),
            plans=read_plans(plan),
            hosts=host_list(hosts),
            known=read_known(known),
        )

    def noted_in(self, report: Report) -> Report:
        """A report that was judged by these, made ready to be pickled."""
        recipe = partial(
            report.fabric.check,
            baseline=self.baseline,
            ignore=self.ignore,
            thresholds=self.limits,
            plan=self.plans,
            hosts=self.hosts,
            known=self.known,
        )
        return with_recipe(report, recipe)


def announced(fabric: Fabric) -> Fabric:
    """A new fabric, after the warnings that the command gives."""
    if duplicates := fabric._native.duplicate_guids():
        details = [f"{count} nodes have the GUID {guid}" for guid, count in duplicates]
        warn(FabricWarning, "the fabric has duplicate GUIDs", details)
    if others := fabric._native.other_subnets():
        warn(FabricWarning, "other ports of the host lead to subnets that were not read", others)
    if not fabric.complete:
        gaps = [*fabric.unknown_gaps, *fabric.gaps]
        warn(IncompleteWarning, f"the fabric is incomplete: {fabric}", gaps)
    return fabric


def load(
    path: StrPath, *, node_name_map: StrPath | None = None, routes: StrPath | None = None
) -> Fabric:
    """Read a snapshot, ibdiagnet's folder, an ibsim netlist, or what a stock tool has listed.

    The content tells which it is, and a file may be gzipped. `node_name_map` is by default the
    stock tools' file, if that exists. `routes` is a file or a folder of forwarding tables, from
    `ibroute`, `dump_fts` or OpenSM.
    """
    return announced(Fabric(_native.Fabric.load(path, node_name_map, routes)))
