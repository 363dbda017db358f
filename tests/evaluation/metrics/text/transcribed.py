"""Projects whose run `page` holds given texts, and scripted graders."""

import json

import pymupdf

from projects.adding import add_files
from projects.project import Project
from schema.answers import PageText, Reading
from schema.geometry import Box
from schema.labels import Label, Place
from schema.runs import Setup
from schema.schema_file import load_schema
from tests.evaluation.loopback import completion

READER = Setup(reader="vision", options={"base_url": "http://127.0.0.1:1/v1", "model": "Qwen/Qwen2.5-VL-7B-Instruct"})


def label(value, left=0.1, top=0.1, page=1, **more):
    place = Place(page=page, box=Box(left, top, left + 0.1, top + 0.02))
    return Label(value=value, places=(place,), **more).checked_by("Ada")


def make_project(folder, *documents):
    """Each document is its labels, and its pages' texts or a whole reading."""
    project = Project.create(folder / "project", load_schema("receipt"))
    for number, (labels, texts) in enumerate(documents, 1):
        with pymupdf.open() as pdf:
            for _ in [""] if isinstance(texts, Reading) else texts:
                pdf.new_page(width=200, height=200).insert_text((20, 20), f"Document {number}")
            pdf.save(folder / f"d{number}.pdf")
        add_files(project, [folder / f"d{number}.pdf"])
        project.labels.save(number, labels, "Ada")
    run = project.runs.start("page", READER, range(1, len(documents) + 1))
    for number, (_, texts) in enumerate(documents, 1):
        if not isinstance(texts, Reading):
            texts = Reading(pages=tuple(PageText(page=page, text=text) for page, text in enumerate(texts, 1)))
        project.runs.store(run.id, number, texts)
    return project


def saying(verdict, **how):
    def reply(request):
        tests = json.loads(request.parts)["tests"]
        return completion({"verdicts": [{"id": test["id"], "verdict": verdict, "why": "So."} for test in tests]}, **how)

    return reply
