"""Keeping a learner in step with a project's checked labels."""

import time
from collections.abc import Collection, Iterable
from functools import partial
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path

from projects.editing.suggestions import Suggestions
from projects.pages import words
from projects.pages.ocr_cache import reading_key
from projects.pages.source import Source
from projects.pages.word_cache import TEXT_VERSION
from projects.project import Project
from projects.suggest.items import ItemModel
from projects.suggest.learning.example_cache import VERSION, ExampleCache
from projects.suggest.learning.learner import Learner
from projects.suggest.learning.printed import DocumentText
from schema.errors import Refusal
from schema.geometry import Box
from schema.labels import Label, Truth
from schema.locale.localising import locale_of
from schema.words import PageWords

MOST_TAUGHT = 1500
"""Beyond this many documents, the one that was taught first makes room."""
_MOST_TABLES = 200
_FIRST_PAGES, _LAST_PAGES, _MOST_PAGES = 3, 2, 12
"""A long document is read at its ends, and where its labels or those of other documents are."""
_KEPT_OPEN = 3


class Trainer:
    """With `only`, it is taught those documents and no others."""

    def __init__(self, project: Project, example_cache: Path, only: Collection[int] | None = None) -> None:
        self.schema = project.schema
        self.learner = Learner(self.schema)
        self.mark = project.labels.last_event
        self._example_cache, self._only = ExampleCache(example_cache), only
        self._items = {table.name: ItemModel(self.schema, table) for table in self.schema.tables}
        rules = f"{VERSION} {TEXT_VERSION} {self.schema.date_order} {self.schema.decimal_mark}"
        self._definitions = {field.name: rules + field.to_json() for field in self.schema.fields}
        self._taught: dict[int, dict[str, str]] = {}
        """The digests of each document's lessons, oldest document first."""
        self._tables: dict[int, str] = {}
        self._waiting = dict.fromkeys(reversed(self._example_cache.documents()[-MOST_TAUGHT:]))
        """The last is taught first."""
        self._waiting_tables: dict[int, None] = {}
        self._fresh: list[int] = []
        """The documents that changed last, whose tables don't wait for the backlog."""
        self._unreadable: set[int] = set()
        self._label_pages: set[int] = set()
        self._open: dict[object, DocumentText] = {}

    @property
    def taught(self) -> int:
        return len(self._taught)

    @property
    def waiting(self) -> int:
        return len(self._waiting.keys() | self._waiting_tables.keys())

    def notice_changes(self, project: Project) -> None:
        """What is no longer checked is forgotten at once; what is newly checked waits to be taught."""
        mark, self.mark = self.mark, project.labels.last_event
        changed = project.labels.changed_since(mark)
        self._fresh = (self._fresh + changed)[-_KEPT_OPEN:]
        ids = [key for key in project.labels.documents_with_a_check() if key not in project.covered]
        checked = set(ids) if self._only is None else set(ids) & set(self._only)
        for key in (self._taught.keys() | self._waiting.keys()) - checked:
            self._forget(key)
        for key in [key for key in changed if key in checked][-MOST_TAUGHT:]:
            self._unreadable.discard(key)
            self._waiting.pop(key, None)
            self._waiting[key] = None
        known = self._taught.keys() | self._waiting.keys()
        unknown = (key for key in reversed(ids) if key in checked and key not in known and key not in self._unreadable)
        backlog = list(islice(unknown, max(0, MOST_TAUGHT - len(known))))
        self._waiting = dict.fromkeys(reversed(backlog)) | self._waiting

    def work(self, project: Project, seconds: float, *, may_read: bool) -> None:
        """Teaches for about this long. Without `may_read`, a document whose words are not cached goes on waiting."""
        deadline = time.monotonic() + seconds
        for queue, teach in ((self._waiting, self._teach_fields), (self._waiting_tables, self._teach_tables)):
            for key in list(reversed(queue)):
                try:
                    if teach(project, key, may_read):
                        queue.pop(key, None)
                except Refusal:  # a missing or damaged file teaches nothing
                    self._forget(key)
                    self._unreadable.add(key)
                if time.monotonic() > deadline:
                    return

    def suggest(self, key: int, source: Source, truth: Truth) -> Suggestions:
        """From the pages whose words are cached."""
        printed = self.printed(source)
        fields = self.learner.suggest(key, printed)
        likeliest = {name: ranked[0].label for name, ranked in fields.items() if ranked}
        tables = {}
        for name, model in self._items.items():
            stored = truth.tables.get(name)
            if stored and stored.checked:
                continue
            model.forget(key)
            rows = model.propose(
                cached_pages(source), stored.rows if stored else (), likeliest | truth.fields, printed.locale
            )
            if rows is not None:
                tables[name] = rows
        return Suggestions(fields=fields, tables=tables)

    def page_numbers(self, source: Source, labels: Iterable[Label] = ()) -> list[int]:
        numbers = source.page_numbers
        own = (place.page for label in labels for place in label.places)
        wanted = chain(own, numbers[:_FIRST_PAGES], numbers[-_LAST_PAGES:], sorted(self._label_pages))
        return sorted(islice((page for page in dict.fromkeys(wanted) if page in numbers), _MOST_PAGES))

    def printed(self, source: Source, labels: Iterable[Label] = ()) -> DocumentText:
        pages = cached_pages(source, self.page_numbers(source, labels))
        identity = (source.path, source.pages, source.locale, reading_key(source), tuple(page.page for page in pages))
        self._open[identity] = printed = self._open.pop(identity, None) or DocumentText(
            pages, partial(_ticks, source), source.locale
        )
        if len(self._open) > _KEPT_OPEN:
            del self._open[next(iter(self._open))]
        return printed

    def _teach_fields(self, project: Project, key: int, may_read: bool) -> bool:
        source, truth = project.source(project.documents.get(key)), project.labels.get(key).only_checked()
        # A value that is cut off or unreadable says nothing of where the field is printed, or whether.
        labels = {
            name: label
            for name, label in truth.fields.items()
            if name in self._definitions and label.reason in (None, "not_printed")
        }
        as_read = source.path.name, source.pages, source.locale, reading_key(source)
        digests = {
            name: _digest(self._definitions[name], *as_read, label.value, label.places)
            for name, label in labels.items()
        }
        known = self._taught.get(key, {})
        for name in [name for name in known if known[name] != digests.get(name)]:
            self.learner.models[name].forget(key)
            del known[name]
        if new := {name: digest for name, digest in digests.items() if name not in known}:
            layout, examples = self._example_cache.read(key, new)
            if len(examples) == len(new):
                self.learner.recall(key, layout, examples)
            elif _has_words(source, self.page_numbers(source, labels.values()), may_read):
                printed = self.printed(source, labels.values())
                examples = self.learner.teach(key, printed, {name: labels[name] for name in new})
                self._example_cache.write(key, digests, printed.layout, examples)
            else:
                return False
            self._label_pages |= {place.page for example in examples.values() for place in example.places}
        self._taught.pop(key, None)
        self._taught[key] = digests
        if self._tables.get(key, "") != (_digest(*truth.tables.values()) if truth.tables else ""):
            if key in self._fresh or key in self._tables:
                if not self._teach_tables(project, key, False):
                    self._waiting_tables[key] = None
            elif len(self._tables) + len(self._waiting_tables) < _MOST_TABLES:
                self._waiting_tables[key] = None
        if len(self._taught) > MOST_TAUGHT:
            self._forget(next(iter(self._taught)), still_true=True)
        return True

    def _teach_tables(self, project: Project, key: int, may_read: bool) -> bool:
        source, tables = project.source(project.documents.get(key)), project.labels.get(key).only_checked().tables
        self._forget_tables(key)
        if not tables:
            return True
        rows = [row for table in tables.values() for row in table.rows]
        numbers = self.page_numbers(source, [cell for row in rows for cell in row.cells.values()])
        if not _has_words(source, numbers, may_read):
            return False
        pages = cached_pages(source, numbers)
        for name, table in tables.items():
            self._items[name].teach(key, pages, table, locale_of(pages, source.locale))
        self._tables[key] = _digest(*tables.values())
        if len(self._tables) > _MOST_TABLES:
            self._forget_tables(next(iter(self._tables)))
        return True

    def _forget(self, key: int, *, still_true: bool = False) -> None:
        self.learner.forget(key, still_true=still_true)
        self._forget_tables(key)
        self._example_cache.erase(key)
        self._taught.pop(key, None)
        self._waiting.pop(key, None)
        self._waiting_tables.pop(key, None)

    def _forget_tables(self, key: int) -> None:
        self._tables.pop(key, None)
        for model in self._items.values():
            model.forget(key)


def cached_pages(source: Source, numbers: Iterable[int] | None = None) -> list[PageWords]:
    wanted = source.page_numbers if numbers is None else numbers
    return [page for number in wanted if (page := words.cached_words(source, number))]


def _has_words(source: Source, numbers: Iterable[int], may_read: bool) -> bool:
    """Reads one page at most, so that a long scan is spread over many slices."""
    missing = [number for number in numbers if words.cached_words(source, number) is None]
    if missing and may_read:
        words.page_words(source, missing[0])
        if words.cached_words(source, missing.pop(0)) is None:
            raise Refusal("The project's cache can't be written.")
    return not missing


def _ticks(source: Source, page: int) -> list[tuple[Box, bool]]:
    from projects.structure.forms.checkboxes import checkboxes

    return [(each.box, each.ticked) for each in checkboxes(source, page)]


def _digest(*things: object) -> str:
    return sha256(repr(things).encode(errors="replace")).hexdigest()[:20]
