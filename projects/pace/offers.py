"""What a person made of the suggestions in one document."""

from projects.editing.document_labels import DocumentLabels
from projects.pace.record import Tally
from schema.labels import Label, Row, Slot


class Offers:
    """Follows one visit to a document. A field's suggestion counts as one, and so does a suggested row.

    One is accepted while the label has its value, so a later correction or an undo changes the count.
    """

    def __init__(self) -> None:
        self._fields: dict[str, Label] = {}
        self._rows: dict[Slot, Row] = {}
        self._shown: DocumentLabels | None = None

    def follow(self, labels: DocumentLabels) -> Tally:
        """Takes the labels and suggestions as they stand now, and returns the counts so far."""
        shown = self._shown
        if shown and shown.suggestions is not labels.suggestions:
            self._withdraw_open(shown)
        self._note_open(labels)
        self._shown = labels
        verdicts = [self._of_field(labels, name) for name in self._fields]
        verdicts += [self._of_row(labels, slot) for slot in self._rows]
        return Tally(verdicts.count(True), len(verdicts) - verdicts.count(None))

    def _withdraw_open(self, shown: DocumentLabels) -> None:
        """Forgets the suggestions that newer ones replace before the person has decided on them."""
        self._fields = {name: each for name, each in self._fields.items() if self._of_field(shown, name) is not None}
        self._rows = {slot: each for slot, each in self._rows.items() if self._of_row(shown, slot) is not None}

    def _note_open(self, labels: DocumentLabels) -> None:
        for name in labels.fields:
            if name not in labels.truth.fields and (suggestion := labels.suggestions.first(name)):
                self._fields[name] = suggestion.label
        for name, table in labels.tables.items():
            for row in table.proposed.values():
                self._rows[Slot(name, row.id)] = row

    def _of_field(self, labels: DocumentLabels, name: str) -> bool | None:
        """Returns whether the suggestion was accepted, or None while it is open."""
        label = labels.truth.fields.get(name)
        return None if label is None else label.value == self._fields[name].value

    def _of_row(self, labels: DocumentLabels, slot: Slot) -> bool | None:
        table = labels.tables.get(slot.name)
        if table is None or slot.row in table.proposed:
            return None
        stored, offered = table.stored.get(slot.row), self._rows[slot]
        return stored is not None and _values(stored) == _values(offered)


def _values(row: Row) -> dict[str, str | None]:
    return {column: cell.value for column, cell in row.cells.items()}
