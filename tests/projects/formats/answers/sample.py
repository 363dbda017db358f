"""Small responses in each service's shape, and a project for them."""

import json

from projects.formats.answers.importing import import_run
from projects.project import Project
from schema.documents import Page
from schema.schema_file import built_in_schema


def project_of(folder, schema="invoice", names=("a", "b")):
    project = Project.create(folder, built_in_schema(schema) if isinstance(schema, str) else schema)
    for name in names:
        project.documents.insert(name, f"hash-{name}", ".png", "photo", [Page(100, 200)])
    return project


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return folder


def imported(project, path, format=None, **options):
    """The readings by document name, and the report."""
    report = import_run(project, path, "theirs", format=format, replace=True, **options)
    readings = project.runs.readings(report.run.id)
    return {project.documents.get(key).name: reading for key, reading in readings.items()}, report


def values(answers):
    return {name: answer.value for name, answer in answers.items()}


def expense(type, text, sure=90, **more):
    box = {"Left": 0.5, "Top": 0.25, "Width": 0.25, "Height": 0.25}
    value = {"Text": text, "Confidence": sure, "Geometry": {"BoundingBox": box}}
    return {"Type": {"Text": type, "Confidence": 99}, "ValueDetection": value, "PageNumber": 1, **more}


def textract(*fields, index=1, rows=(), **more):
    groups = [{"LineItems": [{"LineItemExpenseFields": row} for row in rows]}]
    return {"ExpenseDocuments": [{"ExpenseIndex": index, "SummaryFields": fields, "LineItemGroups": groups}], **more}
