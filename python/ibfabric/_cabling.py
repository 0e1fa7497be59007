"""How a fabric differs from its cabling plan."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Union

from . import _native, _words
from ._arguments import StrPath
from ._diagnosis import Finding
from ._model import Port
from ._recipe import Derived
from ._record import Page, Record
from ._table import Table

__all__ = ["Cabling", "Fix"]


class PlanFile(NamedTuple):
    """A file that has been read, so that a result's pickle does not need it."""

    name: str
    content: bytes


Plans = Union[StrPath, Iterable[Union[StrPath, PlanFile]]]


def read_plans(plans: Plans) -> list[PlanFile]:
    files = []
    for plan in [plans] if isinstance(plans, (str, os.PathLike)) else plans:
        if isinstance(plan, PlanFile):
            files.append(plan)
            continue
        with open(os.fspath(plan), "rb") as file:
            # A byte more shows the library that it is too large.
            files.append(PlanFile(os.fspath(plan), file.read(_native.MAX_PLAN_SIZE + 1)))
    return files


@dataclass(frozen=True, repr=False)
class Fix(Record):
    """One piece of work on the cables."""

    code: _words.FixCode
    message: str
    ports: tuple[Port, ...]
    rows: tuple[str, ...]
    """Where the plan has the cables concerned, each as `FILE:LINE`."""


@dataclass(frozen=True, repr=False, eq=False)
class Cabling(Page, Derived):
    """A comparison with a plan."""

    planned: int
    matched: int
    """How many of the planned cables are in place, at the planned rate."""
    changes: Table[Fix]
    unchecked: Table[Fix]
    """The planned cables that lead into a gap, or to a device without a name of its own."""
    findings: Table[Finding]
    """The changes as `check` reports them."""
    complete: bool
    """Whether the fabric has no gap, and each planned cable could be checked."""
