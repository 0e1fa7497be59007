"""Telling which library is asking, for the two that offer no hook.

`pandas.DataFrame(table)` and `networkx.write_graphml(graph)` need plain values, and ask for them
in just the way that a program asks for objects.
"""

import sys


def is_called_by(module: str, function: str = "") -> bool:
    """Whether the function that calls this was called from a module, or from a function of it."""
    try:
        frame = sys._getframe(2)
    except ValueError:  # No Python code is above it.
        return False
    if frame.f_globals.get("__name__") != module:
        return False
    return not function or frame.f_code.co_name == function
