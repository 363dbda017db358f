"""Holding each document's labels against what is usual in the whole project."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from projects.copies import copies_among
from projects.document_words import cached_pages
from projects.project import Project
from projects.review.audit.dossiers import Dossier, Dossiers
from projects.review.audit.evidence import weights
from projects.review.audit.evidence.captions import UsualCaptions
from projects.review.audit.evidence.clues import AuditedLabel, Clue, Doubt
from projects.review.audit.evidence.copies import Copy, copy_clues
from projects.review.audit.evidence.date_orders import DateOrders, DateReading
from projects.review.audit.evidence.oddness import Oddness
from projects.review.audit.evidence.orderings import Orderings
from projects.review.audit.evidence.page import NO_EVIDENCE, PageEvidence
from projects.review.audit.evidence.rarity import Rarity
from projects.review.audit.evidence.readers import VoterWorths
from projects.review.audit.evidence.replaced import without_replaced
from projects.review.audit.evidence.slips import slip_clues
from projects.review.audit.evidence.sums import sum_clues
from projects.review.audit.proposals import backed_rivals, first_places, proposal
from projects.review.audit.suspects import Suspect
from schema.documents import Document
from schema.labels import Label, Slot
from schema.words import PageWords

_ByLabel = dict[Slot, list[Clue]]
_OF_OCR = (Doubt.OTHER_WORDS, Doubt.OTHER_DIGIT)


class Judge:
    """Counts what is usual, a document at a time, and then scores any document's labels."""

    def __init__(self, project: Project, dossiers: Dossiers) -> None:
        self._project, self._dossiers = project, dossiers
        self._schema = project.schema
        self._of_copies = self._copy_clues()
        self._worths, self._oddness, self._captions = VoterWorths(self._schema), Oddness(), UsualCaptions()
        self._date_orders, self._orderings, self._rarity = DateOrders(), Orderings(), Rarity()
        self.labels = 0
        doubtful = []
        for document in dossiers.each("Learning what is usual in this project", dossiers.labelled):
            dossier = dossiers.dossier(document)
            self._count(document, dossier)
            if dossier.sums.is_broken or any(page.slips for page in dossier.evidence.labels.values()):
                doubtful.append(document)
        for peers, key in self._oddness.outliers():
            self._rarity.count_doubt(peers, key, Doubt.OUTLIER)
        for document in dossiers.each("Looking for typos and amounts that don't add up", doubtful):
            self._count_later_doubts(document, dossiers.dossier(document))

    def suspects(self, document: Document, *, everything: bool) -> Iterator[Suspect]:
        """Yields a document's suspect labels, or all of them. None is marked as kept."""
        dossier = self._dossiers.dossier(document)
        clues: _ByLabel = defaultdict(list)
        for batch in self._batches(document, dossier, clues):
            for slot, clue in self._rarity.weighed(dossier.labels, batch, dossier.evidence.labels):
                clues[slot].append(clue)
        for subject in dossier.labels:
            own = clues[subject.slot]
            if subject.slot in dossier.replaced:
                own = without_replaced(own, dossier.replaced[subject.slot])
            own.sort(key=lambda clue: -clue.weight)
            score = _score(subject, own)
            if everything or score >= weights.SUSPECT:
                yield _suspect(document, dossier, subject, own, score)

    def _copy_clues(self) -> dict[int, list[tuple[Slot, Clue]]]:
        labelled = {document.id: document for document in self._dossiers.labelled}
        found = defaultdict(list)
        for group in copies_among(self._dossiers.fingerprints()):
            dossiers = ((key, self._dossiers.dossier(labelled[key])) for key in sorted(group) if key in labelled)
            copies = {key: Copy.of(dossier.labels, dossier.evidence) for key, dossier in dossiers}
            for subject, clue in copy_clues(self._project, copies):
                found[subject.document_id].append((subject.slot, clue))
        return found

    def _count(self, document: Document, dossier: Dossier) -> None:
        labels, evidence = dossier.labels, dossier.evidence
        self.labels += len(labels)
        self._worths.count(labels, self._dossiers.answers(document, dossier))
        self._oddness.count(labels)
        self._captions.count(labels, evidence.captioned)
        self._date_orders.count(_dates(dossier), evidence.locale)
        self._orderings.count(labels)
        self._rarity.count(labels)
        self._rarity.count_doubts(labels, _page_clues(dossier))

    def _count_later_doubts(self, document: Document, dossier: Dossier) -> None:
        """Counts the doubts of all batches but the first. They turn on earlier clues' rivals, but on no weight."""
        clues: _ByLabel = defaultdict(list)
        for at, batch in enumerate(self._batches(document, dossier, clues)):
            if at:
                self._rarity.count_doubts(dossier.labels, batch)
            for slot, clue in batch:
                clues[slot].append(clue)

    def _batches(self, document: Document, dossier: Dossier, so_far: _ByLabel) -> Iterator[list[tuple[Slot, Clue]]]:
        """Yields the clues in batches. The later ones go by the rivals and the suspects that were found `so_far`."""
        labels, evidence = dossier.labels, dossier.evidence
        schema = self._schema.of_class(document.class_name).in_locale(evidence.locale)
        read = cache(lambda: cached_pages(self._project.source(document)))

        def pages() -> Iterator[PageWords]:
            yield from read()  # only once the first is asked for

        yield [
            *_page_clues(dossier),
            *self._worths.clues(labels, self._dossiers.answers(document, dossier), evidence.labels),
            *self._oddness.clues(labels, evidence.labels),
            *self._of_copies.get(document.id, ()),
            *self._captions.clues(schema, labels, evidence.captioned, read),
            *self._date_orders.clues(_dates(dossier), evidence.locale),
        ]
        yield list(slip_clues({slot: page.slips for slot, page in evidence.labels.items() if page.slips}, so_far))
        yield [*sum_clues(schema, dossier.sums, labels, so_far, pages), *self._orderings.clues(labels, so_far)]


def _page_clues(dossier: Dossier) -> list[tuple[Slot, Clue]]:
    return [(slot, clue) for slot, page in dossier.evidence.labels.items() for clue in page.clues]


def _dates(dossier: Dossier) -> dict[Slot, DateReading]:
    return {slot: page.date for slot, page in dossier.evidence.labels.items() if page.date}


def _suspect(document: Document, dossier: Dossier, subject: AuditedLabel, clues: list[Clue], score: float) -> Suspect:
    slot, label = subject.slot, subject.label
    page = dossier.evidence.labels.get(slot, NO_EVIDENCE)
    rivals = backed_rivals(clues)
    against = [clue for clue in clues if clue.reason and clue.weight > 0]
    return Suspect(
        document=document,
        slot=slot,
        row=dossier.rows.get((slot.name, slot.row)),
        field=subject.field,
        label=label,
        score=score,
        reasons=tuple(dict.fromkeys(clue.reason for clue in against)),
        titled_reasons=tuple(dict.fromkeys(clue.titled or clue.reason for clue in against)),
        proposed=proposal(rivals, score, page),
        places=label.places or page.places or first_places(rivals),
        kept=False,
        locale=dossier.evidence.locale,
        rivals=tuple(each.rival for each in rivals),
        may_be_correction=_may_be_correction(label, against, page),
    )


def _may_be_correction(label: Label, against: list[Clue], page: PageEvidence) -> bool:
    """A text layer isn't misread, so a value that it doesn't print is not excused."""
    if not (against and label.checked and label.origin in ("typed", "picked")):
        return False
    if page.from_text and label.value and not page.is_printed:
        return False
    return all(clue.is_own_guess or (clue.doubt in _OF_OCR and not page.from_text) for clue in against)


def _score(subject: AuditedLabel, clues: list[Clue]) -> float:
    """Adds up the clues. A label that reads two ways can't be scored yet, so it is suspect whatever speaks for it."""
    score = sum(clue.weight for clue in clues)
    return max(score, weights.SUSPECT) if subject.value.ambiguous else score
