"""Keeping scanners from hanging in a forked child, which has its parent's locks but one thread."""

from __future__ import annotations

import os
import threading
from typing import TYPE_CHECKING
from weakref import WeakSet

if TYPE_CHECKING:
    from ._queries import Client

# libibumad is locked while a port is opened, read from sysfs or closed. A fork waits for those to
# end, as a child that got the lock in that state could open no port of its own.
libibumad = threading.RLock()

clients: WeakSet[Client] = WeakSet()


def _in_child() -> None:
    libibumad.release()
    for client in clients:
        client._after_fork()


os.register_at_fork(
    before=libibumad.acquire, after_in_parent=libibumad.release, after_in_child=_in_child
)
