import pytest

from projects.formats.answers.answers_csv import answers_csv
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.locales import locale_named
from schema.normalise import normalise
from tests.projects.formats.answers.sample import imported, project_of, saved, values


@pytest.fixture
def project(tmp_path):
    with project_of(tmp_path / "project") as project:
        yield project


@pytest.fixture
def load(project, tmp_path):
    return lambda text, **more: imported(project, saved(tmp_path, {"in.CSV": text}) / "in.CSV", **more)[0]


@pytest.mark.parametrize(
    "text",
    [
        "document,total,due_date\na,9.00,\n",
        "\ufeffFile;Our results\n\nFile name;TOTAL;Due Date\n;;\nscans/A.pdf;9.00;\n",
        "\tid\ttotal\tdue date\terror\n0\ta\t9.00\t\tNA\n",
    ],
)
def test_a_table_as_people_save_it(load, text):
    assert values(load(text)["a"].fields) == {"total": "9.00", "due_date": None}


def test_columns_are_mapped(load):
    assert values(load("file,Betrag\na,9.00\n", mapping={"Betrag": "total"})["a"].fields) == {"total": "9.00"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("document,date\na,46000\n", "line 2, date: 46000 is a spreadsheet's number"),
        ("document,invoice_number\na,1.2E+11\n", "exponent"),
        ("document,total\na,9,00\n", "3 cells"),
        ("document,total,Total\na,1,2\n", "two columns"),
        ("document,total\na,1\na,2\n", "already on line 2"),
        ("vendor,total\nShop,1\n", "no header"),
    ],
)
def test_an_unclear_table_is_refused(load, text, cause):
    with pytest.raises(Refusal, match=cause):
        load(text)


def test_answers_come_back_as_they_went_out(project, load):
    given = {"vendor": "=1+1", "customer": 'A, "B"\nC', "date": "46000", "tax": "N/A", "total": "-9.00"}
    reading = Reading(fields={name: Answer(value=value) for name, value in given.items()})
    text = answers_csv(project.schema, [("a", reading), ("b", Reading(error="timeout"))])
    assert "'=1+1" in text
    back = load(text)
    assert {name: value for name, value in values(back["a"].fields).items() if value} == given
    assert back["b"].error == "timeout"


def test_answers_are_stored_as_given(load):
    back = load("document,date,vendor\na,07/28/2026,N/A\nb,03/04/2026,None\n")
    assert values(back["a"].fields) == {"date": "07/28/2026", "vendor": "N/A"}
    assert values(back["b"].fields) == {"date": "03/04/2026", "vendor": "None"}


@pytest.mark.parametrize("tag", ["en-US", "de-DE", "id-ID", "ar-KW"])
@pytest.mark.parametrize("number", ["1.234", "-41.375", "60.000", "9.5", "1e-05", "1.5E+3", "0.30000000000000004"])
def test_a_json_number_keeps_its_meaning_in_any_locale(project, load, tag, number):
    schema, total = project.schema.in_locale(locale_named(tag)), project.schema.field("total")
    text = answers_csv(project.schema, [("a", Reading(fields={"total": Answer(value=number, number=True)}))])
    back = load(text)["a"].fields["total"]
    assert normalise(schema, total, back.value) == normalise(schema, total, number, number=True)
