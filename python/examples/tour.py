"""A tour of the package, on the simulator. On a cluster, leave out `sim` and run it as root."""

import tempfile
from pathlib import Path

import polars as pl

import ibfabric

fabric = ibfabric.discover(sim="demo")
print(fabric)
print(fabric["node07"].ports[1].peer)
print(pl.DataFrame(fabric.links))

with tempfile.TemporaryDirectory() as folder:
    fabric.save(Path(folder, "monday.json"))
    old = ibfabric.load(Path(folder, "monday.json"))
    fabric.draw().save(Path(folder, "fabric.svg"))
print(fabric.diff(old) or "Nothing has changed.")

with ibfabric.Scanner(sim="demo") as scanner:
    print(scanner.check())
    print(scanner.why("node07"))
    print(scanner.counters(fabric))
