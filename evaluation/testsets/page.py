"""The page that a frozen set carries."""

from collections.abc import Mapping
from concurrent.futures import wait
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

from evaluation.html.crops import Framer
from evaluation.html.page import render_page
from evaluation.testsets import pictures
from evaluation.testsets.card import data_card, origin_text
from evaluation.testsets.content import Member, SetContent
from evaluation.testsets.left_out import LeftOut
from evaluation.testsets.manifest import PAGE, PICTURES, Manifest
from evaluation.testsets.splits import sizes_reached
from projects.project import Project
from projects.system.progress import Monitor
from projects.system.workers import WorkerError, Workers
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Check, Label, TableLabel
from schema.wording import plural, some

_PAGE_SECONDS = 60
_WAKE_SECONDS = 0.2


def write_page(
    project: Project,
    folder: Path,
    manifest: Manifest,
    content: SetContent,
    left_out: LeftOut,
    files: Mapping[str, str],
    monitor: Monitor,
) -> list[str]:
    """Gives notes on what it lacks. Pictures are files beside it, so a browser loads only those that are looked at."""
    (folder / PICTURES).mkdir()
    phrases: dict[str, int] = {}
    sheets = [_Sheet(content.schema, member, phrases) for member in content.members]
    documents, failed = [], []
    with Workers(background=True) as workers:
        tasks = []
        for member, sheet in zip(content.members, sheets, strict=True):
            monitor.stop_if_cancelled()
            source, framer = project.source(member.document), Framer(project, member.document)
            turns = [framer.whole_page(number).turn for number in source.page_numbers]
            call = (source, turns, sheet.marks, folder / PICTURES / member.document.hash[:20])
            tasks.append(workers.submit(pictures.draw_pages, *call, timeout=_PAGE_SECONDS * len(turns)))
        for done, (member, sheet, task) in enumerate(zip(content.members, sheets, tasks, strict=True)):
            monitor.report(done, len(tasks), "Drawing pages")
            while wait([task], _WAKE_SECONDS).not_done:
                monitor.stop_if_cancelled()
            document, pages = member.document, []
            try:
                pages = task.result()
            except (Refusal, WorkerError) as error:
                failed.append(f"{document.name} ({error})")
            about = {"name": document.name, "type": document.type, "split": member.split, "tags": sorted(document.tags)}
            documents.append(about | {"file": quote(files[document.hash]), "pages": pages, **sheet.answers})
    page = render_page(
        "test_set.html",
        styles=["test_set.css"],
        scripts=["test_set.js"],
        images="data: 'self' file:",
        manifest=manifest,
        schema=content.schema,
        card=data_card(content),
        sizes=sizes_reached(content, manifest.shares),
        left_out=left_out.lines(named=False),
        data={"documents": documents, "phrases": list(phrases), "width": pictures.WIDTH, "margin": pictures.MARGIN},
    )
    (folder / PAGE).write_bytes(page.encode(errors="replace"))
    return [f"{PAGE} has no pictures of {plural(len(failed), 'document')}: {some(failed)}."] if failed else []


class _Sheet:
    """One document's tests. Fields have the numbers that they have in the window, and cells are numbered on."""

    def __init__(self, schema: Schema, member: Member, phrases: dict[str, int]) -> None:
        self.marks: list[pictures.NumberedPlace] = []
        self._phrases, truth = phrases, member.truth
        fields = truth.field_defs(schema)
        numbers = count(len(fields) + 1)
        tests = [
            self._test(number, field.name, label)
            for number, field in enumerate(fields, 1)
            if (label := truth.fields.get(field.name))
        ]
        tables = []
        for table in schema.tables:
            if labelled := truth.tables.get(table.name):
                cells = [
                    self._test(next(numbers), f"row {at} · {column.name}", cell)
                    for at, row in enumerate(labelled.rows, 1)
                    for column in table.columns
                    if (cell := row.cells.get(column.name))
                ]
                about = f"{plural(len(labelled.rows), 'row')}; {_checked(labelled)}"
                tables.append({"name": table.name, "about": about, "tests": cells})
        self.answers = {"tests": tests, "tables": tables}

    def _test(self, number: int, name: str, label: Label) -> list[Any]:
        """[number, name, value, printed, remark, checks, origin, whether its place is checked]."""
        badged = set()
        for place in label.places:
            self.marks.append(pictures.NumberedPlace(number, place, (place.page, place.printing) not in badged))
            badged.add((place.page, place.printing))
        remarks = [f"absent: {label.reason.replace('_', ' ')}"] if label.reason else []
        remarks += ["inferred"] * (label.state == "inferred")
        remarks += ["no box"] * bool(label.value and not label.places) + ["place not checked"] * (not label.settled)
        said = (", ".join(remarks), _checked(label), origin_text(label))
        phrases = [self._phrases.setdefault(each, len(self._phrases)) for each in said]
        printed = label.printed if label.printed != label.value else None
        return [number, name, label.value, printed, *phrases, int(label.place_checked)]


def _checked(entry: Label | TableLabel) -> str:
    return "checked by " + ", ".join(map(_check, entry.checks))


def _check(check: Check) -> str:
    return check.by + ("" if check.value else " (place only)")
