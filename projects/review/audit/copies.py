"""Labels that contradict each other on copies of one document."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from projects.copies import near_duplicates
from projects.pages.words import cached_words
from projects.project import Project
from projects.review.audit import weights
from projects.review.audit.clues import AuditedLabel, Clue, Clues, LabelId, by_value, quoted
from projects.review.audit.page import NO_EVIDENCE, PageEvidence
from projects.system.progress import Monitor
from schema.locales import Locale
from schema.page.locate import locate
from schema.values.compare import may_match
from schema.words import PageWords


def copy_clues(
    project: Project,
    labels: Mapping[int, Sequence[AuditedLabel]],
    evidence: Mapping[LabelId, PageEvidence],
    locales: Mapping[int, Locale],
    monitor: Monitor,
) -> Clues:
    """Yields a clue against each label that at least as many copies contradict as share."""
    for group in near_duplicates(project, monitor):
        for same_field in _by_field(labels, group):
            for subject, other in _contradicted(same_field):
                is_printed = evidence.get(subject.id, NO_EVIDENCE).is_printed
                # Two purchases can be alike in all but their dates, and then each page shows only its own.
                if not is_printed or _page_shows(project, locales[subject.document_id], subject, other):
                    yield subject.id, _clue(project, subject, other)


def _by_field(labels: Mapping[int, Sequence[AuditedLabel]], group: set[int]) -> list[list[AuditedLabel]]:
    """Returns the copies' labels of each field, but for those that are cut off or unreadable."""
    by_name: dict[str, list[AuditedLabel]] = defaultdict(list)
    for document_id in sorted(group):
        for subject in labels.get(document_id, ()):
            if not subject.slot.row and subject.label.reason in (None, "not_printed"):
                by_name[subject.slot.name].append(subject)
    return list(by_name.values())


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
    pages = list(read_pages(project, subject.document_id))
    return bool(locate(project.schema.in_locale(locale), subject.field, pages, other.value))


def _clue(project: Project, subject: AuditedLabel, other: AuditedLabel) -> Clue:
    name = project.documents.get(other.document_id).name
    rival = None if other.is_absent else subject.rival(other.value, (), other.label.printed)
    has = quoted(rival.value) if rival else "no value"
    reason = f"{name} seems to be a copy of this document, and has {has}."
    return Clue(weights.COPY_DIFFERS, reason, rival, is_second_look=True)


def read_pages(project: Project, document_id: int) -> Iterator[PageWords]:
    """Yields the words of a document's pages that have been read. Nothing is loaded until the first is asked for."""
    source = project.source(project.documents.get(document_id))
    yield from filter(None, (cached_words(source, number) for number in source.page_numbers))
