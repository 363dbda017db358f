"""What one reading says of its document's labels, judged as scoring judges it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from projects import answer_locales
from projects.review.audit.clues import AuditedLabel, Rival
from schema.answers import Answer, Reading
from schema.documents import Document
from schema.fields import Schema
from schema.locales import Locale
from schema.normalise import normalise
from schema.values.compare import matches
from schema.values.verdicts import FieldScorer


def agrees(subject: AuditedLabel, vote: Rival) -> bool:
    return matches(vote.read, subject.value)


class Ballots:
    """No answer is no vote, since readers miss much that is printed. Nor is one whose outcome rests on a guess."""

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
        self._schema, self._local, self._reading = scored.schema_for(schema), schema.in_locale(locale), reading
        self._habit = habit
        self._shown = cache(lambda: scored.shown_locale(schema, reading))
        self._judges: dict[tuple[str, str], FieldScorer] = {}

    def on(self, labels: Sequence[AuditedLabel]) -> Iterator[tuple[AuditedLabel, Rival]]:
        """A table's row gets the votes of the one row that is most like it."""
        rows: dict[tuple[str, str], list[AuditedLabel]] = defaultdict(list)
        for subject in labels:
            if subject.slot.row:
                rows[subject.slot.name, subject.slot.row].append(subject)
            elif vote := self._vote(subject, self._reading.fields.get(subject.slot.name)):
                yield subject, vote
        for (table, _), cells in rows.items():
            said = [
                [(cell, vote) for cell in cells if (vote := self._vote(cell, row.get(cell.slot.column)))]
                for row in self._reading.tables.get(table, ())
            ]
            alike = [sum(agrees(cell, vote) for cell, vote in row) for row in said]
            most = max(alike, default=0)
            if most and 2 * most >= len(cells) and (most == len(cells) or alike.count(most) == 1):
                yield from said[alike.index(most)]

    def _vote(self, subject: AuditedLabel, answer: Answer | None) -> Rival | None:
        if answer is None or answer.value is None:
            return None
        if (column := (subject.slot.name, subject.slot.column)) not in self._judges:
            self._judges[column] = FieldScorer(self._schema, subject.field, self._habit)
        verdict = self._judges[column].of_label(subject.label, answer, self._shown)
        if verdict.outcome == "correct":
            return subject.rival(subject.value, answer.places)
        if verdict.outcome not in ("wrong", "invented"):
            return None
        schema = self._schema.in_locale(self._shown()) if verdict.by_context else self._local
        value = normalise(schema, subject.field, answer.value, number=answer.number)
        is_other = value.fits and not matches(value, subject.value)
        return subject.rival(value, answer.places, answer.value) if is_other else None
