"""DocILE predictions: a list of boxes for each document, in a file for each task or in one for both."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from projects.formats.answers.mentions import NamedMention, reading_of
from projects.formats.docile.files import TABLE, Extraction, parsed
from projects.formats.files import read_text
from projects.formats.set_files import is_json
from projects.names.answered import answered_documents, document_of
from projects.names.known import Catalogue, Known
from projects.project import Project
from projects.system.paths import inside
from projects.system.progress import Monitor
from schema.answers import Mention, Reading
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Place

MOST_ON_A_PAGE = 1000
"""For one task. The official scorer has the same limit."""
_PREDICTIONS = TypeAdapter(dict[str, list[Extraction]])
_Tasks = dict[str, dict[str, list[Extraction]]]


def recognises(start: str) -> bool:
    return '"fieldtype"' in start and bool(re.match(r'\s*\{\s*"[^"]*"\s*:\s*\[', start))


def read_readings(project: Project, path: Path, monitor: Monitor) -> tuple[dict[str, Reading], list[str]]:
    """Returns the readings by document name, and notes for the report."""
    names, tasks = _read_tasks(path)
    if not tasks:
        raise Refusal(f"{path.name} holds no predictions.")
    for task, by_document in tasks.items():
        _refuse_invalid(task, by_document)
    schema = project.schema
    readings = {}
    documents = answered_documents(names, Catalogue.of(project), path).documents
    for done, name in enumerate(names):
        monitor.report(done, len(names), "Reading predictions")
        listed = (each for task in tasks.values() for each in enumerate(task.get(name, ())))
        text_at = _text_finder(project, documents.get(name))
        readings[name] = reading_of((_named(schema, *each) for each in listed), text_at)
    notes = [
        f"There are no {task} predictions. To score both tasks, import a folder that holds both files."
        for task in ("KILE", "LIR")
        if task not in tasks
    ]
    return readings, notes


def _read_tasks(path: Path) -> tuple[list[str], _Tasks]:
    """Returns the documents' names, and their predictions by task."""
    names: dict[str, None] = {}
    tasks: _Tasks = defaultdict(dict)
    sources: dict[tuple[str, str], Path] = {}
    for file in _files(path):
        for name, listed in parsed(_PREDICTIONS, read_text(file), file.name, "a DocILE predictions file").items():
            names[name] = None
            for each in listed:
                task = "KILE" if each.line_item_id is None else "LIR"
                first = sources.setdefault((task, name), file)
                if first != file:
                    raise Refusal(f"{first.name} and {file.name} both hold {task} predictions for {name}. Keep one.")
                tasks[task].setdefault(name, []).append(each)
    return list(names), tasks


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    names = (file.name for file in path.iterdir() if is_json(file) and not file.name.startswith("."))
    return [inside(path.resolve(), name) for name in sorted(names)]


def _refuse_invalid(task: str, by_document: dict[str, list[Extraction]]) -> None:
    if len({each.score is None for listed in by_document.values() for each in listed}) > 1:
        raise Refusal(f"Some {task} predictions have a score and some don't. Give all of them one, or none.")
    for name, listed in by_document.items():
        page, count = Counter(each.page for each in listed).most_common(1)[0]
        if count > MOST_ON_A_PAGE:
            raise Refusal(f"{name} has {count:,} {task} predictions on page {page}; the limit is {MOST_ON_A_PAGE:,}.")
        for each in listed:
            if min(each.bbox) < 0 or max(each.bbox) > 1:
                raise Refusal(
                    f"{name}, {each.fieldtype}: a box is in 0..1 of the page. Divide by the page's width and height."
                )


def _named(schema: Schema, position: int, given: Extraction) -> NamedMention:
    mention = Mention(
        place=given.place,
        position=position,
        text=given.text,
        score=given.score,
        item=given.line_item_id,
        ap_only=given.use_only_for_ap,
    )
    if given.line_item_id is None:
        return NamedMention("", given.fieldtype, mention)
    tables = [table for table in schema.tables if table.column(given.fieldtype)] or schema.tables
    return NamedMention(tables[0].name if tables else TABLE, given.fieldtype, mention)


def _text_finder(project: Project, document: Known | None) -> Callable[[Place], str]:
    """Returns a function that gives the set's words under a box."""
    words = cache(lambda: document and project.set_words.get(document_of(project, document).id))

    def text_at(place: Place) -> str:
        given = words()
        if not given or place.page > len(given.pages):
            return ""
        return " ".join(word.text for word in given.pages[place.page - 1] if place.box.contains(*word.box.centre))

    return text_at
