"""Each `Literal` lists just the words that the library has.

Rust cannot list the variants of most enums, so those are read from its source.
"""

import dataclasses
import re
import typing

import pytest
from ibsim import ROOT

import ibfabric
from ibfabric import _words, mad

SOURCES = [path.read_text() for path in ROOT.glob("ib*/src/**/*.rs")]


def words(literal):
    return set(typing.get_args(literal))


def block(start):
    """The lines of the one item that starts so, up to its closing brace."""
    pattern = re.compile(rf"^( *){start}[^\n]*\{{\n(.*?)^\1\}}", re.MULTILINE | re.DOTALL)
    (found,) = [match[2] for source in SOURCES for match in pattern.finditer(source)]
    return found


def variants(enum, visibility="pub"):
    """An enum's variants as words: `SlowestHop` is `slowest-hop`."""
    names = re.findall(r"^    ([A-Z]\w*)", block(rf"{visibility} enum {enum}\b"), re.MULTILINE)
    return {re.sub(r"(?<!^)(?=[A-Z])", "-", name).lower() for name in names}


@pytest.mark.parametrize(
    "enum", ["NodeKind", "PortState", "PhysState", "Width", "Speed", "SmState"]
)
def test_the_words_of_the_wire(enum):
    labels = re.findall(r'= \w+ "(.*)",', block(f"pub enum {enum}:"))
    if enum == "NodeKind":
        labels = map(str.lower, labels)
    assert words(getattr(_words, enum)) == set(labels)


def test_the_words_of_enums():
    # A status has a number in its word, and "other" is for a failure of a later ibmad.
    failures = variants("Failure") - {"status"} | {"other"}
    reasons = variants("NoReading") - {"failed", "limited"} | {"limited-member"}
    expected = {
        _words.Severity: variants("Severity"),
        _words.Phase: variants("Phase"),
        _words.Layer: variants("Layer"),
        _words.Outcome: variants("Outcome"),
        _words.Break: variants("Break"),
        _words.ChangeCode: variants("Change") | {"unseen"},
        _words.FixCode: variants("Kind", "pub.in crate::analyze."),
        _words.Cause: variants("Cause") - {"failed"} | failures,
        _words.NoReading: reasons | failures,
        _words.Unavailable: variants("Unavailable") - {"silent", "unread"} | reasons | failures,
    }
    texts = {text for source in SOURCES for text in re.findall(r'"([a-z-]+)"', source)}
    for literal, known in expected.items():
        assert words(literal) == known
        assert known - {"unseen"} <= texts


def test_the_words_that_are_only_text():
    statuses = re.findall(r'"(\w+)"', block(r"pub fn status\(&self\) -> &'static str"))
    assert words(_words.StageStatus) == set(statuses)
    attributes = re.findall(r"(\w+)::NAME", block(r"pub fn attribute\(self\) -> &'static str"))
    assert words(_words.GapAttribute) == set(attributes)
    (explain,) = [source for source in SOURCES if "pub struct Explanation" in source]
    explain = explain.partition("#[cfg(test)]")[0]
    assert words(_words.ExplanationCode) == set(re.findall(r'"([a-z][a-z-]*)"', explain))
    roles = re.findall(r'\("([a-z-]+)",', block(r"fn words\(self\) -> \(&'static str"))
    assert words(_words.PortRole) == set(roles)


def test_the_words_that_the_library_lists(scanner, demo, tmp_path):
    assert words(_words.Counter) == set(scanner.counters(demo)[0].counters)
    (tmp_path / "plan").write_text(demo.to_plan())
    routed = scanner.survey(routes=True, physical=True)
    stages = routed.check(baseline=demo, plan=tmp_path / "plan", hosts="node01").stages
    assert words(_words.StageCode) == {stage.code for stage in stages}
    with pytest.raises(ibfabric.InvalidError) as caught:
        demo.check(ignore="?")
    assert words(_words.FindingCode) == set(str(caught.value).partition("are ")[2].split(", "))
    with pytest.raises(ibfabric.InvalidError) as caught:
        ibfabric.health(ignore="?")
    assert words(_words.HealthCode) == set(str(caught.value).partition("are ")[2].split(", "))


def test_no_field_with_a_fixed_word_is_a_plain_str():
    fixed = {"kind", "state", "phys_state", "width", "speed", "severity", "code", "status", "cause"}
    fixed |= {"layer", "outcome", "unread", "counter", "attribute", "best_width", "best_speed"}
    classes = [getattr(module, name) for module in [ibfabric, mad] for name in module.__all__]
    for record in filter(dataclasses.is_dataclass, classes):
        for name, hint in typing.get_type_hints(record).items():
            assert name not in fixed or "Literal" in str(hint), f"{record.__name__}.{name}"
