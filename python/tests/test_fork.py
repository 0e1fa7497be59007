"""Scanners and forks. Each runs in a process of its own, so that a hang cannot stop pytest."""

import subprocess
import sys
import textwrap

PRELUDE = """
import os, signal, sys, threading, warnings
import ibfabric, pytest

warnings.filterwarnings("ignore", "This process .* is multi-threaded")

def in_child(work):
    "Forks, and lets the child end as a program does, so that it frees what it has."
    pid = os.fork()
    if pid == 0:
        signal.alarm(30)
        work()
        sys.exit()
    assert os.waitpid(pid, 0)[1] == 0

def is_refused(scanner):
    for call in [scanner.discover, lambda: scanner.query(ibfabric.mad.NodeInfo, "0")]:
        with pytest.raises(ibfabric.PortError, match="fork. Make a new Scanner"):
            call()
    scanner.close()
"""


def program(code):
    return PRELUDE + textwrap.dedent(code)


def run(code):
    done = subprocess.run(
        [sys.executable, "-c", program(code)], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_a_child_has_its_own_copy_of_an_idle_simulator():
    run("""
        scanner = ibfabric.Scanner(sim="demo")
        def work():
            assert len(scanner.discover().links) == 44
        in_child(work)
        work()
    """)


def test_a_child_is_refused_a_scanner_that_was_in_a_call():
    run("""
        in_call, forked = threading.Event(), threading.Event()
        def pause(*_):
            in_call.set()
            forked.wait()
        scanner = ibfabric.Scanner(sim="demo", progress=pause)
        thread = threading.Thread(target=scanner.discover, daemon=True)
        thread.start()
        in_call.wait()

        def work():
            is_refused(scanner)
            assert len(ibfabric.discover(sim="demo").links) == 44
        in_child(work)
        forked.set()
        assert len(scanner.discover().links) == 44
    """)


def test_a_child_leaves_a_real_port_to_its_parent(ibsim):
    code = """
        import gc, multiprocessing
        scanner = ibfabric.Scanner()
        def work():
            global scanner
            signal.alarm(30)
            is_refused(scanner)
            del scanner
            gc.collect()
        # Its children skip C's exit handlers, in which ibsim would remove the parent's device.
        child = multiprocessing.get_context("fork").Process(target=work)
        child.start()
        child.join()
        assert child.exitcode == 0
        assert len(scanner.discover().links) == 44
    """
    ibsim.python(program(code))


def test_a_child_can_open_a_real_port(ibsim):
    code = """
        def work():
            assert len(ibfabric.discover().links) == 44
        in_child(work)
    """
    ibsim.python(program(code))


def test_a_child_is_refused_ibsim_once_its_parent_has_used_it(ibsim):
    code = """
        import multiprocessing
        def work():
            signal.alarm(30)
            with pytest.raises(ibfabric.PortError, match="instead of by a fork"):
                ibfabric.discover()
        ibfabric.discover()
        child = multiprocessing.get_context("fork").Process(target=work)
        child.start()
        child.join()
        assert child.exitcode == 0
        assert len(ibfabric.discover().links) == 44
    """
    ibsim.python(program(code))
