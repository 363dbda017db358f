"""Every label of a project, the most suspect first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import wait
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from projects.project import Project
from projects.review.audit.clues import AuditedLabel, Clue, Rival, Spot, by_value, spot_of, subjects
from projects.review.audit.oddness import odd_clues
from projects.review.audit.page import PageEvidence, Seen, look
from projects.review.audit.readers import reader_clues
from projects.review.audit.relations import copy_clues, read_pages
from projects.review.audit.replaced import without_replaced
from projects.review.audit.sums import sum_clues
from projects.store.kept import KeptLabels
from projects.system.progress import Monitor
from projects.system.workers import WorkerError, Workers
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label, Place, Slot, Truth
from schema.locales import UNKNOWN, Locale, locale_named
from schema.values.compare import matches

SUSPECT = 1.0
"""A label that scores less is not listed."""
_PROPOSE, _PROPOSE_FOR_UNSEEN = 1.0, 0.3
"""It takes more to propose a value against one that is on the page."""
_BATCH = 200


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
        return {
            "document": self.document.name,
            "field": self.slot.name,
            **({"row": self.row_number, "column": self.slot.column} if self.slot.row else {}),
            "value": self.label.value,
            "score": round(self.score, 2),
            "reasons": list(self.reasons),
            "proposed": self.proposed.value if self.proposed else None,
            "page": self.places[0].page if self.places else None,
            "box": list(self.places[0].box) if self.places else None,
            "kept": self.kept,
        }


class Audit(NamedTuple):
    ranked: list[Suspect]
    """Every label, suspect or not."""
    unread: dict[str, str]
    """Why a document's pages could not be read, by its name. Its labels are judged without them."""

    def suspects(self, *, kept: bool = False) -> list[Suspect]:
        return [each for each in self.ranked if each.score >= SUSPECT and (kept or not each.kept)]

    def to_json(self, limit: int | None = None, *, everything: bool = False) -> dict[str, Any]:
        if limit is not None and limit < 1:
            raise Refusal("The limit must be at least 1.")
        return {
            "labels": len(self.ranked),
            "suspect": len(self.suspects()),
            "kept": sum(each.kept and each.score >= SUSPECT for each in self.ranked),
            "unread": self.unread,
            "suspects": [each.to_json() for each in (self.ranked if everything else self.suspects())[:limit]],
        }


class Auditor:
    """It remembers what the pages said, so a second audit looks only at documents that have changed."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._seen: dict[int, tuple[object, Seen]] = {}

    def audit(self, monitor: Monitor | None = None) -> Audit:
        project, monitor = self._project, monitor or Monitor()
        schema, truths = project.schema, dict(project.labels.all())
        documents = {document.id: document for document in project.documents.many(list(truths))}
        labels = {document_id: subjects(schema, document_id, truths[document_id]) for document_id in documents}
        unread = self._look(documents, labels, monitor)
        sights = {
            (document_id, slot): sight
            for document_id in documents.keys() & self._seen.keys()
            for slot, sight in self._seen[document_id][1].sights.items()
        }
        locales = {document_id: self._locale(document) for document_id, document in documents.items()}
        everything = list(chain.from_iterable(labels.values()))
        clues: dict[Spot, list[Clue]] = defaultdict(list, {spot: list(each.clues) for spot, each in sights.items()})
        for spot, clue in chain(
            reader_clues(project, documents, labels, sights, locales),
            odd_clues(schema, everything, sights),
            copy_clues(project, labels, sights, locales, monitor),
            chain.from_iterable(
                sum_clues(
                    schema.in_locale(locales[each]),
                    truths[each],
                    labels[each],
                    clues,
                    partial(read_pages, project, each),
                )
                for each in documents
            ),
        ):
            monitor.stop_if_cancelled()
            clues[spot].append(clue)
        ranked = self._judged(everything, documents, truths, clues, sights)
        return Audit(sorted(ranked, key=lambda each: -each.score), unread)

    def _locale(self, document: Document) -> Locale:
        if document.id in self._seen:
            return self._seen[document.id][1].locale
        return locale_named(document.locale) if document.locale else UNKNOWN

    def _look(
        self, documents: Mapping[int, Document], labels: Mapping[int, list[AuditedLabel]], monitor: Monitor
    ) -> dict[str, str]:
        schema, unread = self._project.schema, {}
        states = {each: (schema, document.pages, document.locale, labels[each]) for each, document in documents.items()}
        stale = [each for each in documents if self._seen.get(each, (None,))[0] != states[each]]
        with Workers(background=True) as workers:
            for start in range(0, len(stale), _BATCH):
                tasks = {
                    each: workers.submit(look, schema, self._project.source(documents[each]), labels[each])
                    for each in stale[start : start + _BATCH]
                }
                for done, (document_id, task) in enumerate(tasks.items(), start):
                    monitor.report(done, len(stale), "Comparing labels with their pages")
                    while not wait([task], timeout=0.1).done:
                        monitor.stop_if_cancelled()
                    try:
                        self._seen[document_id] = (states[document_id], task.result())
                    except (Refusal, WorkerError, OSError) as error:
                        self._seen.pop(document_id, None)
                        unread[documents[document_id].name] = str(error)
        return unread

    def _judged(
        self,
        labels: Sequence[AuditedLabel],
        documents: Mapping[int, Document],
        truths: Mapping[int, Truth],
        clues: Mapping[Spot, list[Clue]],
        sights: Mapping[Spot, PageEvidence],
    ) -> Iterator[Suspect]:
        kept = KeptLabels(self._project.database)
        numbers = {
            (document_id, name, row.id): number
            for document_id, truth in truths.items()
            for name, table in truth.tables.items()
            for number, row in enumerate(table.rows, 1)
        }
        for subject in labels:
            document_id, slot, field, label, _ = subject
            own = without_replaced(self._project, subject, clues.get(spot_of(subject), ()))
            own.sort(key=lambda clue: -clue.weight)
            score, rivals = sum(clue.weight for clue in own), _rivals(own)
            if subject.value.ambiguous:  # whatever speaks for it, it can't be scored yet
                score = max(score, SUSPECT)
            sight = sights.get(spot_of(subject), PageEvidence())
            places, enough = label.places or sight.places, _PROPOSE if sight.is_printed else _PROPOSE_FOR_UNSEEN
            yield Suspect(
                documents[document_id],
                slot,
                numbers.get((document_id, slot.name, slot.row)),
                field,
                label,
                score,
                tuple(dict.fromkeys(clue.reason for clue in own if clue.reason and clue.weight > 0)),
                rivals[0][1] if rivals and rivals[0][0] >= enough and not rivals[0][1].read.ambiguous else None,
                places or next((rival.places for _, rival in rivals if rival.places), ()),
                score >= SUSPECT and kept.has(document_id, slot, label),
                self._locale(documents[document_id]),
            )


def _rivals(clues: list[Clue]) -> list[tuple[float, Rival]]:
    """Each with the weight of all that speaks for it, the heaviest first."""
    refuted = [clue.rival.read for clue in clues if clue.rival and clue.weight < 0]
    backed = [
        (weight, rival)
        for weight, _, rival in clues
        if rival and weight > 0 and not any(matches(rival.read, each) for each in refuted)
    ]
    pooled = []
    for group in by_value(backed, lambda pair: pair[1].read):
        places = next((rival.places for _, rival in group if rival.places), ())
        pooled.append((sum(weight for weight, _ in group), group[0][1]._replace(places=places)))
    return sorted(pooled, key=lambda pair: -pair[0])
