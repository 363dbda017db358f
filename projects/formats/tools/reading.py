"""Looking at the documents themselves: how many pages they have, and what stands in a box that has no text."""

import shutil
from collections.abc import Sequence
from concurrent.futures import wait
from pathlib import Path
from tempfile import TemporaryDirectory

from projects.adding import NewFile
from projects.formats.tools.marks import Omissions, ToolDocument, ToolShape
from projects.pages.copy_mark import document_hash
from projects.pages.source import Source
from projects.system.progress import Monitor
from projects.system.workers import WorkerError, Workers
from schema.errors import Refusal
from schema.labels import Place

DOCUMENT_SECONDS = 600


def consult_pages(sheets: Sequence[ToolDocument], cache: Path | None, tally: Omissions, monitor: Monitor) -> None:
    """Afterwards every mark says something and lies on a page; the others are dropped and counted."""
    unsure = [sheet for sheet in sheets if _blank(sheet) or any(p.page > 1 for m in sheet.marks for p in m.places)]
    with Workers() as workers:
        tasks = [
            workers.submit(_look, sheet.file, [mark.places for mark in _blank(sheet)], cache, timeout=DOCUMENT_SECONDS)
            for sheet in unsure
        ]
        for done, (sheet, task) in enumerate(zip(unsure, tasks, strict=True)):
            monitor.report(done, len(unsure), "Reading the pages")
            while not wait([task], timeout=0.1).done:
                monitor.stop_if_cancelled()
            try:
                pages, texts = task.result()
            except (Refusal, WorkerError, OSError) as error:
                tally.add("document", f"not read ({str(error).rstrip('.')})", sheet.name)
                continue
            for mark, text in zip(_blank(sheet), texts, strict=True):
                mark.text, mark.guess = text or None, True
                if text:
                    tally.add("value", "with no text, read from the page and left unchecked", _where(sheet, mark))
            for mark in sheet.marks:
                if any(place.page > pages for place in mark.places):
                    tally.add("value", "on a page that the document lacks, left out", _where(sheet, mark))
            sheet.marks = [mark for mark in sheet.marks if all(place.page <= pages for place in mark.places)]
    for sheet in sheets:
        for mark in sheet.marks:
            if _is_blank(mark):
                tally.add("value", "with no text and no word in its box, left out", _where(sheet, mark))
        sheet.marks = [mark for mark in sheet.marks if not _is_blank(mark)]


def _where(sheet: ToolDocument, mark: ToolShape) -> str:
    return f"{sheet.name} {mark.title}"


def _is_blank(mark: ToolShape) -> bool:
    return mark.text is None and not mark.absent and not mark.label


def _blank(sheet: ToolDocument) -> list[ToolShape]:
    return [mark for mark in sheet.marks if _is_blank(mark) and mark.places]


def _look(file: NewFile, boxes: list[tuple[Place, ...]], cache: Path | None) -> tuple[int, list[str]]:
    """Runs in a worker."""
    from projects.pages.probe import probe

    password = next(iter(file.passwords), None)
    found = probe(file.path, password)
    if not boxes:
        return len(found.pages), []
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Named as the project will name it, so that the words are read only once.
        copy = Path(scratch) / f"{document_hash(file.path)}{found.suffix}"
        shutil.copyfile(file.path, copy)
        source = Source(copy, found.pages, cache or Path(scratch), password)
        return len(found.pages), [" ".join(_text(source, place) for place in places).strip() for places in boxes]


def _text(source: Source, place: Place) -> str:
    from projects.pages.words import page_words, words_afresh
    from schema.page.layout import reading_order, text_of
    from schema.page.picking import words_in

    if place.page not in source.page_numbers:
        return ""
    page = page_words(source, place.page)
    if indices := words_in(page, place.box):
        return text_of(page, indices)
    region = words_afresh(source, place.page, place.box)
    return text_of(region, reading_order(region))
