"""Labels that contradict each other on copies of one document."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from evaluation.audit.clues import Clue, Clues, Rival, Spot, Subject, quoted, spot_of
from evaluation.audit.copies import near_duplicates
from evaluation.audit.page import Sight
from projects.pages.words import cached_words
from projects.progress import Monitor
from projects.project import Project
from schema.fields import Schema
from schema.locate import locate
from schema.stored import value_of
from schema.words import PageWords

_COPY = 2.5


def copy_clues(
    project: Project, labels: Mapping[int, Sequence[Subject]], sights: Mapping[Spot, Sight], monitor: Monitor
) -> Clues:
    schema = project.schema
    for group in near_duplicates(project, monitor):
        by_field: dict[str, list[Subject]] = defaultdict(list)
        for subject in (each for document_id in sorted(group) for each in labels.get(document_id, ())):
            if not subject.slot.row and subject.label.reason in (None, "not_printed"):
                by_field[subject.slot.name].append(subject)
        for same in by_field.values():
            counts, holders = Counter(each.key for each in same), {each.key: each for each in same}
            leading = [key for key, _ in counts.most_common(2)]
            for subject in same if len(counts) > 1 else ():
                other = holders[next(key for key in leading if key != subject.key)]
                is_printed = sights.get(spot_of(subject), Sight()).is_printed
                # Two purchases can be alike in all but their dates, and then each page shows only its own.
                if counts[other.key] < counts[subject.key] or (
                    is_printed and not _shows(project, schema, subject, other)
                ):
                    continue
                name, value = project.documents.get(other.document_id).name, other.label.value
                reason = (
                    f"{name} seems to be a copy of this document, and has {quoted(value) if value else 'no value'}."
                )
                yield spot_of(subject), Clue(_COPY, reason, Rival(value, other.key) if value else None)


def _shows(project: Project, schema: Schema, subject: Subject, other: Subject) -> bool:
    pages = list(read_pages(project, subject.document_id))
    return bool(other.label.value and locate(schema, subject.field, pages, value_of(other.field, other.label)))


def read_pages(project: Project, document_id: int) -> Iterator[PageWords]:
    """The words of those of a document's pages that have been read. Nothing is loaded until the first is asked for."""
    source = project.source(project.documents.get(document_id))
    yield from filter(None, (cached_words(source, number) for number in source.page_numbers))
