"""A document as scoring knows it, and the locale in which its answers are read."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from projects.document_words import cached_pages, read_words
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.answers import Answer, Reading
from schema.documents import Document
from schema.fields import FieldDef, Schema
from schema.locale.evidence import FIRST_PAGES, document_locale
from schema.locale.localising import shown_by_labels
from schema.locales import UNKNOWN, Locale
from schema.values.compare import no_locale
from schema.values.conventions import is_dotted, shown_by

HABIT_DOCUMENTS = 300


class PageLocales:
    """The locales that a project's documents show on their pages. Few answers turn on one, so few are looked up."""

    def __init__(self, project: TruthAndAnswers, *, may_read: bool = True) -> None:
        self._project = project
        self.may_read = may_read
        self._known: dict[int, Locale] = {}
        self.unread: set[int] = set()
        """The documents that were asked for while their words were not cached, and could not be waited for."""

    def of(self, document_id: int) -> Locale:
        if document_id not in self._known and not self._look(document_id):
            if self.may_read:
                self.read([document_id], Monitor())
            else:
                self.unread.add(document_id)
        return self._known.get(document_id, UNKNOWN)

    def forget(self, document_ids: Iterable[int]) -> None:
        """Drops what is known of these documents. One that has changed may have been turned, or given a locale."""
        for document_id in document_ids:
            self._known.pop(document_id, None)
            self.unread.discard(document_id)

    def read(self, document_ids: list[int], monitor: Monitor) -> None:
        """Reads these documents' first pages in workers. One that can't be read shows nothing."""
        read_words(self._project, self._project.documents.many(document_ids), monitor, FIRST_PAGES)
        for document_id in document_ids:
            if not self._look(document_id):
                self._known[document_id] = UNKNOWN
            self.unread.discard(document_id)

    def _look(self, document_id: int) -> bool:
        """Notes the document's locale if its words are cached, and returns whether they are."""
        documents = self._project.documents.many([document_id])
        locale = self._from_cached_words(documents[0]) if documents else None
        if locale is not None:
            self._known[document_id] = locale
        return locale is not None

    def _from_cached_words(self, document: Document) -> Locale | None:
        if not document.pages:  # it is a row of a truth table
            return UNKNOWN
        source = self._project.source(document)
        numbers = source.page_numbers[:FIRST_PAGES]
        pages = cached_pages(source, numbers)
        if len(pages) < len(numbers):
            return None
        locale = document_locale(pages, source.locale)
        if locale.date_order and locale.decimal_mark:
            return locale
        truth = self._project.labels.get(document.id).only_checked(partial_tables=True)
        return locale.completed_by(shown_by_labels(self._project.schema, truth, pages))


class Habit:
    """How a reader writes dates and amounts, as far as a run's first answers show it. Few outcomes turn on that."""

    def __init__(self, schema: Schema, readings: Callable[[], Iterable[Reading]]) -> None:
        self._schema = schema
        self._readings = readings
        self._shown: Locale | None = None

    @classmethod
    def of_run(cls, project: TruthAndAnswers, run_id: int, repeat: int = 1) -> "Habit":
        return cls(project.schema, lambda: project.runs.readings(run_id, repeat, HABIT_DOCUMENTS).values())

    def __call__(self) -> Locale:
        if self._shown is None:
            self._shown = _of_answers(self._schema, islice(self._readings(), HABIT_DOCUMENTS))
        return self._shown

    def has_changed(self) -> bool:
        """Whether the answers now show another habit than one that an outcome has turned on."""
        before = self._shown
        self._shown = None
        return before is not None and self() != before


class ScoredDocument(NamedTuple):
    """A document, as far as scoring knows it."""

    key: int
    """Its id."""
    name: str
    type: str
    locale: str | None = None
    """The tag that a person set."""
    pages: PageLocales | None = None
    habit: Callable[[], Locale] = no_locale

    def schema_for(self, schema: Schema) -> Schema:
        return schema.in_locale_named(self.locale)

    def shown_locale(self, schema: Schema, reading: Reading | None) -> Locale:
        """Returns how the pages write dates and amounts, or else how the reader's other answers do."""
        locale = self.pages.of(self.key) if self.pages else UNKNOWN
        own = _of_answers(schema, [reading] if reading else [])
        order = locale.date_order or (None if schema.date_order else own.date_order)
        mark = locale.decimal_mark or (None if schema.decimal_mark else own.decimal_mark)
        return locale.but(date_order=order, decimal_mark=mark)


def _of_answers(schema: Schema, readings: Iterable[Reading]) -> Locale:
    """Returns what the dates and amounts that are answered as text give away."""
    answers: list[tuple[FieldDef | None, Answer]] = []
    for reading in readings:
        answers += [(schema.field(name), answer) for name, answer in reading.fields.items()]
        for table in schema.tables:
            for row in reading.tables.get(table.name, ()):
                answers += [(table.column(name), answer) for name, answer in row.items()]
    written = [(field, answer.value) for field, answer in answers if field and answer.value and not answer.number]
    # A copied 25.12.2019 says nothing of how the reader means 05/12/2019.
    return shown_by(schema, [(field, text) for field, text in written if not is_dotted(text)])
