"""Looking at the documents themselves: how many pages they have, and what stands in a box that has no text."""

import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from projects.adding import NewFile
from projects.formats.tools.drawn import Omissions, ToolDocument, ToolShape
from projects.pages.copy_mark import document_hash
from projects.pages.source import Source
from projects.system.progress import Monitor
from projects.system.workers import TASK_FAILURES, Workers
from schema.labels import Place

DOCUMENT_SECONDS = 600


def consult_pages(
    documents: Sequence[ToolDocument], cache: Path | None, omissions: Omissions, monitor: Monitor
) -> None:
    """Fills in the shapes that have no text. Those that still say nothing, or lie on no page, are dropped."""

    def arguments(document: ToolDocument) -> tuple[object, ...]:
        return document.file, [shape.places for shape in _to_read(document.shapes)], cache

    unsure = [document for document in documents if _needs_a_look(document.shapes)]
    with Workers() as workers:
        tasks = workers.map(_look, unsure, monitor, "Reading the pages", arguments=arguments, timeout=DOCUMENT_SECONDS)
        for document, task in tasks:
            try:
                page_count, texts = task.result()
            except TASK_FAILURES as error:
                omissions.add("document", f"not read ({str(error).rstrip('.')})", document.name)
                continue
            _fill_in(document, texts, omissions)
            _drop(document, partial(_is_beyond, page_count), "on a page that the document lacks", omissions)
    for document in documents:
        _drop(document, lambda shape: shape.is_blank, "with no text and no word in its box", omissions)


def _needs_a_look(shapes: Sequence[ToolShape]) -> bool:
    return bool(_to_read(shapes)) or any(_is_beyond(1, shape) for shape in shapes)


def _fill_in(document: ToolDocument, texts: list[str], omissions: Omissions) -> None:
    shapes = document.shapes
    for shape, text in zip(_to_read(shapes), texts, strict=True):
        shape.text = text or None
        shape.guess = True
        if text:
            omissions.add("value", "with no text, read from the page and left unchecked", _where(document, shape))
    document.shapes = shapes


def _drop(document: ToolDocument, is_useless: Callable[[ToolShape], bool], cause: str, omissions: Omissions) -> None:
    shapes = document.shapes
    useless = list(filter(is_useless, shapes))
    for shape in useless:
        omissions.add("value", f"{cause}, left out", _where(document, shape))
    if useless:
        document.shapes = [shape for shape in shapes if not is_useless(shape)]


def _is_beyond(page_count: int, shape: ToolShape) -> bool:
    return any(place.page > page_count for place in shape.places)


def _where(document: ToolDocument, shape: ToolShape) -> str:
    return f"{document.name} {shape.title}"


def _to_read(shapes: Sequence[ToolShape]) -> list[ToolShape]:
    return [shape for shape in shapes if shape.is_blank and shape.places]


def _look(file: NewFile, boxes: list[tuple[Place, ...]], cache: Path | None) -> tuple[int, list[str]]:
    """Returns the number of pages, and the text in each group of boxes. It runs in a worker."""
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
