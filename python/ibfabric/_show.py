"""Tables and pictures as text and as HTML. What comes from the fabric stays text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from html import escape
from pathlib import Path

from ._arguments import StrPath

_MAX_CELL = 200


def cell(value: object) -> str:
    """A value on one short line, with no character that a terminal would obey."""
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    text = ", ".join(value[:_MAX_CELL]) if isinstance(value, list) else str(value)
    text = text if len(text) <= _MAX_CELL else text[: _MAX_CELL - 1] + "…"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def text_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def html_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the heading."""

    def line(tag: str, row: Iterable[str]) -> str:
        cells = (f'<{tag} style="text-align:left{_wrap(it)}">{escape(it)}</{tag}>' for it in row)
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(line("td", row) for row in rows[1:])
    return f"<table><thead>{line('th', rows[0])}</thead><tbody>{body}</tbody></table>"


def _wrap(text: str) -> str:
    return ";min-width:24em" if len(text) > 40 else ";white-space:nowrap"


def html(heading: str, *parts: str, note: str = "") -> str:
    """A block whose parts are HTML already. Jupyter reads no formulas between its dollar signs."""
    small = f"<p><small>{escape(note)}</small></p>" if note else ""
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
        f"<p><b>{escape(heading)}</b></p>{''.join(parts)}{small}</div>"
    )


def preformatted(text: str, limit: int = 60) -> str:
    lines = text.splitlines()
    more = [f"and {len(lines) - limit} more lines"] if len(lines) > limit else []
    shown = escape("\n".join(lines[:limit] + more))
    return f'<pre style="white-space:pre-wrap">{shown}</pre>'


class Svg(str):
    """The text of a self-contained SVG image, which a notebook shows as a picture."""

    def save(self, path: StrPath) -> None:
        """Write it to a file."""
        Path(path).write_text(self, encoding="utf-8")

    def __repr__(self) -> str:
        return f"<Svg of {len(self):,} characters>"

    def _repr_svg_(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        # Within a page, unlike in an <img>, its boxes and cables answer the pointer.
        # It shrinks to fit, but scrolls instead of becoming too small to read.
        least = int(self.partition(' width="')[2].partition('"')[0]) * 3 // 4
        style = f"max-width:100%;min-width:{least}px;height:auto"
        return f'<div style="overflow-x:auto"><svg style="{style}"{self.removeprefix("<svg")}</div>'
