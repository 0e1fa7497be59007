"""Discover and diagnose InfiniBand fabrics.

A `Scanner` holds a local port and sends management datagrams (MADs). What it collects is a
`Fabric`: a value that never sends anything, and that says what it could not see.

>>> import ibfabric
>>> fabric = ibfabric.discover(sim="demo")  # On a cluster, as root: ibfabric.discover()
>>> fabric["node07"].ports[1].peer
<Port leaf1 port 7>
"""

import typing as _typing

from . import _native
from . import mad as mad

# Each module's `__all__` says what it adds.
from ._cabling import *
from ._counters import *
from ._diagnosis import *
from ._diff import *
from ._errors import *
from ._fabric import *
from ._fabric_tables import *
from ._health import *
from ._inventory import *
from ._local import *
from ._model import *
from ._monitor import *
from ._routes import *
from ._scanner import *
from ._shape import *
from ._show import *
from ._table import *

__version__ = _native.VERSION

if not _typing.TYPE_CHECKING:  # A type checker follows the imports, and cannot follow this.
    __all__ = sorted(name for name in globals() if not name.startswith("_"))
