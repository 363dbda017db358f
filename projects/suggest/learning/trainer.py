"""Keeping a learner in step with a project's checked labels."""

import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache, partial
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import Any

from projects.document_words import cached_pages
from projects.editing.suggestions import Suggestion, Suggestions
from projects.pages import words
from projects.pages.ocr_cache import reading_key
from projects.pages.source import Source
from projects.pages.word_cache import TEXT_VERSION
from projects.project import Project
from projects.store.classes import checked_classes
from projects.store.documents import Filter
from projects.suggest.items import TableModels
from projects.suggest.learning.class_model import ClassModel
from projects.suggest.learning.document_text import DocumentText, layout_of
from projects.suggest.learning.example_cache import VERSION, ExampleCache
from projects.suggest.learning.learner import Learner
from projects.suggest.learning.list_model import ListModel
from projects.suggest.prose.text import Prose, is_prose
from schema.documents import Document
from schema.errors import Refusal
from schema.geometry import Box
from schema.labels import Label, TableLabel, Truth
from schema.locale.evidence import document_locale
from schema.nesting.numbering import holds_values
from schema.words import PageWords

MOST_TAUGHT = 1500
"""Beyond this many documents, the one that was taught first makes room."""
_MOST_TABLES = 200
_MOST_OF_A_CLASS = 30
_FIRST_PAGES, _LAST_PAGES, _MOST_PAGES = 4, 2, 12
"""A long document is read at its ends, and where its labels or those of other documents are."""
_MOST_PROSE_PAGES, _SAMPLED_PAGES = 200, 5
_KEPT_OPEN = 3


class Trainer:
    """Teaches a learner a project's checked documents, or with `only` just those among them."""

    def __init__(self, project: Project, example_cache: Path, only: Collection[int] | None = None) -> None:
        self.schema = project.schema
        self.learner = Learner(self.schema)
        self.last_event = project.labels.last_event
        self._example_cache = ExampleCache(example_cache)
        self._only = only
        self._classes = ClassModel(self.schema)
        self._waiting_classes: dict[int, str] = {}
        self._items = TableModels(self.schema)
        self._lists = {
            table.name: ListModel(self.schema, table) for table in self.schema.tables if holds_values(table, "")
        }
        rules = f"{VERSION} {TEXT_VERSION} {self.schema.date_order} {self.schema.decimal_mark}"
        self._definitions = {name: rules + model.field.to_json() for name, model in self.learner.models.items()}
        self._taught: dict[int, dict[str, str]] = {}
        """The digests of each document's examples, oldest document first."""
        self._taught_tables: dict[int, str] = {}
        """The digest of each document's tables, oldest first."""
        self._waiting = dict.fromkeys(reversed(self._example_cache.documents()[-MOST_TAUGHT:]))
        """The last is taught first."""
        self._waiting_tables: dict[int, None] = {}
        self._fresh: list[int] = []
        """The documents that changed last, whose tables don't wait for the backlog."""
        self._unreadable: set[int] = set()
        self._label_pages: set[int] = set()
        self._texts: dict[object, DocumentText] = {}
        """Those used last, oldest first."""

    @property
    def taught(self) -> int:
        return len(self._taught.keys() | self._classes.taught.keys())

    @property
    def waiting(self) -> int:
        return len(self._waiting.keys() | self._waiting_tables.keys() | self._waiting_classes.keys())

    def notice_changes(self, project: Project) -> None:
        """Forgets what is no longer checked, and queues what is newly checked to be taught."""
        since = self.last_event
        self.last_event = project.labels.last_event
        changed = project.labels.changed_since(since)
        self._fresh = (self._fresh + changed)[-_KEPT_OPEN:]
        ids = self._teachable(project)
        teachable = set(ids)
        for document_id in (self._taught.keys() | self._waiting.keys()) - teachable:
            self._forget(document_id)
        for document_id in [each for each in changed if each in teachable][-MOST_TAUGHT:]:
            self._unreadable.discard(document_id)
            self._waiting.pop(document_id, None)
            self._waiting[document_id] = None
        self._queue_backlog(ids)
        if self.schema.class_field:
            self._notice_classes(project)

    def work(self, project: Project, seconds: float, *, may_read: bool) -> None:
        """Teaches for about this long. Without `may_read`, a document whose words are not cached goes on waiting."""
        deadline = time.monotonic() + seconds
        queues: list[tuple[dict[int, Any], Callable[[Project, int, bool], bool]]] = [
            (self._waiting_classes, self._teach_class),
            (self._waiting, self._teach_fields),
            (self._waiting_tables, self._teach_tables),
        ]
        for queue, teach in queues:
            for document_id in list(reversed(queue)):
                try:
                    if teach(project, document_id, may_read):
                        queue.pop(document_id, None)
                except Refusal:  # a missing or damaged file teaches nothing
                    self._forget(document_id)
                    self._waiting_classes.pop(document_id, None)
                    self._unreadable.add(document_id)
                if time.monotonic() > deadline:
                    return

    def suggest(self, document_id: int, source: Source, truth: Truth, *, at_a_glance: bool = False) -> Suggestions:
        """Returns suggestions for the fields and the unchecked tables, from the pages whose words are cached.

        `at_a_glance`, it reads only the chief pages.
        """
        numbers = self._chief_pages(source, ()) if at_a_glance else source.page_numbers
        document = self.text_of(source, (), truth.class_name(self.schema), within=numbers)
        fields = self.learner.suggest(document_id, document)
        likeliest = {name: ranked[0].label for name, ranked in fields.items() if ranked}
        stored = self._tables_of(truth)
        self._items.forget(document_id)
        tables = self._items.propose(
            cached_pages(source, numbers) if stored else (), stored, likeliest | truth.fields, document.locale
        )
        for name, model in self._lists.items():
            given = stored.get(name)
            if name in stored and not (given and given.checked):
                model.forget(document_id)
                if (rows := model.propose(document, given.rows if given else ())) is not None:
                    tables[name] = rows
        if self.schema.class_field:
            fields[self.schema.class_field] = self.suggest_class(document_id, source)
        return Suggestions(fields=fields, tables=tables)

    def suggest_class(self, document_id: int, source: Source) -> tuple[Suggestion, ...]:
        return self._classes.suggest(document_id, layout_of(cached_pages(source, [1])))

    def page_numbers(self, source: Source, labels: Iterable[Label] = ()) -> list[int]:
        """Returns the pages to look at. In running text, a value may be on any."""
        return sorted({*self._chief_pages(source, labels), *_prose_pages(source)})

    def _chief_pages(self, source: Source, labels: Iterable[Label]) -> list[int]:
        """Returns the pages whose layout counts: the labels', the first and last, and other documents' labels'."""
        numbers = source.page_numbers
        own = (place.page for label in labels for place in label.places)
        wanted = chain(own, numbers[:_FIRST_PAGES], numbers[-_LAST_PAGES:], sorted(self._label_pages))
        return sorted(islice((page for page in dict.fromkeys(wanted) if page in numbers), _MOST_PAGES))

    def text_of(
        self, source: Source, labels: Iterable[Label] = (), class_name: str | None = None, within: Sequence[int] = ()
    ) -> DocumentText:
        """Returns a document's cached words. The last few are kept, with all that was worked out for them."""
        chief = self._chief_pages(source, labels)
        running = [number for number in _prose_pages(source) if not within or number in within]
        read = cached_pages(source, sorted({*chief, *running}))
        pages = [page for page in read if page.page in chief]
        numbers = tuple(page.page for page in pages + read)
        identity = (source.path, source.pages, source.locale, reading_key(source), numbers, class_name)
        document = self._texts.pop(identity, None) or DocumentText(
            pages, partial(_checkboxes, source), source.locale, class_name, Prose(read) if running else None
        )
        self._texts[identity] = document
        if len(self._texts) > _KEPT_OPEN:
            del self._texts[next(iter(self._texts))]
        return document

    def _tables_of(self, truth: Truth) -> dict[str, TableLabel | None]:
        """Returns the tables that the document's class has, each with what is stored of it."""
        names = (table.name for table in self.schema.tables if truth.has_room_for(self.schema, table.name))
        return {name: truth.tables.get(name) for name in names}

    def _teachable(self, project: Project) -> list[int]:
        ids = [each for each in project.labels.documents_with_a_check() if each not in project.covered]
        return ids if self._only is None else [each for each in ids if each in self._only]

    def _queue_backlog(self, ids: list[int]) -> None:
        """Queues the newest documents that are not yet known, behind those that wait, as far as there is room."""
        known = self._taught.keys() | self._waiting.keys()
        unknown = (each for each in reversed(ids) if each not in known and each not in self._unreadable)
        backlog = list(islice(unknown, max(0, MOST_TAUGHT - len(known))))
        self._waiting = dict.fromkeys(reversed(backlog)) | self._waiting

    def _notice_classes(self, project: Project) -> None:
        """Keeps to the newest few checked documents of each class. None is read while every document has a class."""
        wanted, sizes = {}, Counter[str]()
        for key, name in reversed(checked_classes(project.database).items()):
            is_allowed = key not in self._unreadable and (self._only is None or key in self._only)
            if is_allowed and sizes[name] < _MOST_OF_A_CLASS:
                wanted[key] = name
                sizes[name] += 1
        for key, _ in self._classes.taught.items() - wanted.items():
            self._classes.forget(key)
        is_needed = self._only is not None or project.documents.listing(Filter(class_name=""))
        self._waiting_classes = dict(wanted.items() - self._classes.taught.items()) if is_needed else {}

    def _teach_class(self, project: Project, document_id: int, may_read: bool) -> bool:
        """Teaches a document's class. Returns False if it must wait for its words."""
        source = project.source(project.documents.get(document_id))
        if not _has_words(source, [1], may_read):
            return False
        self._classes.teach(document_id, layout_of(cached_pages(source, [1])), self._waiting_classes[document_id])
        return True

    def _teach_fields(self, project: Project, document_id: int, may_read: bool) -> bool:
        """Teaches a document's new and changed labels. Returns False if it must wait for its words."""
        document = project.documents.get(document_id)
        source, truth = project.source(document), project.labels.get(document_id, in_class=True).only_checked()
        # A value that is cut off or unreadable says nothing of where the field is printed, or whether.
        labels = {
            name: label
            for name, label in truth.fields.items()
            if name in self._definitions and label.reason in (None, "not_printed")
        }
        as_read = source.path.name, source.pages, source.locale, reading_key(source), document.class_name
        digests = {
            name: _digest(self._definitions[name], *as_read, label.value, label.places)
            for name, label in labels.items()
        }
        new = self._forget_outdated(document_id, digests)
        if new and not self._add_examples(document, source, labels, new, may_read):
            return False
        self._taught.pop(document_id, None)
        self._taught[document_id] = digests
        self._notice_tables(project, document_id, truth)
        if len(self._taught) > MOST_TAUGHT:
            self._forget(next(iter(self._taught)), still_true=True)
        return True

    def _forget_outdated(self, document_id: int, digests: dict[str, str]) -> dict[str, str]:
        """Forgets the examples whose labels have changed, and returns the digests of those that are still to teach."""
        known = self._taught.get(document_id, {})
        for name, digest in list(known.items()):
            if digest != digests.get(name):
                self.learner.models[name].forget(document_id)
                del known[name]
        return {name: digest for name, digest in digests.items() if name not in known}

    def _add_examples(
        self, document: Document, source: Source, labels: dict[str, Label], digests: dict[str, str], may_read: bool
    ) -> bool:
        """Teaches the labels that have these digests, from the cache if it can. Returns False if words are missing."""
        layout, examples = self._example_cache.read(document.id, digests)
        if len(examples) == len(digests):
            self.learner.add(document.id, layout, examples)
        elif _has_words(source, self.page_numbers(source, labels.values()), may_read):
            text = self.text_of(source, labels.values(), document.class_name)
            examples = self.learner.teach(document.id, text, {name: labels[name] for name in digests})
            self._example_cache.write(document.id, digests, text.layout, examples)
        else:
            return False
        for example in examples.values():
            self._label_pages.update(place.page for place in example.places)
        return True

    def _notice_tables(self, project: Project, document_id: int, truth: Truth) -> None:
        """Teaches a document's tables if they were just checked or changed, and queues those of the backlog."""
        digest = _digest(*truth.tables.values()) if truth.tables else ""
        if self._taught_tables.get(document_id, "") == digest:
            return
        if document_id in self._fresh or document_id in self._taught_tables:
            if not self._teach_tables(project, document_id, may_read=False):
                self._waiting_tables[document_id] = None
        elif len(self._taught_tables) + len(self._waiting_tables) < _MOST_TABLES:
            self._waiting_tables[document_id] = None

    def _teach_tables(self, project: Project, document_id: int, may_read: bool) -> bool:
        """Teaches a document's checked tables. Returns False if it must wait for its words."""
        source = project.source(project.documents.get(document_id))
        truth = project.labels.get(document_id, in_class=True).only_checked()
        self._forget_tables(document_id)
        if not truth.tables:
            return True
        numbers = self.page_numbers(source, (label for slot, label in truth.walk() if slot.row))
        if not _has_words(source, numbers, may_read):
            return False
        pages = cached_pages(source, numbers)
        for name, table in truth.tables.items():
            if name in self._lists:
                text = self.text_of(source, (label for _, label in truth.walk()), truth.class_name(self.schema))
                self._lists[name].teach(document_id, text, table.rows)
        self._items.teach(document_id, pages, self._tables_of(truth), document_locale(pages, source.locale))
        self._taught_tables[document_id] = _digest(*truth.tables.values())
        if len(self._taught_tables) > _MOST_TABLES:
            self._forget_tables(next(iter(self._taught_tables)))
        return True

    def _forget(self, document_id: int, *, still_true: bool = False) -> None:
        self.learner.forget(document_id, still_true=still_true)
        self._forget_tables(document_id)
        self._example_cache.erase(document_id)
        self._taught.pop(document_id, None)
        self._waiting.pop(document_id, None)
        self._waiting_tables.pop(document_id, None)

    def _forget_tables(self, document_id: int) -> None:
        self._taught_tables.pop(document_id, None)
        self._items.forget(document_id)
        for model in self._lists.values():
            model.forget(document_id)


def _prose_pages(source: Source) -> Sequence[int]:
    """Returns a document's pages if a sample of those that have been read is running text, and otherwise none."""
    numbers = source.page_numbers[:_MOST_PROSE_PAGES]
    sample = numbers[:: math.ceil(len(numbers) / _SAMPLED_PAGES) or 1]
    return numbers if _is_prose(tuple(cached_pages(source, sample))) else ()


@lru_cache(maxsize=2 * _KEPT_OPEN)
def _is_prose(pages: tuple[PageWords, ...]) -> bool:
    """Remembers the answer by the pages' content. Finding their rows anew took a third of a suggestion's time."""
    return is_prose(pages)


def _has_words(source: Source, numbers: Iterable[int], may_read: bool) -> bool:
    """Returns whether the pages' words are cached. It reads one page at most, to spread a long scan over many calls."""
    missing = [number for number in numbers if words.cached_words(source, number) is None]
    if missing and may_read:
        words.page_words(source, missing[0])
        if words.cached_words(source, missing.pop(0)) is None:
            raise Refusal("The project's cache can't be written.")
    return not missing


def _checkboxes(source: Source, page: int) -> list[tuple[Box, bool]]:
    from projects.structure.forms.checkboxes import checkboxes

    return [(each.box, each.ticked) for each in checkboxes(source, page)]


def _digest(*things: object) -> str:
    return sha256(repr(things).encode(errors="replace")).hexdigest()[:20]
