"""Public JSON Schemas, gold and answers, scored with no setting of ours."""

import pytest

from tests.benchmarks.docubench import failures, judged, scored


@pytest.mark.parametrize(
    ("gold", "schema", "files"),
    [
        ("docubench/labels/*.json", "../schemas/{name}", 25),
        ("extract-bench/*/*.gold.json", "schema.json", 8),
        ("nda/gold/*.json", "../schema.json", 83),
    ],
)
def test_each_gold_file_has_no_failure_against_itself(shared_data, gold, schema, files):
    paths = sorted(shared_data.glob(gold))
    assert len(paths) == files
    for path in paths:
        scores = scored(path.parent / schema.format(name=path.name), path, path)
        tables = scores.tables()
        assert (path.name, failures(scores)) == (path.name, [])
        assert scores.counts().correct + (tables.cells()["match"] if tables else 0) > 0


def test_we_find_no_failure_just_where_docubench_gives_full_marks(shared_data):
    answers = list(judged(shared_data / "docubench"))
    assert (len(answers), [each for each in answers if not each.agrees]) == (150, [])
