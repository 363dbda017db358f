"""A project's counts and a document's words, as the window and the command line give them."""

from typing import Any

from projects.document_words import all_words
from projects.pages.source import Source
from projects.project import Project
from projects.store.classes import document_counts
from projects.system.progress import Monitor
from schema.model import Shape
from schema.wording import plural
from schema.words import PageWords

BoxJson = list[int | float]
"""Left, top, right and bottom, as shares of the page."""


class RunStateJson(Shape):
    name: str
    state: str


class StatusJson(Shape):
    documents: int
    pages: int
    checked_documents: int
    skipped_documents: int = 0
    """There only if some are, as is the next."""
    open_notes: int = 0
    classes: dict[str, int] = {}
    """How many documents each has. This and the next are there only if the schema has classes."""
    without_class: int = 0
    runs: list[RunStateJson]


class WordJson(Shape):
    text: str
    box: BoxJson


class PageWordsJson(Shape):
    """`unread` and `notice` are there only if some of the page could not be read."""

    page: int
    words: list[WordJson]
    unread: list[BoxJson] = []
    notice: str = ""


class WordsJson(Shape):
    pages: list[PageWordsJson]


def status_json(project: Project) -> dict[str, Any]:
    counts = project.documents.counts()
    optional: dict[str, Any] = {}
    if classes := project.schema.classes:
        sizes = document_counts(project.database)
        optional = {"classes": {name: sizes.get(name, 0) for name in classes}, "without_class": sizes.get(None, 0)}
    waiting = {"skipped_documents": project.documents.skipped_count(), "open_notes": sum(project.notes.open_counts())}
    optional |= {key: count for key, count in waiting.items() if count}
    return StatusJson(
        documents=counts.documents,
        pages=project.documents.page_count(),
        checked_documents=counts.checked,
        runs=[RunStateJson(name=run.name, state=run.state) for run in project.runs],
        **optional,
    ).as_json()


def status_lines(project: Project) -> list[str]:
    """Returns the lines of counts, and then one for each run."""
    counts, pages = project.documents.counts(), project.documents.page_count()
    lines = [f"{plural(counts.documents, 'document')}, {plural(pages, 'page')}, {counts.checked:,} fully checked"]
    if skipped := project.documents.skipped_count():
        lines[0] += f", {skipped:,} skipped"
    if waiting := sum(project.notes.open_counts()):
        lines.append(f"Open under Review > Questions: {waiting:,}")
    if classes := project.schema.classes:
        sizes = document_counts(project.database)
        parts = [f"{name} {sizes.get(name, 0):,}" for name in classes]
        lines.append(f"Classes: {', '.join(parts)}; {sizes.get(None, 0):,} without one")
    for run in project.runs:
        read = f"{run.finished:,} of {run.planned:,} read, {plural(run.errors, 'error')}"
        lines.append(f"Run {run.name}: {run.state}, {read}")
    return lines


def words_json(source: Source, monitor: Monitor) -> dict[str, Any]:
    return WordsJson(pages=[_page_json(page) for page in all_words(source, monitor)]).as_json()


def _page_json(page: PageWords) -> PageWordsJson:
    words = [WordJson(text=word.text, box=list(word.box)) for word in page.words]
    if page.unread:
        unread = [list(box) for box in page.unread]
        return PageWordsJson(page=page.page, words=words, unread=unread, notice=page.notice)
    return PageWordsJson(page=page.page, words=words)
