"""Every label of a project, the most suspect first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from projects.project import Project
from projects.review.audit import weights
from projects.review.audit.clues import AuditedLabel, Clue, Clues, LabelId, Rival, audited_labels, by_value
from projects.review.audit.copies import copy_clues, read_pages
from projects.review.audit.oddness import odd_clues
from projects.review.audit.page import NO_EVIDENCE, DocumentEvidence, PageEvidence, examine
from projects.review.audit.readers import reader_clues
from projects.review.audit.replaced import without_replaced
from projects.review.audit.sums import sum_clues
from projects.store.kept import KeptLabels
from projects.system.progress import Monitor
from projects.system.workers import TASK_FAILURES, Workers
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label, Place, Slot, Truth
from schema.locales import UNKNOWN, Locale, locale_named
from schema.model import Shape
from schema.values.compare import matches


class SuspectJson(Shape):
    document: str
    field: str
    row: int | None = None
    """This and `column` are there only for a table's cell."""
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


class Suspect(NamedTuple):
    document: Document
    slot: Slot
    row_number: int | None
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

    @property
    def title(self) -> str:
        return f"{self.slot.name} row {self.row_number} {self.slot.column}" if self.slot.row else self.slot.name

    def to_json(self) -> dict[str, Any]:
        return self.shape().as_json()

    def shape(self) -> SuspectJson:
        cell: dict[str, Any] = {"row": self.row_number, "column": self.slot.column} if self.slot.row else {}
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
        clues = defaultdict(list, {label_id: list(page.clues) for label_id, page in evidence.items()})
        for label_id, clue in self._further_clues(labelled, evidence, clues, monitor):
            monitor.stop_if_cancelled()
            clues[label_id].append(clue)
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

    def _further_clues(
        self,
        labelled: _Labelled,
        evidence: Mapping[LabelId, PageEvidence],
        so_far: Mapping[LabelId, list[Clue]],
        monitor: Monitor,
    ) -> Clues:
        """Yields the clues that don't come from the page. Sums come last, as they weigh the rivals found `so_far`."""
        project = self._project
        schema = project.schema
        locales = {document_id: self._locale(document) for document_id, document in labelled.documents.items()}
        yield from reader_clues(project, labelled.documents, labelled.labels, evidence, locales)
        yield from odd_clues(schema, labelled.all_labels(), evidence)
        yield from copy_clues(project, labelled.labels, evidence, locales, monitor)
        for document_id, labels in labelled.labels.items():
            in_locale = labelled.truths[document_id].own_schema(schema).in_locale(locales[document_id])
            pages = partial(read_pages, project, document_id)
            yield from sum_clues(in_locale, labelled.truths[document_id], labels, so_far, pages)

    def _scored(
        self, labelled: _Labelled, clues: Mapping[LabelId, list[Clue]], evidence: Mapping[LabelId, PageEvidence]
    ) -> Iterator[Suspect]:
        kept = KeptLabels(self._project.database)
        row_numbers = _row_numbers(labelled.truths)
        for subject in labelled.all_labels():
            document_id, slot, field, label, _ = subject
            document = labelled.documents[document_id]
            page = evidence.get(subject.id, NO_EVIDENCE)
            own = without_replaced(self._project, subject, clues.get(subject.id, ()))
            own.sort(key=lambda clue: -clue.weight)
            score = _score(subject, own)
            rivals = _rivals(own)
            yield Suspect(
                document=document,
                slot=slot,
                row_number=row_numbers.get((document_id, slot.name, slot.row)),
                field=field,
                label=label,
                score=score,
                reasons=_reasons(own),
                proposed=_proposal(rivals, page),
                places=label.places or page.places or _first_places(rivals),
                kept=score >= weights.SUSPECT and kept.has(document_id, slot, label),
                locale=self._locale(document),
            )


class _BackedRival(NamedTuple):
    weight: float
    rival: Rival


def _load(project: Project) -> _Labelled:
    schema = project.schema
    truths = dict(project.labels.all(in_class=True))
    begun = (document for document in project.documents.many(list(truths)) if document.progress.status != "unlabelled")
    documents = {document.id: document for document in begun}
    labels = {document_id: audited_labels(schema, document_id, truths[document_id]) for document_id in documents}
    return _Labelled(documents, truths, labels)


def _row_numbers(truths: Mapping[int, Truth]) -> dict[tuple[int, str, str], int]:
    """Returns each row's number from 1, by its document's id, its table's name and its own id."""
    numbers = {}
    for document_id, truth in truths.items():
        for name, table in truth.tables.items():
            for number, row in enumerate(table.rows, 1):
                numbers[document_id, name, row.id] = number
    return numbers


def _score(subject: AuditedLabel, clues: list[Clue]) -> float:
    """Adds up the clues. A label that reads two ways can't be scored yet, so it is suspect whatever speaks for it."""
    score = sum(clue.weight for clue in clues)
    return max(score, weights.SUSPECT) if subject.value.ambiguous else score


def _reasons(clues: list[Clue]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(clue.reason for clue in clues if clue.reason and clue.weight > 0))


def _rivals(clues: list[Clue]) -> list[_BackedRival]:
    """Returns each rival that no clue rules out, with the weight of all that speaks for it, the heaviest first."""
    pooled = []
    for same in by_value(_unrefuted(clues), lambda each: each.rival.read):
        rival = same[0].rival._replace(places=_first_places(same))
        pooled.append(_BackedRival(sum(each.weight for each in same), rival))
    return sorted(pooled, key=lambda each: -each.weight)


def _unrefuted(clues: list[Clue]) -> Iterator[_BackedRival]:
    refuted = [clue.rival.read for clue in clues if clue.rival and clue.weight < 0]
    for weight, _, rival in clues:
        if rival and weight > 0 and not any(matches(rival.read, each) for each in refuted):
            yield _BackedRival(weight, rival)


def _first_places(rivals: list[_BackedRival]) -> tuple[Place, ...]:
    return next((each.rival.places for each in rivals if each.rival.places), ())


def _proposal(rivals: list[_BackedRival], page: PageEvidence) -> Rival | None:
    """Returns the heaviest rival, if enough speaks for it and it reads only one way."""
    if not rivals:
        return None
    weight, rival = rivals[0]
    enough = weights.TO_PROPOSE_AGAINST_PRINTED if page.is_printed else weights.TO_PROPOSE
    return rival if weight >= enough and not rival.read.ambiguous else None
