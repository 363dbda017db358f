import pytest

from evaluation.metrics.causes.whole_run import worst_documents
from evaluation.metrics.completeness import what_complete_means
from evaluation.scoring.loading import score_run
from projects.project import Project
from schema.schema_file import parse_schema
from schema.words import PageWords
from tests.evaluation.comparing.sets import add_run, make_set
from tests.projects.travel import labelled_travel, store_run


@pytest.mark.parametrize(
    ("field", "table", "said"),
    [
        ("false", "false", "gets right every field, and invents no field. Line items don't count"),
        ("true", "false", "gets right Total, and invents no field. Other fields and line items don't count"),
        ("true", "true", "gets right Total, and every cell of Items, and invents no field. Other fields don't count"),
    ],
)
def test_it_says_what_this_schema_requires(field, table, said):
    schema = parse_schema(f"""
field = [{{ name = "total", kind = "money", required = {field} }}, {{ name = "shop", kind = "text" }}]
table = [{{ name = "items", required = {table}, column = [{{ name = "name", kind = "text" }}] }}]
""")
    assert said in what_complete_means(schema, [])


def test_only_documents_that_fail_are_among_the_worst_and_a_turned_page_is_named(tmp_path):
    with Project.open(make_set(tmp_path, 4)) as project:
        add_run(project, "new", "...x")
        scores = score_run(project, "new")
        pages = [PageWords(page=1, words=(), source="ocr", aspect=1, turn=180)]
        [worst] = worst_documents(scores.schema, list(scores.documents.values()), lambda _: pages)
    assert (worst.name, worst.about) == ("d4", "1 value, page 1 is upside down")


def test_it_speaks_only_of_the_classes_that_have_documents(tmp_path):
    with labelled_travel(tmp_path) as project:
        store_run(project, "run", {"total": "90.00"}, {"total": "12.00"})
        scores = score_run(project, "run")
        hotel, train, _ = scores.documents.values()
    alone = what_complete_means(scores.schema.of_class(train.inputs.class_name), [train])
    assert what_complete_means(scores.schema, [train]) == alone != what_complete_means(scores.schema, [hotel, train])
