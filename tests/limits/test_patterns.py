import pytest
import regex

from schema import patterns
from schema.fields import FieldDef, Schema
from schema.limits import PATTERN_SECONDS
from schema.normalise import find_spans, normalise


@pytest.mark.parametrize(
    "pattern",
    [
        "a{999999999}",
        "(a{1000}){1000}",
        "(?:" * 18 + "a" + ")+" * 18,
        "(?:" * 14 + "a" + "){2}" * 14,
        "(?x) ( a { 1 000 } # )\n ) { 1000 }",
        "(a{1000}[)](?#x)){1000}",
    ],
)
def test_a_pattern_that_would_fill_memory_as_it_compiles_is_refused(pattern):
    with pytest.raises(ValueError, match="limit of 100,000 parts"):
        FieldDef(name="code", pattern=pattern)


@pytest.mark.parametrize("pattern", ["(" * 2000 + ")" * 2000, "(?V0)(?V1)a", "(?a)(?u)a"], ids=len)
def test_whatever_stops_it_compiling_is_explained(pattern):
    with pytest.raises(ValueError, match=r"nested too deeply|no regular expression"):
        FieldDef(name="code", pattern=pattern)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?", "DE89 3704 0044 0532 0130 00"),
        (r"(?x) (\w+ (\.\w+)*)+ @ ((\w+-?)+ \.)+ \w{2,}  # an address", "a.b@c.de"),
        (r"\d{1,1000000}", "12"),
        ("|".join(f"shop {at}" for at in range(1500)), "shop 1499"),
        (r"^?\d+\\$", "12\\"),
    ],
    ids=["iban", "email", "large bound", "long list", "odd anchors"],
)
def test_ordinary_patterns_are_taken(pattern, text):
    field = FieldDef(name="code", kind="code", pattern=pattern)
    assert normalise(Schema(), field, text).fits and find_spans(Schema(), field, text)


@pytest.mark.parametrize(("match", "pattern"), [("whole", r"(11|1)+-B"), ("contains", r"(1|11)+-B")])
def test_the_full_timeout_is_paid_once_and_good_values_still_match(monkeypatch, match, pattern):
    field, given = FieldDef(name="code", kind="code", pattern=pattern, match=match), []

    class Watched:
        def __init__(self, *arguments):
            self.compiled = compile(*arguments)

        def __getattr__(self, method):
            def watched(text, **settings):
                given.append(settings["timeout"])
                return getattr(self.compiled, method)(text, **settings)

            return watched

    compile = regex.compile
    with monkeypatch.context() as patch:
        patch.setattr(regex, "compile", Watched)
        patterns.compiled(field.pattern)
    values = [normalise(Schema(), field, f"{'1' * 50}-C{at}-B") for at in range(500)]
    assert all("takes too long" in value.note for value in values)
    assert given[0] == PATTERN_SECONDS and max(given[2:]) < PATTERN_SECONDS / 100
    assert normalise(Schema(), field, "No. 111-b").text == "111-b"
