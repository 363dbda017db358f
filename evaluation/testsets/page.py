"""The page that a frozen set carries."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

from evaluation.html.crops import Framer
from evaluation.html.page import save_page
from evaluation.testsets import pictures
from evaluation.testsets.card import DataCard, origin_text
from evaluation.testsets.content import Member, SetContent
from evaluation.testsets.left_out import LeftOut
from evaluation.testsets.manifest import PAGE, PICTURES, Manifest
from evaluation.testsets.splits import sizes_reached
from projects.project import Project
from projects.system.progress import Monitor
from projects.system.workers import WorkerError, Workers
from schema.errors import Refusal
from schema.fields import Schema, TableDef
from schema.labels import Check, Label, TableLabel
from schema.nesting.numbering import row_numbers
from schema.nesting.titles import title_of
from schema.wording import plural, some

_PAGE_SECONDS = 60


def write_page(
    project: Project,
    folder: Path,
    manifest: Manifest,
    content: SetContent,
    card: DataCard,
    left_out: LeftOut,
    files: Mapping[str, str],
    monitor: Monitor,
) -> list[str]:
    """Writes the page, and returns notes on what it lacks.

    Its pictures are files beside it, so a browser loads only those that are looked at.
    """
    (folder / PICTURES).mkdir()
    phrases: dict[str, int] = {}
    failed = []

    def documents() -> Generator[dict[str, Any], None, None]:
        with Workers(background=True) as workers:
            drawn = workers.map(
                pictures.draw_pages,
                (_DocumentLabels(content.schema, member, phrases) for member in content.members),
                monitor,
                "Drawing pages",
                arguments=lambda each: _drawing(project, each, folder / PICTURES),
                timeout=lambda each: _PAGE_SECONDS * len(each.member.document.pages),
                total=len(content.members),
            )
            for each, task in drawn:
                document = each.member.document
                try:
                    pages = task.result()
                except (Refusal, WorkerError) as error:  # a disk that is full stops the freezing
                    pages = []
                    failed.append(f"{document.name} ({error})")
                yield each.for_script(quote(files[document.hash]), pages)

    with closing(documents()) as drawn:
        save_page(
            folder / PAGE,
            "test_set.html",
            styles=["test_set.css"],
            scripts=["test_set.js"],
            images="data: 'self' file:",
            manifest=manifest,
            schema=content.schema,
            card=card,
            sizes=sizes_reached(content, manifest.shares),
            left_out=left_out.lines(named=False),
            documents=drawn,
            phrases=phrases,
            width=pictures.WIDTH,
            margin=pictures.MARGIN,
        )
    return [f"{PAGE} has no pictures of {plural(len(failed), 'document')}: {some(failed)}."] if failed else []


def _drawing(project: Project, labels: "_DocumentLabels", folder: Path) -> tuple[Any, ...]:
    """Returns the arguments of `draw_pages` for one document."""
    document = labels.member.document
    source, framer = project.source(document), Framer(project, document)
    turns = [framer.whole_page(number).turn for number in source.page_numbers]
    return source, turns, labels.places, folder / document.hash[:20]


class _DocumentLabels:
    """One document's labels. Fields have the numbers that they have in the window, and cells are numbered on."""

    def __init__(self, schema: Schema, member: Member, phrases: dict[str, int]) -> None:
        """`phrases` numbers the texts that many labels share, and is added to."""
        self.member = member
        self.places: list[pictures.NumberedPlace] = []
        self._phrases = phrases
        truth = member.truth
        fields = truth.field_defs(truth.own_schema(schema))
        self._fields = [
            self._label(number, title_of(field.name), truth.fields[field.name])
            for number, field in enumerate(fields, 1)
            if field.name in truth.fields
        ]
        numbers = count(len(fields) + 1)
        self._tables = [
            self._table(table, truth.tables[table.name], numbers)
            for table in schema.tables
            if table.name in truth.tables
        ]

    def for_script(self, file: str, pages: list[dict[str, Any]]) -> dict[str, Any]:
        """Returns the document as the page's script reads it."""
        document = self.member.document
        return {
            "name": document.name,
            "type": title_of(document.type),
            "split": self.member.split,
            "tags": sorted(document.tags),
            "file": file,
            "pages": pages,
            "labels": self._fields,
            "tables": self._tables,
        }

    def _table(self, table: TableDef, label: TableLabel, numbers: Iterator[int]) -> dict[str, Any]:
        cells = []
        for at, row in zip(row_numbers(table, label.rows), label.rows, strict=True):
            for column in table.columns:
                if cell := row.cells.get(column.name):
                    cells.append(self._label(next(numbers), f"Row {at} · {title_of(column.name)}", cell))
        about = f"{plural(len(label.rows), 'row')}; {_checked(label)}"
        return {"name": title_of(table.name), "about": about, "labels": cells}

    def _label(self, number: int, name: str, label: Label) -> list[Any]:
        """Returns [number, name, value, printed, remark, checks, origin, place checked], and notes its places."""
        badged = set()
        for place in label.places:
            self.places.append(pictures.NumberedPlace(number, place, (place.page, place.printing) not in badged))
            badged.add((place.page, place.printing))
        said = (_remark(label), _checked(label), origin_text(label))
        phrases = [self._phrases.setdefault(each, len(self._phrases)) for each in said]
        printed = label.printed if label.printed != label.value else None
        return [number, name, label.value, printed, *phrases, int(label.place_checked)]


def _remark(label: Label) -> str:
    remarks = []
    if label.reason:
        remarks.append(f"absent: {label.reason.replace('_', ' ')}")
    if label.state == "inferred":
        remarks.append("inferred")
    if label.value and not label.places:
        remarks.append("no box")
    if not label.settled:
        remarks.append("place not checked")
    return ", ".join(remarks)


def _checked(entry: Label | TableLabel) -> str:
    return "checked by " + ", ".join(map(_check, entry.checks))


def _check(check: Check) -> str:
    return check.by + ("" if check.value else " (place only)")
