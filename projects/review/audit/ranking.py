"""Every label of a project, the most suspect first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, product
from typing import Any, NamedTuple

from projects.project import Project
from projects.review.audit import weights
from projects.review.audit.captions import caption_clues
from projects.review.audit.clues import AuditedLabel, Clue, Clues, LabelId, Rival, audited_labels
from projects.review.audit.copies import copy_clues, read_pages
from projects.review.audit.date_orders import date_order_clues
from projects.review.audit.oddness import odd_clues
from projects.review.audit.orderings import ordering_clues
from projects.review.audit.page import NO_EVIDENCE, DocumentEvidence, PageEvidence, examine
from projects.review.audit.proposals import backed_rivals, first_places, proposal
from projects.review.audit.rarity import Rarity
from projects.review.audit.readers import reader_clues
from projects.review.audit.replaced import without_replaced
from projects.review.audit.slips import slip_clues
from projects.review.audit.sums import sum_clues
from projects.store.kept import KeptLabels
from projects.system.progress import Monitor
from projects.system.workers import TASK_FAILURES, Workers
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Label, Place, Slot, Truth
from schema.locales import UNKNOWN, Locale, locale_named
from schema.model import Shape
from schema.nesting.numbering import row_numbers
from schema.words import PageWords


class SuspectJson(Shape):
    document: str
    field: str
    row: int | None = None
    """This and `column` are there only for a table's cell."""
    item: str | None = None
    """The row's number in an outline, such as 2.3."""
    column: str | None = None
    value: str | None
    score: int | float
    reasons: list[str]
    proposed: str | None
    page: int | None
    box: list[float] | None
    kept: bool


class AuditJson(Shape):
    labels: int
    suspect: int
    kept: int
    unread: dict[str, str]
    suspects: list[SuspectJson]


class RowNumber(NamedTuple):
    counted: int
    """From 1, down the whole table."""
    in_outline: str | None
    """Such as 2.3, in a table with lists inside its rows."""
    is_plain: bool
    """The table is a list of plain values, whose one column has no name to show."""


class Suspect(NamedTuple):
    document: Document
    slot: Slot
    row: RowNumber | None
    field: FieldDef
    label: Label
    score: float
    """Orders the labels. It is no probability."""
    reasons: tuple[str, ...]
    proposed: Rival | None
    places: tuple[Place, ...]
    """Where to look: the label's own, or else where its value or the proposed one seems to be."""
    kept: bool
    locale: Locale = UNKNOWN
    """Its document's."""
    rivals: tuple[Rival, ...] = ()
    """Every other value that a clue speaks for, proposed or not."""

    @property
    def title(self) -> str:
        if self.row is None:
            return self.slot.name
        row = f"{self.slot.name} row {self.row.in_outline or self.row.counted}"
        return row if self.row.is_plain else f"{row} {self.slot.column}"

    def to_json(self) -> dict[str, Any]:
        return self.shape().as_json()

    def shape(self) -> SuspectJson:
        cell: dict[str, Any] = {"row": self.row.counted, "column": self.slot.column} if self.row else {}
        if self.row and self.row.in_outline:
            cell["item"] = self.row.in_outline
        return SuspectJson(
            document=self.document.name,
            field=self.slot.name,
            **cell,
            value=self.label.value,
            score=round(self.score, 2),
            reasons=list(self.reasons),
            proposed=self.proposed.value if self.proposed else None,
            page=self.places[0].page if self.places else None,
            box=list(self.places[0].box) if self.places else None,
            kept=self.kept,
        )


class Audit(NamedTuple):
    ranked: list[Suspect]
    """Every label, suspect or not."""
    unread: dict[str, str]
    """Why a document's pages could not be read, by its name. Its labels are audited without them."""

    def suspects(self, *, kept: bool = False) -> list[Suspect]:
        return [each for each in self.ranked if each.score >= weights.SUSPECT and (kept or not each.kept)]

    def to_json(self, limit: int | None = None, *, everything: bool = False) -> dict[str, Any]:
        if limit is not None and limit < 1:
            raise Refusal("The limit must be at least 1.")
        listed = self.ranked if everything else self.suspects()
        return AuditJson(
            labels=len(self.ranked),
            suspect=len(self.suspects()),
            kept=sum(each.kept for each in self.ranked),
            unread=self.unread,
            suspects=[each.shape() for each in listed[:limit]],
        ).as_json()


class _Labelled(NamedTuple):
    """The labelled documents, by id."""

    documents: dict[int, Document]
    truths: dict[int, Truth]
    labels: dict[int, list[AuditedLabel]]

    def all_labels(self) -> list[AuditedLabel]:
        return list(chain.from_iterable(self.labels.values()))


class Auditor:
    """Audits a project. It remembers what the pages said, so a second audit looks only at changed documents."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._evidence: dict[int, DocumentEvidence] = {}
        self._examined_as: dict[int, object] = {}
        """All that each document's evidence rests on."""

    def audit(self, monitor: Monitor | None = None) -> Audit:
        monitor = monitor or Monitor()
        labelled = _load(self._project)
        unread = self._examine(labelled, monitor)
        evidence: dict[LabelId, PageEvidence] = {}
        for document_id in labelled.documents.keys() & self._evidence.keys():
            for slot, page in self._evidence[document_id].labels.items():
                evidence[document_id, slot] = page
        clues: dict[LabelId, list[Clue]] = defaultdict(list)
        for batch in self._batches(labelled, evidence, clues, monitor):
            found = []
            for each in batch:
                monitor.stop_if_cancelled()
                found.append(each)
            rarity = Rarity(labelled.all_labels(), found, evidence)
            for label_id, clue in found:
                clues[label_id].append(rarity.weighed(label_id, clue))
        return Audit(sorted(self._scored(labelled, clues, evidence), key=lambda each: -each.score), unread)

    def _locale(self, document: Document) -> Locale:
        if document.id in self._evidence:
            return self._evidence[document.id].locale
        return locale_named(document.locale) if document.locale else UNKNOWN

    def _examine(self, labelled: _Labelled, monitor: Monitor) -> dict[str, str]:
        """Looks at the pages of the documents that have changed. Returns why any can't be read, by its name."""
        schema = self._project.schema

        def state(document: Document) -> object:
            return schema, document.pages, document.locale, labelled.labels[document.id]

        def arguments(document: Document) -> tuple[object, ...]:
            return schema.of_class(document.class_name), self._project.source(document), labelled.labels[document.id]

        stale = [each for each in labelled.documents.values() if self._examined_as.get(each.id) != state(each)]
        unread = {}
        with Workers(background=True) as workers:
            doing = "Comparing labels with their pages"
            for document, task in workers.map(examine, stale, monitor, doing, arguments=arguments):
                try:
                    self._evidence[document.id] = task.result()
                    self._examined_as[document.id] = state(document)
                except TASK_FAILURES as error:
                    self._evidence.pop(document.id, None)
                    self._examined_as.pop(document.id, None)
                    unread[document.name] = str(error)
        return unread

    def _batches(
        self,
        labelled: _Labelled,
        evidence: Mapping[LabelId, PageEvidence],
        so_far: Mapping[LabelId, list[Clue]],
        monitor: Monitor,
    ) -> Iterator[Clues]:
        """Yields the clues in batches. The later ones go by the rivals and the suspects that were found `so_far`."""
        project, labels = self._project, labelled.all_labels()
        locales = {document_id: self._locale(document) for document_id, document in labelled.documents.items()}

        def schema_of(document_id: int) -> Schema:
            return labelled.truths[document_id].own_schema(project.schema).in_locale(locales[document_id])

        def document_of(document_id: int) -> tuple[Schema, list[PageWords]]:
            return schema_of(document_id), list(read_pages(project, document_id))

        def sums() -> Clues:
            for key, own in labelled.labels.items():
                yield from sum_clues(
                    schema_of(key), labelled.truths[key], own, so_far, partial(read_pages, project, key)
                )

        yield chain(
            ((label_id, clue) for label_id, page in evidence.items() for clue in page.clues),
            reader_clues(project, labelled.documents, labelled.labels, evidence, locales),
            odd_clues(project.schema, labels, evidence),
            copy_clues(project, labelled.labels, evidence, locales, monitor),
            caption_clues(labels, {key: each.captioned for key, each in self._evidence.items()}, document_of),
            date_order_clues({key: page.date for key, page in evidence.items() if page.date}, locales),
        )
        yield slip_clues({key: page.slips for key, page in evidence.items() if page.slips}, so_far)
        yield chain(sums(), ordering_clues(labels, so_far))

    def _scored(
        self, labelled: _Labelled, clues: Mapping[LabelId, list[Clue]], evidence: Mapping[LabelId, PageEvidence]
    ) -> Iterator[Suspect]:
        kept = KeptLabels(self._project.database)
        numbers = _row_numbers(self._project.schema, labelled.truths)
        for subject in labelled.all_labels():
            document_id, slot, field, label, *_ = subject
            document = labelled.documents[document_id]
            page = evidence.get(subject.id, NO_EVIDENCE)
            own = without_replaced(self._project, subject, clues.get(subject.id, ()))
            own.sort(key=lambda clue: -clue.weight)
            score = _score(subject, own)
            rivals = backed_rivals(own)
            yield Suspect(
                document=document,
                slot=slot,
                row=numbers.get((document_id, slot.name, slot.row)),
                field=field,
                label=label,
                score=score,
                reasons=_reasons(own),
                proposed=proposal(rivals, score, page),
                places=label.places or page.places or first_places(rivals),
                kept=score >= weights.SUSPECT and kept.has(document_id, slot, label),
                locale=self._locale(document),
                rivals=tuple(each.rival for each in rivals),
            )


def _load(project: Project) -> _Labelled:
    schema = project.schema
    truths = dict(project.labels.all(in_class=True))
    begun = (document for document in project.documents.many(list(truths)) if document.progress.status != "unlabelled")
    documents = {document.id: document for document in begun}
    labels = {document_id: audited_labels(schema, document_id, truths[document_id]) for document_id in documents}
    return _Labelled(documents, truths, labels)


def _row_numbers(schema: Schema, truths: Mapping[int, Truth]) -> dict[tuple[int, str, str], RowNumber]:
    """Returns each row's number, by its document's id, its table's name and its own id."""
    numbers = {}
    for (document_id, truth), table in product(truths.items(), schema.tables):
        rows = truth.rows(table.name)
        for counted, (row, number) in enumerate(zip(rows, row_numbers(table, rows), strict=True), 1):
            in_outline = number if table.lists else None
            numbers[document_id, table.name, row.id] = RowNumber(counted, in_outline, table.plain and not table.lists)
    return numbers


def _score(subject: AuditedLabel, clues: list[Clue]) -> float:
    """Adds up the clues. A label that reads two ways can't be scored yet, so it is suspect whatever speaks for it."""
    score = sum(clue.weight for clue in clues)
    return max(score, weights.SUSPECT) if subject.value.ambiguous else score


def _reasons(clues: list[Clue]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(clue.reason for clue in clues if clue.reason and clue.weight > 0))
