"""Getting ready, while the person looks at a page, for what they are likely to open next."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from labeler.window.kit.jobs import LatestJob
from labeler.window.labelling.document_view import DocumentView
from projects.editing.document_labels import DocumentLabels
from projects.editing.warnings import warnings
from projects.system.progress import Monitor
from schema.documents import Document
from schema.labels import Place
from schema.locales import Locale
from schema.words import PageWords


class GettingReady(QObject):
    def __init__(self, view: DocumentView) -> None:
        super().__init__(view)
        self._view, self._session = view, view.label_editor.session
        self._pictures: list[Future[Any] | None] = []
        self._jobs = LatestJob(self)
        self._next: Document | None = None
        self._session.closing.connect(self._jobs.close)

    def prepare(self, ahead: Sequence[Document], behind: Sequence[Document]) -> None:
        """Fetches the open document's next page, these documents' first pages, and the next one's labels."""
        for future in filter(None, self._pictures):
            future.cancel()
        editor, words = self._view.label_editor, self._session.words
        locales = [words.locale(document) for document in (*ahead, *behind)]  # which loads their first pages' words
        pages = [(document, 1) for document in (*ahead, *behind)]
        if editor.document and editor.page < len(editor.document.pages):
            pages.insert(0, (editor.document, editor.page + 1))
        self._pictures = [self._view.canvas.prepare(each, page, words.of_page(each, page)) for each, page in pages]
        if ahead and ahead[0] != self._next:
            self._next = document = ahead[0]
            work = partial(self._first_places, document, locales[0], words.of_document(document))
            job = self._jobs.start("Getting ready", work)
            job.succeeded.connect(partial(self._prepare_crop, document))

    def _first_places(self, document: Document, locale: Locale, pages: list[PageWords], _: Monitor) -> Sequence[Place]:
        """Does the slow part of opening a document, in a thread. Gives the places of its first field to do."""
        truth = self._session.project.labels.get(document.id)
        schema = truth.own_schema(self._session.schema).in_locale(locale)
        labels = DocumentLabels(schema, truth, turns=tuple(page.turn for page in document.pages))
        warnings(schema, truth, pages)  # the words and the rows keep what it finds
        slot = labels.next_open(None) or next(iter(labels.lines), None)
        label = labels.shown(slot) if slot else None
        return label.places if label else ()

    def _prepare_crop(self, document: Document, places: Sequence[Place]) -> None:
        self._pictures.append(self._view.card.crop.prepare(document, places))
