"""Exceptions and warnings. A file that cannot be read or written raises `OSError`."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Collection
from itertools import islice

__all__ = [
    "AmbiguousError",
    "Error",
    "FabricWarning",
    "FormatError",
    "IncompleteWarning",
    "InvalidError",
    "NotFoundError",
    "PortError",
    "RequestError",
]

_MAX_DETAILS = 5


class Error(Exception):
    """A call could not run. The message names the cause and, where there is one, the cure."""


class PortError(Error):
    """The local port cannot be opened or used."""


class RequestError(Error):
    """A single query got no usable answer."""


class FormatError(Error, ValueError):
    """A file is malformed, of another kind, or too large."""


class InvalidError(Error, ValueError):
    """The arguments ask for something that cannot be done."""


class NotFoundError(Error, KeyError):
    """No node has this name, GUID or LID."""

    __str__ = Error.__str__  # KeyError would quote the message.


class AmbiguousError(Error, LookupError):
    """Several nodes have this name, GUID or LID."""


class FabricWarning(UserWarning):
    """A result may mislead, as when several nodes have one GUID."""


class IncompleteWarning(FabricWarning):
    """Part of what was asked for could not be read. The result holds the rest."""


def warn(category: type[FabricWarning], message: str, details: Collection[object]) -> None:
    """Warn at the line that called this package, with the first few details."""
    lines = [message, *map(str, islice(details, _MAX_DETAILS))]
    if len(details) > _MAX_DETAILS:
        lines.append(f"and {len(details) - _MAX_DETAILS} more")
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn("\n  ".join(lines), category, stacklevel=level)


for _class in [Error, *Error.__subclasses__(), FabricWarning, IncompleteWarning]:
    _class.__module__ = "ibfabric"  # As tracebacks should name it.
