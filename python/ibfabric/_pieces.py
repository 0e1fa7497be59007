"""Pickling a node, a port or a cable without its whole fabric.

In the fabric's place, the pickle holds its fingerprint and the piece around the node: the node's
ports, their cables and their peers. Where that fabric is at hand, the object joins it again.
Elsewhere it belongs to a `PartialFabric`.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from ._errors import InvalidError
from ._model import Link, Node, Port

if TYPE_CHECKING:
    from ._fabric import Fabric

_CLASSES = {"Node": Node, "Port": Port, "Link": Link}

# By `id`, as fabrics that are equal are still several.
_fabrics: WeakValueDictionary[int, Fabric] = WeakValueDictionary()
# By fingerprint, so that pieces of one fabric add up.
_partial_fabrics: WeakValueDictionary[str, PartialFabric] = WeakValueDictionary()


def most_pieces(nodes: int) -> int:
    """Beyond this many pieces in one pickle, the whole fabric is the better thing to write.

    `Pool.map` sends up to a quarter of a list at a time, which must still go as pieces.
    """
    return max(128, nodes // 3)


def register(fabric: Fabric) -> None:
    """Let objects that are unpickled later find a fabric, for as long as it lives."""
    _fabrics[id(fabric)] = fabric


def adopt_pieces(fabric: Fabric) -> None:
    """Give an unpickled fabric to those of its objects that came before it."""
    partial = _partial_fabrics.get(fabric._fingerprint())
    if partial is not None:
        partial._whole = fabric


def _find(fingerprint: str) -> Fabric | None:
    # The newest first, which is the one in the same pickle if there is one.
    for reference in reversed(_fabrics.valuerefs()):
        fabric = reference()
        if fabric is not None and fabric._has_fingerprint(fingerprint):
            return fabric
    return None


class Piece:
    """What stands for the fabric in the pickle of one node, or of its ports and cables."""

    def __init__(
        self, fingerprint: str, node: Node, ports: Sequence[Port] | None, links: Sequence[Link]
    ) -> None:
        content = {"node": node._index, "ports": ports, "links": links}
        self._fingerprint = fingerprint
        self._packed = zlib.compress(json.dumps(content, default=_encode).encode())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._fingerprint, self._packed)


def _encode(record: Node | Port | Link) -> dict[str, object]:
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    return {"class": type(record).__name__, "_text": str(record), **values}


def _unpickle(fingerprint: str, packed: bytes) -> Fabric | PartialFabric:
    fabric = _find(fingerprint)
    if fabric is not None:
        return fabric
    partial = _partial_fabrics.setdefault(fingerprint, PartialFabric(fingerprint))
    partial._add(packed)
    return partial


class PartialFabric:
    """The pieces of a fabric that have been unpickled. It answers objects as a `Fabric` does."""

    def __init__(self, fingerprint: str) -> None:
        self._fingerprint = fingerprint
        self._whole: Fabric | None = None
        # By the node's index, and only for nodes whose own piece has come.
        self._ports: dict[int, tuple[Port, ...]] = {}
        # By the node's index and then the port's number, for peers too.
        self._links: dict[int, dict[int, Link]] = {}

    def _add(self, packed: bytes) -> None:
        content = json.loads(zlib.decompress(packed), object_hook=self._decode)
        for link in content["links"]:
            for end in (link.a, link.b):
                self._links.setdefault(end.node._index, {})[end.number] = link
        if content["ports"] is not None:
            self._ports[content["node"]] = tuple(content["ports"])

    def _decode(self, values: dict[str, Any]) -> object:
        if "class" not in values:
            return values
        record: Any = object.__new__(_CLASSES[values.pop("class")])
        record.__setstate__({**values, "_fabric": self})
        return record

    def _whole_fabric(self) -> Fabric | None:
        if self._whole is None:
            self._whole = _find(self._fingerprint)  # It may have been loaded since.
        return self._whole

    def _ports_of(self, node: Node) -> tuple[Port, ...]:
        if whole := self._whole_fabric():
            return whole._ports_of(node)
        if node._index not in self._ports:
            raise InvalidError(
                f"the ports of {node} are not known here: a pickled node, port or link reaches "
                "only its direct peers. Pickle its fabric along with it, or load that fabric here"
            )
        return self._ports[node._index]

    def _link_of(self, port: Port) -> Link | None:
        if whole := self._whole_fabric():
            return whole._link_of(port)
        # A port comes only with all the cables of its node, or as the far end of one.
        return self._links.get(port.node._index, {}).get(port.number)

    def _peer_of(self, port: Port) -> Port | None:
        link = self._link_of(port)
        if link is None:
            return None
        return link.b if link.a == port else link.a

    def _neighbors_of(self, node: Node) -> tuple[Node, ...]:
        by_index = {}
        for port in self._ports_of(node):
            if peer := port.peer:
                by_index[peer.node._index] = peer.node
        return tuple(by_index[index] for index in sorted(by_index))

    def _stand_in(self, node: Node) -> Piece | Fabric:
        if whole := self._whole_fabric():
            return whole._stand_in(node)
        links = list(self._links.get(node._index, {}).values())
        return Piece(self._fingerprint, node, self._ports.get(node._index), links)
