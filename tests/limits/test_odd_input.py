"""Input that once crashed a parser, or was stored so that it couldn't be read back."""

import re
import sys

import pytest

from evaluation.metrics.text.markup import bare
from projects.project import Project
from schema.errors import Refusal
from schema.fields import Schema
from schema.runs import Prices
from schema.schema_file import parse_schema
from tests.limits.samples import contents, read_back, take
from tests.projects.formats.replies import reading_of

HUGE = "9" * 400
CHANGES = [
    ("set-native", "labels.jsonl", r'"page": 1, "box"', '"page": 99999, "box"'),
    ("set-native", "labels.jsonl", r'"xs": \[0.1', '"xs": [NaN'),
    ("set-native", "labels.jsonl", r'"word", \[0.1', '"word", [NaN'),
    ("set-native", "labels.jsonl", r'"number": 1', f'"number": {HUGE}'),
    ("set-native", "history.jsonl", r'"name":"Fee"', '"name":""'),
    ("set-docile", "annotations/a.json", r'"page": 0', '"page": 99999'),
    ("set-sroie", "c.json", r'"more"', r'"\\u200b": "x", "-": "y", "ß-": "z", "SS-"'),
    ("set-sroie", "c.json", r'"more"', r'"\\u001c"'),
    ("set-cord", "c.json", r'"width": 100', '"width": 1e-320'),
    ("set-cord", "c.json", r"rare.one", "ſ"),
    ("set-cord", "c.json", r"rare.one", "İ" * 200),
    ("set-funsd", "c.json", r'"Date:"', '"\u200b"'),
    ("set-labelme", "c.json", r'"imageWidth": 100', f'"imageWidth": {HUGE}'),
    ("set-labelme", "c.json", r'"new.one"', '"\u200b.x"'),
    ("set-foreign-studio", "tasks.json", r'"width": 40', '"width": 1e308'),
    ("set-foreign-studio", "tasks.json", r'"original_(width|height)": \d+', r'"original_\1": 5e-324'),
    ("set-foreign-studio", "tasks.json", r'"item_index": 0', f'"item_index": {HUGE}'),
    ("set-foreign-studio", "tasks.json", r"c.png", r"\\ud800.png"),
    ("set-foreign-studio", "tasks.json", r'"id": 1', r'"id": "\\ud800", "meta": 1'),
    ("set-foreign-studio", "config.xml", r"^", '<?xml version="1.0" encoding="no"?>'),
    ("set-label-studio", "tasks.json", r'"item_index": 0', f'"item_index": {HUGE}'),
    ("set-azure", "a.png.labels.json", r'"page": 1', f'"page": {HUGE}'),
    ("run-jsonl", "answers.jsonl", r'"page": 1, "box"', f'"page": {HUGE}, "box"'),
    ("run-jsonl", "answers.jsonl", r'"timeout"', r'["\\ud800"]'),
    ("run-jsonl", "answers.jsonl", r'"timeout"', "[" * 700 + "1" + "]" * 700),
    ("run-tagged", "tags.jsonl", r'"turns"', '"scores": [1e308, 1e308, 1e308], "turns"'),
    ("run-google", "a.json", r'"nanos": 500000000', '"nanos": 1e308'),
    ("run-google", "a.json", r'"year": 2026', '"year": 1e308'),
    ("run-azure", "a.json", r'"width": 100', '"width": 1e-320'),
    ("run-azure", "a.json", r'"amount": 9.0', '"amount": 1e999999999'),
    ("run-textract", "a.json", r'"PageNumber": 1', '"PageNumber": 1e300'),
]


def _survives(about, folder, project):
    before = contents(project)
    try:
        report = take(about, folder, project)
        (report.summary() + report.details()).encode(errors="surrogateescape")
    except Refusal:
        assert contents(project) == before
    else:
        read_back(project.folder, about)


@pytest.mark.parametrize(("name", "file", "old", "new"), CHANGES, ids=lambda part: ascii(part)[1:30])
def test_it_is_refused_or_stored_so_that_it_reads_back(sample, project, tmp_path, name, file, old, new):
    about, folder = sample(name)
    changed, count = re.subn(old, new, (folder / file).read_text(encoding="utf-8"))
    assert count
    (folder / file).write_text(changed, encoding="utf-8")
    with Project.create(tmp_path / "blank", Schema()) as blank:
        _survives(about, folder, blank if about.kind == "set" else project)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always Unicode")
@pytest.mark.parametrize("name", ["set-sroie", "set-funsd", "set-cord", "set-csv", "run-azure", "run-jsonl", "run-csv"])
def test_a_file_whose_name_is_not_utf8(sample, project, name):
    about, folder = sample(name)
    for file in list(folder.iterdir()):
        renamed = file.rename(file.with_stem("caf\udce9"))
    _survives(about._replace(entry=about.entry and renamed.name), folder, project)


def test_a_number_too_long_to_print_is_refused():
    fields = 'field = [{name = "a", kind = "money"}, {name = "b", kind = "money"}]\n'
    with pytest.raises(Refusal, match="40 digits"):
        parse_schema(fields + 'sum = [{total = "a", parts = ["b"], tolerance = "1e999999999"}]')
    with pytest.raises(Refusal, match="not valid TOML"):
        parse_schema(f"checks_needed = {'9' * 5000}")
    with pytest.raises(ValueError, match="40 digits"):
        Prices(page="1e-999999999")


def test_half_a_surrogate_pair_in_a_list_is_refused():
    assert "surrogate" in reading_of(r'{"error": [["\ud800"]]}').error


def test_markup_with_an_endless_entity():
    assert bare(f"a &#{'9' * 5000}; &#36;1").endswith("$1")


@pytest.mark.parametrize(("start", "repeated"), [("<input radio", " checked"), ("<input", " radio"), ("", "![a](")])
def test_markup_that_never_closes_is_kept_as_text(start, repeated):
    """Once each repeat searched to the end again, which at this length took minutes."""
    assert bare(text := start + repeated * 200_000) == text
