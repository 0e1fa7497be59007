"""What the forwarding tables do."""

from __future__ import annotations

from dataclasses import dataclass

from ._diagnosis import Finding, _Verdict
from ._model import Port
from ._recipe import Derived
from ._record import Page
from ._table import Table

__all__ = ["Flow", "Load", "Routes", "Through"]


@dataclass(frozen=True)
class Load:
    """What the routes between hosts send out of a port."""

    port: Port
    destinations: int
    """How many LIDs of hosts they lead to."""
    routes: int
    """How many routes they are, each from a host's port to one such LID."""


@dataclass(frozen=True, repr=False, eq=False)
class Routes(_Verdict, Derived):
    """Broken routes, credit loops and loads. `str` also says what was and was not proved."""

    findings: Table[Finding]
    """The most severe first."""
    loads: Table[Load]
    """A row for each direction of each cable."""


@dataclass(frozen=True)
class Flow:
    """The routes that cross a cable in one direction."""

    exit: Port
    """The port by which they leave."""
    sources: tuple[Port, ...]
    """The ports of the hosts that send. Not each need send to all."""
    destinations: tuple[Port, ...]
    routes: int


@dataclass(frozen=True, repr=False)
class Through(Page):
    """The routes between hosts that use one cable. Adaptive routing may add others."""

    flows: tuple[Flow, Flow]
    """What leaves by the port that was asked about, and what comes in by it."""
    complete: bool
    """Whether the fabric has no gap, and all tables were read."""
