"""A fabric as a value."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Union

from . import _native, _show
from ._arguments import StrPath, Thresholds, limits
from ._counters import Rates, Sweep
from ._diagnosis import Manager, Report
from ._diff import Diff
from ._errors import FabricWarning, IncompleteWarning, InvalidError, warn
from ._model import Gap, Link, Node, Port
from ._show import Svg
from ._table import Table

if TYPE_CHECKING:
    import networkx

Target = Union[str, int, Node, Port]


class Fabric:
    """A subnet as it was seen. It never changes, and never sends anything.

    `fabric[key]` is the one node with a name, a host name, a GUID or a LID.
    """

    def __init__(self, native: _native.Fabric) -> None:
        if not isinstance(native, _native.Fabric):
            raise TypeError("a Fabric comes from ibfabric.discover() or ibfabric.load()")
        self._native = native

    @cached_property
    def nodes(self) -> Table[Node]:
        """Switches, CAs and routers, each by description."""
        return Table(self._native.nodes(None), self, "Nodes")

    @cached_property
    def switches(self) -> Table[Node]:
        """The switches."""
        return Table(self._native.nodes("switch"), self, "Switches")

    @cached_property
    def cas(self) -> Table[Node]:
        """The channel adapters."""
        return Table(self._native.nodes("ca"), self, "CAs")

    @cached_property
    def ports(self) -> Table[Port]:
        """All ports that can take a cable."""
        return Table(self._native.ports(), self, "Ports")

    @cached_property
    def links(self) -> Table[Link]:
        """All cables, each once."""
        return Table(self._native.links(), self, "Links")

    @cached_property
    def gaps(self) -> Table[Gap]:
        """What discovery could not read."""
        return Table(self._native.gaps(), self, "Gaps")

    @cached_property
    def sweeps(self) -> tuple[Sweep, ...]:
        """The counter sweeps that it holds, oldest first."""
        return tuple(Sweep(sweep, self) for sweep in self._native.sweeps())

    @property
    def complete(self) -> bool:
        """Whether discovery left no gap."""
        return not self.gaps

    @property
    def survey_complete(self) -> bool:
        """Whether all else was answered too: subnet managers, P_Keys, groups and each sweep."""
        return self._native.survey_complete()

    @property
    def time(self) -> datetime | None:
        """When discovery began."""
        return self._native.origin()[0]

    @property
    def simulated(self) -> bool:
        """Whether the simulator answered."""
        return self._native.origin()[1]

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
        return key in self.find_all(key.guid) if isinstance(key, Node) else bool(self.find_all(key))

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes)

    def _ipython_key_completions_(self) -> list[str]:
        return [node.name for node in self.nodes]

    def diff(self, old: Fabric | StrPath, *, counters: bool = True) -> Diff:
        """What has changed since an earlier fabric, or its file.

        What either does not record is not a change. `counters` compares the error counters too.
        """
        return self._native.diff(given(old), counters, self)

    def check(
        self,
        *,
        baseline: Fabric | StrPath | None = None,
        ignore: str | Iterable[str] = (),
        thresholds: Thresholds = None,
    ) -> Report:
        """Judge what it holds, as `Scanner.check` does. A stage that lacks its facts is skipped."""
        return self._native.check(rules(baseline, ignore, thresholds), self)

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

    def to_dot(self) -> str:
        """A Graphviz graph."""
        return self._native.dot()

    def to_networkx(self) -> networkx.MultiGraph[Node]:
        """A graph of the `Node` objects, with an edge for each cable. It needs networkx.

        Nodes have `name`, `kind` and `guid` as attributes, and edges have `link` and `gbps`.
        """
        import networkx

        graph: networkx.MultiGraph[Node] = networkx.MultiGraph()
        for node in self.nodes:
            graph.add_node(node, name=node.name, kind=node.kind, guid=node.guid)
        for link in self.links:
            graph.add_edge(link.a.node, link.b.node, link=link, gbps=link.gbps)
        return graph

    def draw(self, by: Report | Rates | None = None) -> Svg:
        """A picture, with the switches in tiers. The larger the fabric, the more is folded.

        `by` colours the cables: a report by its errors and warnings, and rates by their load.
        """
        if isinstance(by, Report):
            return Svg(self._native.svg_of_findings(by._native))
        if isinstance(by, Rates):
            return Svg(self._native.svg_of_load(*(sweep._native for sweep in by.sweeps)))
        if by is not None:
            raise TypeError(f"cables cannot be coloured by a {type(by).__name__}")
        return Svg(self._native.svg())

    def __eq__(self, other: object) -> bool:
        return self._native.equals(other._native) if isinstance(other, Fabric) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.time, len(self.nodes)))

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return _unpickle, (self.to_json().encode(),)

    def __str__(self) -> str:
        return self._native.summary()

    def __repr__(self) -> str:
        return f"<Fabric {self}{', simulated' if self.simulated else ''}>"

    def _repr_html_(self) -> str:
        place = f" from {self.local_port}" if self.local_port else ""
        time = f" at {_show.cell(self.time)} UTC" if self.time else ""
        return _show.html(f"Fabric{place}{time}", self.draw()._repr_html_())


def _unpickle(snapshot: bytes) -> Fabric:
    return Fabric(_native.Fabric.from_bytes(snapshot))


def query(key: Target) -> str:
    """The text by which the library finds a node. A number too large for a LID is a GUID."""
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
    return f"{number:#018x}" if number > 0xFFFF else str(number)


def given(fabric: Fabric | StrPath) -> Fabric:
    return fabric if isinstance(fabric, Fabric) else load(fabric)


def rules(
    baseline: Fabric | StrPath | None, ignore: str | Iterable[str], thresholds: Thresholds
) -> _native._Rules:
    codes = [ignore] if isinstance(ignore, str) else list(ignore)
    return None if baseline is None else given(baseline)._native, codes, limits(thresholds)


def announced(fabric: Fabric) -> Fabric:
    """A new fabric, after the warnings that the command gives."""
    if twins := [f"{n} nodes have the GUID {guid}" for guid, n in fabric._native.duplicate_guids()]:
        warn(FabricWarning, "the fabric has duplicate GUIDs", twins)
    if not fabric.complete:
        warn(IncompleteWarning, f"the fabric is incomplete: {fabric}", fabric.gaps)
    return fabric


def load(path: StrPath, *, node_name_map: StrPath | None = None) -> Fabric:
    """Read a snapshot, or a topology file as `ibnetdiscover` writes it. Either may be gzipped.

    `node_name_map` is by default the stock tools' file, if that exists.
    """
    return announced(Fabric(_native.Fabric.load(path, node_name_map)))
