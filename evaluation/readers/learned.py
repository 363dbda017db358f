"""The reader that the project's checked documents teach."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from evaluation.readers.reader import Reader
from evaluation.readers.words_reader import with_remarks
from projects.document_words import cached_pages
from projects.pages import words
from projects.pages.source import Source
from projects.project import Project
from projects.store.documents import Filter
from projects.system.progress import Monitor
from projects.system.workers import Workers
from schema.answers import Reading
from schema.errors import Refusal
from schema.fields import Schema
from schema.runs import Setup

FOLDS = 5
MOST_TAUGHT = 400


class LearnedReader(Reader):
    name = "learned"
    description = (
        "What the checked documents taught, as in the suggestions. No document is read by a model that saw it."
    )

    def begin(self, project: Project, workers: Workers, monitor: Monitor) -> None:
        ids = project.documents.ids(Filter(with_checked_labels=True))[-MOST_TAUGHT:]
        path = _plan_path(project.cache)
        shutil.rmtree(path.parent, ignore_errors=True)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Refusal(f"The reader learned needs to write in {project.cache}: {error.strerror}.") from None
        sources = [project.source(each) for each in project.documents.many(ids)]
        steps: list[tuple[str, Callable[..., None], list[Any]]] = [
            ("Reading the checked documents", _read_first_page, sources),
            ("Dealing the documents into folds", partial(_plan, project.folder, path), [ids]),
            ("Teaching the folds", partial(_teach, project.folder, path), list(range(FOLDS))),
        ]
        for doing, function, items in steps:
            for _, task in workers.map(function, items, monitor, doing):
                task.result()

    def prepare(self, source: Source, setup: Setup) -> bool:
        return False  # its words are cached from teaching, so its time would leave OCR out

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        from evaluation.readers import folds

        reading = folds.read(source, _plan_path(source.cache), names_class=schema.class_field is not None)
        return with_remarks(reading, cached_pages(source))


def _plan_path(cache: Path) -> Path:
    return cache / "learning" / "folds" / "plan.json"


def _read_first_page(source: Source) -> None:
    with suppress(Refusal):  # it is that document's error when its turn comes
        words.page_words(source, 1)


def _plan(folder: Path, path: Path, ids: list[int]) -> None:
    from evaluation.readers import folds

    folds.plan(folder, ids, FOLDS, path)


def _teach(folder: Path, path: Path, fold: int) -> None:
    from evaluation.readers import folds

    folds.teach(folder, path, fold)
