"""Prints the ports found, the seconds for discovery, and the seconds to put them in polars."""

from time import perf_counter

import polars

import ibfabric

start = perf_counter()
fabric = ibfabric.discover()
discovered = perf_counter()
ports = polars.DataFrame(fabric.ports)
converted = perf_counter()

assert fabric.complete
print(ports.height, discovered - start, converted - discovered)
