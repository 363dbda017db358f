"""What one reading says of its document's labels, by the same verdicts as in scoring."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from projects import answer_locales
from projects.review.audit.evidence.clues import AuditedLabel, Rival
from schema.answers import Answer, Reading
from schema.documents import Document
from schema.fields import Schema
from schema.locales import Locale
from schema.normalise import normalise
from schema.values.compare import matches
from schema.values.verdicts import FieldScorer


def agrees(subject: AuditedLabel, vote: Rival) -> bool:
    return matches(vote.read, subject.value)


class ReadingVotes:
    """One reading's votes on its document's labels.

    No answer is no vote, since readers miss much that is printed. Nor is one whose outcome rests on a guess.
    """

    def __init__(
        self,
        schema: Schema,
        document: Document,
        locale: Locale,
        pages: answer_locales.PageLocales,
        reading: Reading,
        habit: answer_locales.Habit,
    ) -> None:
        scored = answer_locales.ScoredDocument(document.id, document.name, document.type, document.locale, pages)
        self._schema = scored.schema_for(schema)
        self._schema_in_locale = schema.in_locale(locale)
        self._reading = reading
        self._habit = habit
        self._shown_locale = cache(lambda: scored.shown_locale(schema, reading))
        self._scorers: dict[tuple[str, str], FieldScorer] = {}
        self._rows_by_key: dict[tuple[str, str], dict[str, list[int]]] = {}

    def on(self, labels: Sequence[AuditedLabel]) -> Iterator[tuple[AuditedLabel, Rival]]:
        """Yields each label that the reading has a vote on, with the value that it votes for."""
        rows: dict[tuple[str, str], list[AuditedLabel]] = defaultdict(list)
        for subject in labels:
            if subject.slot.row:
                rows[subject.slot.name, subject.slot.row].append(subject)
            elif vote := self._vote(subject, self._reading.fields.get(subject.slot.name)):
                yield subject, vote
        for (table, _), cells in rows.items():
            yield from self._on_row(self._reading.tables.get(table, ()), cells)

    def _on_row(self, read: Sequence[dict[str, Answer]], cells: list[AuditedLabel]) -> list[tuple[AuditedLabel, Rival]]:
        """Returns the votes of the one row read that is most like these cells, if it agrees with half of them."""
        # Trying only the rows that share enough keys takes a third of the time with ten rows, and is not quadratic.
        shared = Counter(at for cell in cells for at in self._rows_like(cell, read))
        by_row = [list(self._on_cells(cells, read[at])) for at in sorted(shared) if 2 * shared[at] >= len(cells)]
        agreeing = [sum(agrees(cell, vote) for cell, vote in votes) for votes in by_row]
        most = max(agreeing, default=0)
        is_clear = most == len(cells) or agreeing.count(most) == 1
        return by_row[agreeing.index(most)] if 2 * most >= len(cells) and is_clear else []

    def _rows_like(self, cell: AuditedLabel, read: Sequence[dict[str, Answer]]) -> Iterable[int]:
        """Returns the indices of the rows read whose answer may agree with a cell."""
        if cell.is_absent:
            return range(len(read))
        if cell.column not in self._rows_by_key:
            by_key = self._rows_by_key[cell.column] = defaultdict(list)
            for at, row in enumerate(read):
                if (answer := row.get(cell.slot.column)) and answer.value is not None:
                    for key in self._scorer(cell).comparator.possible_keys(answer.value, answer.number):
                        by_key[key].append(at)
        return self._rows_by_key[cell.column].get(cell.value.key, ())

    def _scorer(self, subject: AuditedLabel) -> FieldScorer:
        if subject.column not in self._scorers:
            self._scorers[subject.column] = FieldScorer(self._schema, subject.field, self._habit)
        return self._scorers[subject.column]

    def _on_cells(self, cells: list[AuditedLabel], row: dict[str, Answer]) -> Iterator[tuple[AuditedLabel, Rival]]:
        for cell in cells:
            if vote := self._vote(cell, row.get(cell.slot.column)):
                yield cell, vote

    def _vote(self, subject: AuditedLabel, answer: Answer | None) -> Rival | None:
        if answer is None or answer.value is None or answer.wrong_shape:
            return None
        verdict = self._scorer(subject).of_label(subject.label, answer, self._shown_locale)
        if verdict.outcome == "correct" and not verdict.loose:
            return subject.rival(subject.value, answer.places)
        # An answer that is only near enough says another value. One that a person has accepted casts no doubt.
        if verdict.outcome not in ("wrong", "invented", "correct") or verdict.loose == "also":
            return None
        return self._against(subject, answer, verdict.by_context)

    def _against(self, subject: AuditedLabel, answer: Answer, by_context: bool) -> Rival | None:
        schema = self._schema.in_locale(self._shown_locale()) if by_context else self._schema_in_locale
        value = normalise(schema, subject.field, answer.value or "", number=answer.number)
        is_other = value.fits and not matches(value, subject.value)
        return subject.rival(value, answer.places, answer.value or "") if is_other else None
