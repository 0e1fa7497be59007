"""Telling which library is asking, for the two that offer no hook.

`pandas.DataFrame(table)` and `networkx.write_graphml(graph)` need plain values, and ask for them
in just the way that a program asks for objects.
"""

from __future__ import annotations

import sys
from types import FrameType


def caller_in(module: str) -> FrameType | None:
    """The frame that called the function that calls this, if its code is in a module."""
    try:
        frame = sys._getframe(2)
    except ValueError:  # No Python code is above it.
        return None
    return frame if frame.f_globals.get("__name__") == module else None
