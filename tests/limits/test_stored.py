import json

from projects.project import Project
from schema.fields import FieldDef, Schema


def test_a_schema_that_was_stored_before_a_limit_still_opens(tmp_path):
    pattern = "|".join(f"A{number:05}" for number in range(4000))
    with Project.create(tmp_path, Schema(fields=(FieldDef(name="code"),))) as project:
        body = json.dumps({"fields": [{"name": "code", "pattern": pattern}]})
        with project.database.transaction():
            project.database.execute("UPDATE schemas SET body = ?", [body])
    with Project.open(tmp_path) as project:
        assert project.schema.fields[0].pattern == pattern
