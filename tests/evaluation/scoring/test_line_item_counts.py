"""The counts of line items, which follow edits."""

import random

from evaluation.scoring import line_items
from evaluation.scoring.loading import LiveScorer
from evaluation.scoring.scores import Scores
from projects.project import Project
from schema.labels import Label, Row, TableLabel
from tests.evaluation.comparing.sets import add_table_run, make_table_set


def figures(scores):
    tables = scores.tables()
    if tables is None:
        return None
    parts = [line_items.Part(tables, type=type) for type in (None, "photo", "digital_pdf")]
    rows = line_items.by_part(tables, parts), line_items.by_outcome(tables)
    return line_items.total(tables), rows, tables.failed, tables.counted_warnings


def test_they_equal_a_fresh_count_after_any_edits(tmp_path):
    chance = random.Random(1)
    with Project.open(make_table_set(tmp_path, 8)) as project:
        add_table_run(project, "a", "......!!", ".xy1-+.x")
        scorer = LiveScorer(project, "a")
        for step in range(120):
            assert figures(scorer.scores) == figures(Scores(project.schema, scorer.scores.documents.values()))
            key = chance.choice(project.documents.ids())
            if step % 30 == 29:
                project.documents.remove(key)
            elif chance.random() < 0.3:
                project.documents.set_type(key, chance.choice(["photo", "digital_pdf"]))
            else:
                names = chance.sample(["Tea", "Cake", "Soup", "Napkin"], chance.randrange(4))
                table = TableLabel(rows=[Row(cells={"what": Label(value=name)}) for name in names])
                entry = chance.choice([None, table, table.checked_by("Ada"), table.checked_by("Ada")])
                project.labels.save(key, {"items": entry}, "Ada")
            scorer.refresh()
        assert figures(scorer.scores) == figures(LiveScorer(project, "a").scores)
