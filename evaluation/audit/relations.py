"""Labels that contradict each other: in a sum, or on copies of one document."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from evaluation.audit.clues import ABSENT, Clue, Clues, Rival, Spot, Subject, quoted, spot_of
from evaluation.audit.copies import near_duplicates
from evaluation.audit.page import FIRST_PAGES, Sight
from projects.pages.words import cached_words
from projects.progress import Monitor
from projects.project import Project
from schema import amounts
from schema.fields import Schema
from schema.labels import Truth
from schema.locate import locate
from schema.normalise import amount, normalise
from schema.sums import Balance, truth_balances

_FAILS, _HOLDS, _MENDS, _COPY = 3.0, -1.0, 2.0, 2.5


def sum_clues(schema: Schema, truth: Truth, labels: Sequence[Subject], clues: Mapping[Spot, list[Clue]]) -> Clues:
    """The blame for a sum is shared, and falls most on a label whose rival would mend it."""
    for balance in truth_balances(schema, truth):
        terms = [
            (subject, figure is balance.total, figure.term.minus)
            for figure in (balance.total, *balance.parts)
            for subject in labels
            if (subject.slot.name if subject.slot.row else "", subject.field.name)
            == (figure.term.table, figure.term.field.name)
        ]
        valued = sum(subject.key != ABSENT for subject, _, _ in terms)
        for subject, is_total, minus in terms:
            spot = spot_of(subject)
            if balance.holds:
                yield spot, Clue(_HOLDS)
                continue
            needed = _needed(schema, balance, subject, is_total, minus)
            if needed and any(clue.rival and clue.rival.key == needed.key for clue in clues.get(spot, ())):
                yield spot, Clue(_FAILS / valued**0.5 + _MENDS, f"{balance} With {needed.value} it holds.", needed)
            elif subject.key != ABSENT:
                yield spot, Clue(_FAILS / valued**0.5, str(balance))


def _needed(schema: Schema, balance: Balance, subject: Subject, is_total: bool, minus: bool) -> Rival | None:
    """The value with which this label alone would make the sum hold."""
    own = amount(schema, subject.field, subject.label.value or "0")
    if own is None:
        return None
    number = (
        own - balance.difference if is_total else abs(own) - balance.difference if minus else own + balance.difference
    )
    written = amounts.write(number, ".", money=subject.field.kind == "money")
    value = normalise(schema, subject.field, written, number=True)
    return Rival(value.text, value.key)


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
    source = project.source(project.documents.get(subject.document_id))
    pages = [page for number in source.page_numbers[:FIRST_PAGES] if (page := cached_words(source, number))]
    return bool(other.label.value and locate(schema, subject.field, pages, other.label.value))
