"""Showing how far a long call has come."""

from __future__ import annotations

import sys
import time
from typing import Any, Callable, Optional, Union

from ._errors import InvalidError

Progress = Union[bool, Callable[[str, int, Optional[int]], object]]

_QUIET_SECONDS = 0.5


class Watcher:
    """Is polled during a scanner's calls. What it raises stops the call."""

    def __init__(self, progress: Progress) -> None:
        self.is_closing = False
        self._progress = progress
        self._start = 0.0
        self._show: Callable[[str], object] | None = None

    def __enter__(self) -> None:
        self._start = time.monotonic()

    def __call__(self, step: tuple[str, int, int | None] | None) -> None:
        if self.is_closing:
            raise InvalidError("the scanner is closed")
        if step is None:
            return
        if callable(self._progress):
            self._progress(*step)
        elif self._progress and time.monotonic() - self._start >= _QUIET_SECONDS:
            what, done, total = step
            if self._show is None:
                self._show = _new_line()
            self._show(f"{done} {what}" if total is None else f"{done} of {total} {what}")

    def __exit__(self, *_: object) -> None:
        if self._show:
            self._show("")
        self._show = None


def _new_line() -> Callable[[str], object]:
    """A line that can be written again and again, in a notebook or on a terminal."""
    ipython: Any = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        line = ipython.display.display({"text/plain": ""}, raw=True, display_id=True)
        return lambda text: line.update({"text/plain": text}, raw=True)
    if sys.stderr and sys.stderr.isatty():
        return lambda text: print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
    return lambda _: None
