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
from ._diagnosis import Climb, Diagnosis, Finding, Hop, Manager, Pings, Report, Stage, Step, Trace
from ._diff import Change, Diff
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
from ._local import Explanation, Interface, LocalDevice, LocalPort, Stat
from ._model import Gap, Link, Node, Port
from ._scanner import Scanner, discover, stat
from ._show import Svg
from ._table import Table

__version__ = _native.VERSION

__all__ = [
    "AmbiguousError",
    "Change",
    "Climb",
    "Diagnosis",
    "Diff",
    "Error",
    "Excess",
    "Explanation",
    "Fabric",
    "FabricWarning",
    "Finding",
    "FormatError",
    "Gap",
    "Hop",
    "IncompleteWarning",
    "Interface",
    "InvalidError",
    "Link",
    "LocalDevice",
    "LocalPort",
    "Manager",
    "Node",
    "NotFoundError",
    "Pings",
    "Port",
    "PortError",
    "PortRates",
    "Rates",
    "Reading",
    "Report",
    "RequestError",
    "Scanner",
    "SkippedPort",
    "Stage",
    "Stat",
    "Step",
    "Svg",
    "Sweep",
    "Table",
    "Trace",
    "discover",
    "load",
    "mad",
    "stat",
]
