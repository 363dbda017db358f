"""Labels that contradict each other on copies of one document."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from projects.copies import near_duplicates
from projects.pages.words import cached_words
from projects.project import Project
from projects.review.audit.clues import AuditedLabel, Clue, Clues, Spot, by_value, quoted, spot_of
from projects.review.audit.page import PageEvidence
from projects.system.progress import Monitor
from schema.fields import Schema
from schema.locales import Locale
from schema.page.locate import locate
from schema.values.compare import may_match
from schema.words import PageWords

_COPY = 2.5


def copy_clues(
    project: Project,
    labels: Mapping[int, Sequence[AuditedLabel]],
    sights: Mapping[Spot, PageEvidence],
    locales: Mapping[int, Locale],
    monitor: Monitor,
) -> Clues:
    schema = project.schema
    for group in near_duplicates(project, monitor):
        by_field: dict[str, list[AuditedLabel]] = defaultdict(list)
        for subject in (each for document_id in sorted(group) for each in labels.get(document_id, ())):
            if not subject.slot.row and subject.label.reason in (None, "not_printed"):
                by_field[subject.slot.name].append(subject)
        for same in by_field.values():
            sides = sorted(by_value(same, lambda each: each.value), key=len, reverse=True)
            for own, subject in ((side, each) for side in sides for each in side):
                against = next((side for side in sides if not may_match(side[-1].value, subject.value)), [])
                if len(against) < len(own):
                    continue
                other = against[-1]
                is_printed = sights.get(spot_of(subject), PageEvidence()).is_printed
                # Two purchases can be alike in all but their dates, and then each page shows only its own.
                if is_printed and not _shows(project, schema.in_locale(locales[subject.document_id]), subject, other):
                    continue
                name = project.documents.get(other.document_id).name
                rival = None if other.is_absent else subject.rival(other.value, (), other.label.printed)
                has = quoted(rival.value) if rival else "no value"
                yield (
                    spot_of(subject),
                    Clue(_COPY, f"{name} seems to be a copy of this document, and has {has}.", rival),
                )


def _shows(project: Project, schema: Schema, subject: AuditedLabel, other: AuditedLabel) -> bool:
    pages = list(read_pages(project, subject.document_id))
    return bool(other.label.value and locate(schema, subject.field, pages, other.value))


def read_pages(project: Project, document_id: int) -> Iterator[PageWords]:
    """The words of those of a document's pages that have been read. Nothing is loaded until the first is asked for."""
    source = project.source(project.documents.get(document_id))
    yield from filter(None, (cached_words(source, number) for number in source.page_numbers))
