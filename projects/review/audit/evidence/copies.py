"""Labels that contradict each other on copies of one document."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from projects.pages.source import Source
from projects.pages.words import cached_words
from projects.project import Project
from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import AuditedLabel, Clue, by_value, quoted
from projects.review.audit.evidence.page import NO_EVIDENCE, DocumentEvidence
from schema.labels import Slot
from schema.locales import Locale
from schema.page.locate import locate
from schema.values.compare import may_match
from schema.words import PageWords


class Copy(NamedTuple):
    """A document that has copies."""

    labels: list[AuditedLabel]
    printed: set[Slot]
    locale: Locale

    @classmethod
    def of(cls, labels: Sequence[AuditedLabel], evidence: DocumentEvidence) -> "Copy":
        """Keeps the labels of fields, but for those that are cut off or unreadable."""
        fields = [each for each in labels if not each.slot.row and each.label.reason in (None, "not_printed")]
        printed = {each.slot for each in fields if evidence.labels.get(each.slot, NO_EVIDENCE).is_printed}
        return cls(fields, printed, evidence.locale)


def copy_clues(project: Project, copies: Mapping[int, Copy]) -> Iterator[tuple[AuditedLabel, Clue]]:
    """Yields a clue against each label that at least as many of these copies of one paper contradict as share."""
    by_field: dict[Slot, list[AuditedLabel]] = defaultdict(list)
    for copy in copies.values():
        for subject in copy.labels:
            by_field[subject.slot].append(subject)
    for same_field in by_field.values():
        for subject, other in _contradicted(same_field):
            copy = copies[subject.document_id]
            # Two purchases can be alike in all but their dates, and then each page shows only its own.
            if subject.slot not in copy.printed or _page_shows(project, copy.locale, subject, other):
                yield subject, _clue(project, subject, other)


def _contradicted(same_field: list[AuditedLabel]) -> Iterator[tuple[AuditedLabel, AuditedLabel]]:
    """Yields each label that is in no majority, with the last label of the largest side against it."""
    sides = sorted(by_value(same_field, lambda each: each.value), key=len, reverse=True)
    for own in sides:
        for subject in own:
            against = next((side for side in sides if not may_match(side[-1].value, subject.value)), [])
            if len(against) >= len(own):
                yield subject, against[-1]


def _page_shows(project: Project, locale: Locale, subject: AuditedLabel, other: AuditedLabel) -> bool:
    """Returns whether the subject's own pages print the other label's value."""
    if not other.label.value:
        return False
    pages = list(read_pages(project.source(project.documents.get(subject.document_id))))
    return bool(locate(project.schema.in_locale(locale), subject.field, pages, other.value))


def _clue(project: Project, subject: AuditedLabel, other: AuditedLabel) -> Clue:
    name = project.documents.get(other.document_id).name
    rival = None if other.is_absent else subject.rival(other.value, (), other.label.printed)
    has = quoted(rival.value) if rival else "no value"
    reason = f"{name} seems to be a copy of this document, and has {has}."
    return Clue(weights.COPY_DIFFERS, reason, rival, is_second_look=True)


def read_pages(source: Source) -> Iterator[PageWords]:
    """Yields the words of a document's pages that have been read. Nothing is loaded until the first is asked for."""
    yield from filter(None, (cached_words(source, number) for number in source.page_numbers))
