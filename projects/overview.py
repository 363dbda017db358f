"""A project's counts and a document's words, as the window and the command line give them."""

from concurrent.futures import wait
from typing import Any

from projects.pages.source import Source
from projects.pages.words import cached_words, page_words
from projects.project import Project
from projects.system.progress import Monitor
from projects.system.workers import Workers
from schema.wording import plural
from schema.words import PageWords


def status_json(project: Project) -> dict[str, Any]:
    counts, pages = project.documents.counts(), project.documents.page_count()
    runs = [{"name": run.name, "state": run.state} for run in project.runs]
    return {"documents": counts.documents, "pages": pages, "checked_documents": counts.checked, "runs": runs}


def status_lines(project: Project) -> list[str]:
    """The counts, then a line for each run."""
    counts, pages = project.documents.counts(), project.documents.page_count()
    lines = [f"{plural(counts.documents, 'document')}, {plural(pages, 'page')}, {counts.checked:,} fully checked"]
    for run in project.runs:
        read = f"{run.finished:,} of {run.planned:,} read, {plural(run.errors, 'error')}"
        lines.append(f"Run {run.name}: {run.state}, {read}")
    return lines


def words_json(source: Source, monitor: Monitor) -> dict[str, Any]:
    pages = {number: found for number in source.page_numbers if (found := cached_words(source, number))}
    with Workers() as workers:
        unread = [number for number in source.page_numbers if number not in pages]
        for number, task in [(number, workers.submit(page_words, source, number)) for number in unread]:
            while not wait([task], timeout=0.1).done:
                monitor.report(len(pages), len(source.pages), "Reading pages")
            pages[number] = task.result()
    return {"pages": [_page_json(page) for _, page in sorted(pages.items())]}


def _page_json(page: PageWords) -> dict[str, Any]:
    words = [{"text": word.text, "box": word.box} for word in page.words]
    unread = {"unread": page.unread, "notice": page.notice} if page.unread else {}
    return {"page": page.page, "words": words, **unread}
