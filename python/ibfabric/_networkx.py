"""A fabric as a networkx graph."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import networkx

from ._caller import caller_in
from ._model import Link, Node

if TYPE_CHECKING:
    from ._fabric import Fabric

_GRAPHML_WRITER = "networkx.readwrite.graphml"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class MultiGraph(networkx.MultiGraph):  # type: ignore[type-arg]  # Only its stubs are generic.
    """A `MultiGraph` of objects that shows the GraphML writer only text and numbers.

    The writer refuses a `Link` and `None`, and would merge the nodes that share a name.
    """

    @property
    def nodes(self) -> Any:
        return plain_copy(self).nodes if caller_in(_GRAPHML_WRITER) else super().nodes

    @property
    def edges(self) -> Any:
        return plain_copy(self).edges if caller_in(_GRAPHML_WRITER) else super().edges


def graph_of(fabric: Fabric) -> networkx.MultiGraph[Node]:
    graph = MultiGraph()
    for node in fabric.nodes:
        graph.add_node(node, name=node.name, kind=node.kind, guid=node.guid)
    for link in fabric.links:
        graph.add_edge(link.a.node, link.b.node, link=link, gbps=link.gbps)
    return graph


def plain_copy(graph: networkx.MultiGraph[Any]) -> networkx.MultiGraph[object]:
    """The same graph with only text and numbers in it."""
    plain: networkx.MultiGraph[object] = networkx.MultiGraph()
    for node, data in graph.nodes(data=True):
        plain.add_node(_id(node))
        plain.nodes[_id(node)].update(_plain_data(data))
    for a, b, key, data in graph.edges(keys=True, data=True):
        plain.add_edge(_id(a), _id(b), key)
        plain.edges[_id(a), _id(b), key].update(_plain_data(data))
    return plain


def _id(node: object) -> object:
    """A node's `id` in a snapshot: its GUID, with `-2` and so on for a duplicate."""
    if not isinstance(node, Node):
        return node  # The program has added or relabelled it.
    return f"{node.guid}-{node._duplicate + 1}" if node._duplicate else node.guid


def _plain_data(data: Mapping[str, object]) -> dict[str, object]:
    plain: dict[str, object] = {}
    for name, value in data.items():
        if isinstance(value, Link):
            plain.update(a_node_guid=value.a.node.guid, a_port=value.a.number)
            plain.update(b_node_guid=value.b.node.guid, b_port=value.b.number)
        if isinstance(value, (Link, str)):
            plain[name] = _NOT_IN_XML.sub(" ", str(value))
        elif value is not None:
            plain[name] = value
    return plain
