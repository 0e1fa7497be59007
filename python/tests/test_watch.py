"""`Scanner.watch`."""

import os
import pickle
import re
import signal
import threading
import typing

import polars as pl
import pytest

import ibfabric
from ibfabric import _words


def test_it_gives_an_update_for_each_interval(scanner):
    first, second, third = scanner.watch(interval=10, count=3)
    assert (third.sweep.time - second.sweep.time).total_seconds() == pytest.approx(10, abs=0.01)
    assert (first.rates, first.events, third.events) == (None, (), ())
    assert (first.complete, first.skipped) == (True, 0)
    assert 0 < first.duration < 1
    assert first.fabric["node07"].ports[1].peer.node.name == "leaf1"
    assert pl.DataFrame(second.rates)["errors_per_minute"].max() == pytest.approx(120, rel=0.1)


def test_an_event_has_the_key_of_checks_finding_and_pickles(scanner):
    (event,) = scanner.watch(count=5).events()
    assert (event.kind, event.phase, event.hosts) == ("errors", "start", ("node04",))
    assert event.key == scanner.check().findings[0].key
    assert str(event).endswith(f"affects node04 [{event.key}]")
    assert pickle.loads(pickle.dumps(event)) == event
    assert pl.DataFrame([event])["kind"].to_list() == ["errors"]


def test_it_takes_the_rules_of_check(scanner):
    key = scanner.check().findings[0].key
    for rules in [{"known": key.encode()}, {"hosts": "node[05-06]"}, {"ignore": "errors-rising"}]:
        assert list(scanner.watch(count=3, **rules).events()) == []
    with pytest.raises(ibfabric.InvalidError):
        scanner.watch(interval=0)


def test_its_metrics_have_each_kind_of_event(scanner, tmp_path):
    (update,) = scanner.watch(count=1)
    kinds = re.findall(r'ibfabric_events_total\{kind="(.*)"', update.metrics())
    assert kinds == list(typing.get_args(_words.EventKind))
    update.save_metrics(tmp_path / "ib.prom")
    assert (tmp_path / "ib.prom").read_text() == update.metrics()


def test_it_goes_on_after_ctrl_c(scanner):
    monitor = scanner.watch()
    events = monitor.events()
    next(events)
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        next(events)
    assert next(monitor).complete
