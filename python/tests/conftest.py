import subprocess
import sys

import pytest
from ibsim import Ibsim

import ibfabric


@pytest.fixture
def scanner():
    with ibfabric.Scanner(sim="demo") as scanner:
        yield scanner


@pytest.fixture
def demo(scanner):
    return scanner.discover()


@pytest.fixture
def edited(demo, tmp_path):
    """Makes a topology file of the demo fabric with some text replaced."""

    def edit(*replacements):
        text = demo.to_topology()
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        path = tmp_path / "edited.topo"
        path.write_text(text)
        return path

    return edit


@pytest.fixture
def command():
    """Runs the command that the package installs."""

    def run(*args):
        line = [f"{sys.prefix}/bin/ibfabric", *map(str, args)]
        return subprocess.run(line, capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def ibsim(demo):
    """ibsim, serving the demo fabric to programs on node01. It has no subnet manager at first."""
    with Ibsim(demo.to_topology()) as ibsim:
        yield ibsim
