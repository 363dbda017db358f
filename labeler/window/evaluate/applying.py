"""Which views have nothing to show for a run, and why. Those step back into the More menu."""

from functools import cache

from evaluation.testsets.versions import versions
from projects.project import Project
from projects.store.queries.run_contents import RunContents
from schema.fields import Schema
from schema.schema_file import built_in_schema


def why_not(project: Project, contents: RunContents) -> dict[str, str]:
    """Returns the reason for each view that doesn't apply, by its title."""
    schema = project.schema
    needs = {
        "Tables": (schema.tables, "the schema has no table"),
        "Confidence": (contents.confidences, "this run gives no confidences"),
        "Boxes": (contents.boxes, "this run gives no boxes"),
        "Text": (contents.text, "this run holds no page text"),
        "DocILE": (contents.mentions or _is_dociles(schema), "for projects with DocILE's fields"),
        "Test sets": (versions(project), "none is frozen yet"),
    }
    return {title: reason for title, (need, reason) in needs.items() if not need}


def _is_dociles(schema: Schema) -> bool:
    return 2 * sum(field.name in _dociles_fields() for field in schema.fields) > len(schema.fields)


@cache
def _dociles_fields() -> frozenset[str]:
    return frozenset(field.name for field in built_in_schema("docile").fields)
