"""Discover and diagnose InfiniBand fabrics.

A `Scanner` holds a local port and sends management datagrams (MADs). What it collects is a
`Fabric`: a value that never sends anything, and that says what it could not see.

>>> import ibfabric
>>> fabric = ibfabric.discover(sim="demo")  # On a cluster, as root: ibfabric.discover()
>>> fabric["node07"].ports[1].peer
<Port leaf1 port 7>
"""

from . import _native, mad
from ._counters import Excess, PortRates, Rates, Reading, SkippedPort, Sweep
from ._errors import (
    AmbiguousError,
    Error,
    FabricWarning,
    FormatError,
    IncompleteWarning,
    InvalidError,
    NotFoundError,
    PortError,
    RequestError,
)
from ._fabric import Fabric, load
from ._local import LocalDevice, LocalPort, local_devices
from ._model import Gap, Link, Node, Port
from ._scanner import Scanner, discover
from ._show import Svg
from ._table import Table

__version__ = _native.VERSION

__all__ = [
    "AmbiguousError",
    "Error",
    "Excess",
    "Fabric",
    "FabricWarning",
    "FormatError",
    "Gap",
    "IncompleteWarning",
    "InvalidError",
    "Link",
    "LocalDevice",
    "LocalPort",
    "Node",
    "NotFoundError",
    "Port",
    "PortError",
    "PortRates",
    "Rates",
    "Reading",
    "RequestError",
    "Scanner",
    "SkippedPort",
    "Svg",
    "Sweep",
    "Table",
    "discover",
    "load",
    "local_devices",
    "mad",
]
