import pytest
from hypothesis import given
from hypothesis import strategies as st

from projects.formats.answers.answer_lines import AnswerLines
from projects.formats.answers_json import answers_line
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Place
from tests.projects.formats.replies import reading_of

places = st.lists(
    st.builds(Place, page=st.integers(1, 9), box=st.just((0.1, 0.2, 0.3, 0.4)), printing=st.integers(0, 2)), max_size=3
).map(tuple)
answer = st.builds(
    Answer,
    value=st.none() | st.text(),
    places=places,
    confidence=st.none() | st.floats(0, 1),
    reason=st.none() | st.text(),
) | st.builds(Answer, value=st.sampled_from(["189.00", "-0.50", "1e3"]), number=st.just(True))
row = st.dictionaries(st.text(max_size=5), answer, max_size=3)


@given(row, st.dictionaries(st.text(max_size=5), st.lists(row, max_size=2).map(tuple), max_size=2), st.booleans())
def test_a_line_reads_back_the_same(fields, tables, failed):
    reading = Reading(fields=fields, tables=tables, error="timeout" if failed else None)
    line = answers_line("D1", reading)
    assert len(line.splitlines()) == 1
    assert reading_of(line) == reading


def test_an_indented_list_keeps_its_numbers_as_written(tmp_path):
    path = tmp_path / "answers.json"
    path.write_text('[\n {"document": 7,\n  "fields": {"total": 189.00, "paid": true, "tax": NaN}}\n]')
    fields = {"total": Answer(value="189.00", number=True), "paid": Answer(value="true"), "tax": Answer()}
    assert dict(AnswerLines(path).readings(Schema(), {})) == {"7": Reading(fields=fields)}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"document": "A", "fields": {}}', "already answered on line 1"),
        ('{"document": "B", "fields": {"total": "9', "not valid JSON"),
        ('{"document": "B", "total": "9"}', 'inside "fields"'),
        ('{"fields": {}}', "must name the document"),
        ('{"document": "B", "fields": {"a": 1, "a": 2}}', "given twice"),
        ('{"document": "B", "fields": {"a": {"value": 1, "box": [10, 20, 300, 40]}}}', "0..1"),
        ('{"document": "B", "fields": {"a": {"value": 1, "confidence": "high"}}}', "confidence"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    path = tmp_path / "answers.jsonl"
    path.write_text('{"document": "A", "fields": {}}\n\n' + line)
    with pytest.raises(Refusal, match=f"line 3: .*{cause}"):
        dict(AnswerLines(path).readings(Schema(), {}))
