"""Checking arguments, as the command's parser checks its flags."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Optional, SupportsIndex, TypeVar, Union

from . import _native
from ._errors import InvalidError

StrPath = Union[str, os.PathLike[str]]
Thresholds = Union[StrPath, Mapping[str, Optional[float]], None]
Limits = dict[str, Optional[float]]
Hosts = Union[str, Iterable[str], None]

_Number = TypeVar("_Number", bound=Optional[float])


def within(name: str, value: _Number, low: float, high: float) -> _Number:
    if isinstance(low, int) and not (value is None or isinstance(value, SupportsIndex)):
        raise TypeError(f"{name} must be an integer, and is {value!r}")
    if value is not None and not low <= value <= high:
        raise InvalidError(f"{name} must be from {low} to {high}, and is {value}")
    return value


def seconds(name: str, value: float, most: float = 86_400, least: float = 0.001) -> timedelta:
    return timedelta(seconds=within(f"{name}, in seconds,", value, float(least), most))


def listed(words: str | Iterable[str]) -> list[str]:
    """Some words, or a string of them with commas as a flag takes it, as a list."""
    return words.split(",") if isinstance(words, str) else list(words)


def host_list(hosts: Hosts) -> str | None:
    """Some names, or a list such as `gpu[001-016]`, as such a list."""
    return hosts if hosts is None or isinstance(hosts, str) else ",".join(hosts)


def limits(thresholds: Thresholds) -> Limits:
    """The threshold of every counter, or `None` for one that is not judged, and those of a BER."""
    if not isinstance(thresholds, Mapping):
        return _native.read_thresholds(thresholds, {})
    for name, value in thresholds.items():
        if not isinstance(value, float):  # The library knows which take one.
            within(name, value, 0, 2**64 - 1)
    return _native.read_thresholds(None, dict(thresholds))


def read_known(known: StrPath | bytes | None) -> bytes | None:
    """The bytes of a file of known faults, which a report's pickle keeps."""
    if known is None or isinstance(known, bytes):
        return known
    with open(os.fspath(known), "rb") as file:
        # A byte more shows the library that it is too large.
        content = file.read(_native.MAX_KNOWN_SIZE + 1)
    _native.validate_known(content, known)
    return content
