"""Tables and pictures as text and as HTML. What comes from the fabric stays text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from html import escape
from pathlib import Path

from ._arguments import StrPath

__all__ = ["Html", "Svg"]

_MAX_CELL = 200
_MAX_TEXT_CELL = 48
_MAX_LINES = 60


def cell(value: object) -> str:
    """A value on one short line, with no character that a terminal would obey."""
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, (tuple, list)):
        value = ", ".join(map(str, value[:_MAX_CELL]))
    text = _cut(str(value), _MAX_CELL)
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def text_table(rows: Sequence[Sequence[str]]) -> str:
    rows = [[_cut(text, _MAX_TEXT_CELL) for text in row] for row in rows]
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
    bold = f"<p><b>{escape(heading)}</b></p>" if heading else ""
    small = f"<p><small>{escape(note)}</small></p>" if note else ""
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
        f"{bold}{''.join(parts)}{small}</div>"
    )


def shortened(text: str) -> str:
    lines = text.splitlines()
    more = [f"and {len(lines) - _MAX_LINES} more lines, which print() shows"]
    return "\n".join(lines if len(lines) <= _MAX_LINES else lines[:_MAX_LINES] + more)


def preformatted(text: str) -> str:
    return f'<pre style="white-space:pre-wrap">{escape(text)}</pre>'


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
        least = int(self.partition(' width="')[2].partition('"')[0]) * 65 // 100
        style = f"max-width:100%;min-width:{least}px;height:auto"
        return f'<div style="overflow-x:auto"><svg style="{style}"{self.removeprefix("<svg")}</div>'


class Html(str):
    """The text of a self-contained web page, which a notebook shows in a frame."""

    def __repr__(self) -> str:
        return f"<Html of {len(self):,} characters>"

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and script apart from the notebook's.
        return (
            '<iframe title="ibfabric report" sandbox="allow-scripts allow-forms allow-modals" '
            f'style="width:100%;height:760px;border:0" srcdoc="{escape(self)}"></iframe>'
        )
