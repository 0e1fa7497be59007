"""What a release promised to Python programs. `released/README.md` says how to add a release."""

import dataclasses
import functools
import gzip
import inspect
import pickle
from pathlib import Path

import pyarrow as pa
import pytest

import ibfabric

ROOT = Path(__file__).parents[2]
RELEASES = sorted(path for path in (ROOT / "released").iterdir() if path.is_dir())
FREEZE = ROOT / "target/tmp/freeze"  # `make freeze` takes its files from here.
PROTOCOLS = {
    *("__arrow_c_stream__", "__bool__", "__contains__", "__enter__", "__exit__"),
    *("__getitem__", "__iter__", "__len__", "_repr_html_", "_repr_svg_"),
}


def parameters(name, function):
    """A line for each way to pass an argument, and one for those that must be passed."""
    required = []
    for position, it in enumerate(inspect.signature(function).parameters.values()):
        default = "" if it.default is it.empty else f" = {it.default!r}"
        if it.kind is it.POSITIONAL_OR_KEYWORD:
            yield f"{name}({position}: {it.name}{default})"
        yield f"{name}({it.name}{default})"
        if it.default is it.empty:
            required.append(it.name)
    yield f"{name} needs only {required}"


def members(name, cls):
    own = [base for base in cls.__mro__ if base.__module__.startswith("ibfabric")]
    for base in cls.__mro__[1:-1]:
        if base not in own or base.__name__ in ibfabric.__all__ + ibfabric.mad.__all__:
            yield f"{name} is a {base.__name__}"
    if dataclasses.is_dataclass(cls):
        yield from (f"{name}.{it.name}" for it in dataclasses.fields(cls) if it.name[0] != "_")
    for member in {member for base in own for member in vars(base)}:
        if member.startswith("_") and member not in PROTOCOLS:
            continue
        yield f"{name}.{member}"
        value = inspect.getattr_static(cls, member)
        if inspect.isfunction(value) and not member.startswith("_"):
            yield from parameters(f"{name}.{member}", value)
        elif isinstance(value, (property, functools.cached_property)):
            yield f"{name}.{member} is not called"


def names():
    for module in [ibfabric, ibfabric.mad]:
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            yield name
            if inspect.isclass(value):
                yield from members(name, value)
            elif inspect.isfunction(value):
                yield from parameters(name, value)
    # The other classes are made only by the package.
    yield from parameters("ibfabric.Scanner", ibfabric.Scanner)


def columns(scanner, demo):
    sweep, report = scanner.counters(demo), scanner.check()
    tables = {
        "nodes": demo.nodes,
        "ports": demo.ports,
        "links": demo.links,
        "gaps": demo.gaps,
        "sweep": sweep,
        "unread": sweep.unread,
        "errors": sweep.errors(),
        "rates": scanner.rates(demo),
        "findings": report.findings,
        "stages": report.stages,
        "changes": demo.diff(demo).changes,
    }
    for name, table in tables.items():
        for column in pa.table(table).schema:
            yield f"column of {name}: {column.name}: {column.type}"


def test_the_package_keeps_all_released_names_and_columns(scanner, demo):
    current = {*names(), *columns(scanner, demo)}
    FREEZE.mkdir(parents=True, exist_ok=True)
    (FREEZE / "python.txt").write_text("".join(f"{line}\n" for line in sorted(current)))
    assert RELEASES
    for release in RELEASES:
        promised = (release / "python.txt").read_text().splitlines()
        assert [line for line in promised if line not in current] == []


def test_what_a_release_stores_can_be_pickled(scanner, demo):
    objects = demo, demo["node07"], demo.links[0], scanner.trace("node01", "node20")
    FREEZE.mkdir(parents=True, exist_ok=True)
    (FREEZE / "objects.pickle.gz").write_bytes(gzip.compress(pickle.dumps(objects)))
    assert pickle.loads(pickle.dumps(objects))[:3] == objects[:3]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_released_pickles_open(release):
    stored = gzip.decompress((release / "objects.pickle.gz").read_bytes())
    fabric, node, link, trace = pickle.loads(stored)
    assert str(fabric) == "3 switches, 36 CAs, 44 cables"
    assert node == fabric["node07"]
    assert hash(node) == hash(fabric["node07"])
    assert node.ports[1].peer.node.neighbors[0].name == "spine1"
    assert link.a.peer == link.b
    assert trace.hops[0].entry.peer == trace.source
