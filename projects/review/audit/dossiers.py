"""All that the audit knows of each document by itself. It is worked out again only for those that have changed."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from projects.answer_locales import HABIT_DOCUMENTS
from projects.copies import Fingerprint, known_fingerprint
from projects.pages import word_cache
from projects.pages.ocr_cache import reading_key
from projects.project import Project
from projects.review.audit.cache import AuditCache, key_of, packed, unpacked
from projects.review.audit.evidence.clues import AuditedLabel, audited_labels
from projects.review.audit.evidence.copies import read_pages
from projects.review.audit.evidence.page import DocumentEvidence, examine
from projects.review.audit.evidence.readers import Answers, Voters
from projects.review.audit.evidence.replaced import Replaced, replaced_values
from projects.review.audit.evidence.sums import Sums
from projects.review.audit.suspects import RowNumber
from projects.store.queries.digests import answers_digest, labels_digest, run_digest
from projects.system.hashing import code_hash
from projects.system.progress import Monitor
from projects.system.spool import Spool
from projects.system.workers import TASK_FAILURES, Workers
from schema.documents import Document
from schema.fields import Schema
from schema.labels import Slot, Truth
from schema.locales import UNKNOWN, locale_named
from schema.nesting.numbering import row_numbers

_CODE = ("projects/**/*.py", "schema/**/*.py", "resources/locales/*.toml")


class Dossier(NamedTuple):
    """What a document's own pages, sums and history say of its labels."""

    labels: list[AuditedLabel]
    evidence: DocumentEvidence
    sums: Sums
    replaced: dict[Slot, Replaced]
    rows: dict[tuple[str, str], RowNumber]
    """By the table's name and the row's id."""


_Part = Literal["pages", "answers", "copies"]
"""A document's `Dossier`, its `Answers` by slot, or its `Fingerprint`."""


class _Basis(NamedTuple):
    """What is stored of a document, as far as the audit turns on it."""

    labels: bytes
    words: word_cache.Entries
    answers: bytes


class Dossiers:
    """One audit's view of the documents. What it has gathered waits in a spool, whatever becomes of the cache."""

    def __init__(self, project: Project, spool: Spool, monitor: Monitor) -> None:
        self._project, self._spool, self._monitor = project, spool, monitor
        self._cache = AuditCache(project.cache)
        self._revision = project.database.revision
        self._schema = project.schema
        self._voters = Voters(project)
        self._stamp = key_of(code_hash(*_CODE), self._schema.to_json())
        runs = self._voters.runs.items()
        self._runs = key_of([(voter, run_digest(project.database, key, HABIT_DOCUMENTS)) for key, voter in runs])
        self._documents = list(project.documents)
        self._bases = {each.id: self._basis(each) for each in self.each("Looking for changes", self._documents)}
        in_locale = {each.locale: each for each in self._documents}
        self._reading_keys = {tag: reading_key(project.source(each)) for tag, each in in_locale.items()}
        self._spooled: dict[tuple[_Part, int], int] = {}
        begun = (each for each in self._documents if each.progress.status != "unlabelled")
        self.labelled = [each for each in begun if self._bases[each.id].labels]
        self.unread: dict[str, str] = {}
        """Why a document's pages could not be read, by its name."""

    def each(self, doing: str, documents: list[Document]) -> Iterator[Document]:
        """Yields the documents, and reports the progress."""
        for done, document in enumerate(documents):
            self._monitor.report(done, len(documents), doing)
            yield document

    @property
    def key(self) -> bytes:
        """A hash of all that the audit's result follows from."""
        return key_of([(self._key("answers", each), each.to_json()) for each in self._documents])

    def are_current(self) -> bool:
        """Returns whether every page was read, and nothing has been saved, read or deleted meanwhile."""
        if self.unread or self._project.database.revision != self._revision:
            return False
        sources = ((each.id, self._project.source(each)) for each in self._documents)
        return all(word_cache.entries(source) == self._bases[key].words for key, source in sources)

    def gather(self) -> None:
        """Compares the documents that have changed with their pages."""
        project, doing = self._project, "Comparing labels with their pages"
        stale = [each for each in self.each("Looking for changes", self.labelled) if not self._recall("pages", each)]

        def loaded(document: Document) -> tuple[Document, Truth, list[AuditedLabel]]:
            truth = project.labels.get(document.id, in_class=True)
            return document, truth, audited_labels(self._schema, document.id, truth)

        def arguments(item: tuple[Document, Truth, list[AuditedLabel]]) -> tuple[object, ...]:
            document, _, labels = item
            return self._schema.of_class(document.class_name), project.source(document), labels

        with Workers(background=True) as workers:
            tasks = workers.map(
                examine, map(loaded, stale), self._monitor, doing, arguments=arguments, total=len(stale)
            )
            for (document, truth, labels), task in tasks:
                try:
                    evidence = task.result()
                    self._bases[document.id] = self._bases[document.id]._replace(words=evidence.entries)
                except TASK_FAILURES as error:
                    self.unread[document.name] = str(error)
                    evidence = DocumentEvidence(locale_named(document.locale) if document.locale else UNKNOWN, {}, {})
                dossier = self._dossier(document, truth, labels, evidence)
                answers = self._voters.answers(document, labels, evidence)
                fingerprint = known_fingerprint(project, document, truth)
                self._keep(document, {"pages": dossier, "answers": answers, "copies": fingerprint})

    def dossier(self, document: Document) -> Dossier:
        dossier: Dossier = self._take("pages", document)
        return dossier

    def answers(self, document: Document, dossier: Dossier) -> dict[Slot, Answers]:
        if not self._recall("answers", document):
            self._keep(document, {"answers": self._voters.answers(document, dossier.labels, dossier.evidence)})
        answers: dict[Slot, Answers] = self._take("answers", document)
        return answers

    def fingerprints(self) -> dict[int, Fingerprint]:
        """Returns those of all documents, labelled or not."""
        found = {}
        for document in self.each("Looking for copies", self._documents):
            if not self._recall("copies", document):
                truth = self._project.labels.get(document.id, in_class=True)
                self._keep(document, {"copies": known_fingerprint(self._project, document, truth)})
            found[document.id] = self._take("copies", document).interned()
        return found

    def _dossier(
        self, document: Document, truth: Truth, labels: list[AuditedLabel], evidence: DocumentEvidence
    ) -> Dossier:
        schema = truth.own_schema(self._schema).in_locale(evidence.locale)
        sums = Sums.of(schema, truth, labels, read_pages(self._project.source(document)))
        replaced = replaced_values(self._project, document.id, labels)
        return Dossier(labels, evidence, sums, replaced, _row_numbers(schema, truth))

    def _basis(self, document: Document) -> _Basis:
        database = self._project.database
        words = word_cache.entries(self._project.source(document))
        return _Basis(labels_digest(database, document.id), words, answers_digest(database, document.id))

    def _key(self, part: _Part, document: Document) -> bytes:
        labels, words, answers = self._bases[document.id]
        as_read = document.hash, document.type, document.pages, document.locale, self._reading_keys[document.locale]
        answered = (self._runs, answers) if part == "answers" else ()
        return key_of(self._stamp, document.id, as_read, labels, words, answered)

    def _recall(self, part: _Part, document: Document) -> bool:
        """Returns whether a part is in the spool, after bringing it there from the cache if that has it."""
        key = part, document.id
        if key not in self._spooled and (found := self._cache.get(f"{part}/{document.id}", self._key(part, document))):
            self._spooled[key] = self._spool.add(found)
        return key in self._spooled

    def _keep(self, document: Document, results: dict[_Part, object]) -> None:
        """Spools the parts, and caches them unless the document has changed while they were worked out."""
        is_current = document.name not in self.unread and self._basis(document) == self._bases[document.id]
        for part, result in results.items():
            content = packed(result)
            self._spooled[part, document.id] = self._spool.add(content)
            if is_current:
                self._cache.put(f"{part}/{document.id}", self._key(part, document), content)

    def _take(self, part: _Part, document: Document) -> Any:
        return unpacked(self._spool[self._spooled[part, document.id]])


def _row_numbers(schema: Schema, truth: Truth) -> dict[tuple[str, str], RowNumber]:
    numbers = {}
    for table in schema.tables:
        rows = truth.rows(table.name)
        for counted, (row, number) in enumerate(zip(rows, row_numbers(table, rows), strict=True), 1):
            in_outline = number if table.lists else None
            numbers[table.name, row.id] = RowNumber(counted, in_outline, table.plain and not table.lists)
    return numbers
