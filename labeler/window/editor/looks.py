"""How a label's state is put into words, shapes and colours, the same in every view."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt

from labeler.window.kit.widgets import tooltip
from labeler.window.look.theme import Tone
from projects.editing.document_labels import DocumentLabels
from projects.editing.suggestions import Suggestion
from projects.editing.table_labels import TableLabels
from schema.fields import FieldDef, Kind, TableDef
from schema.labels import Label, Row, Slot
from schema.nesting.titles import title_of
from schema.normalise import AMOUNTS, Value
from schema.per_row import per_row
from schema.values.readings import in_words
from schema.values.stored import value_of
from schema.wording import listed, plural


class LabelLook(NamedTuple):
    state: str
    tone: Tone
    line: Qt.PenStyle = Qt.PenStyle.DashLine
    doubtful: bool = False


CHECKED = LabelLook("✓ checked", "good", Qt.PenStyle.SolidLine)
_TO_CHECK = LabelLook("to check", "open")
SUGGESTED = LabelLook("suggested", "suggested", Qt.PenStyle.DotLine)
TO_CHOOSE = LabelLook("? choose", "open", doubtful=True)
_TO_DO = LabelLook("to do", "open")
_EMPTY = LabelLook("empty", "muted")
_LEARNED, _RULES = "learned", "rules"
"""The sources of Truthdesk's own suggestions."""
_MOST_VALUES = 12
"""Of a plain list, in one line."""


def look(label: Label | None) -> LabelLook:
    if label is None:
        return _EMPTY
    if not label.checked:
        return _TO_CHECK
    if label.state == "found" and not label.places:
        return LabelLook("✓ no box", "good")
    return CHECKED if label.settled else LabelLook("✓ value only", "good")


def suggestion_look(suggestion: Suggestion) -> LabelLook:
    if suggestion.doubtful:
        return SUGGESTED._replace(state="? doubtful", doubtful=True)
    return SUGGESTED._replace(state="from memory") if suggestion.from_memory else SUGGESTED


def slot_title(slot: Slot) -> str:
    """Returns the title of a field or a table, or of a cell's column."""
    return title_of(slot.column or slot.name)


def suggested_by(suggestion: Suggestion) -> str:
    sources = suggestion.label.sources
    if sources == (_LEARNED,):
        return "Suggested from checked documents"
    if sources == (_RULES,):
        return "Suggested from the page's wording"
    return f"Suggested by {readers_text(suggestion.label)}"


def readers_text(label: Label) -> str:
    """Returns who gives a value, in few enough words for a card."""
    first, *others = _source_names(label) or ("nobody",)
    return f"{first} and {len(others)} more" if len(others) > 1 else " and ".join([first, *others])


def _source_names(label: Label) -> list[str]:
    return list(dict.fromkeys("Truthdesk" if name in (_LEARNED, _RULES) else name for name in label.sources))


def dispute_lines(labels: DocumentLabels, slot: Slot) -> list[str]:
    """Returns who said what, if readers disagree on this field, or on any cell that Enter checks with this one."""

    def said(at: Slot) -> list[str]:
        parties = (each.label for each in labels.ranked(at) if each.disputed)
        return [
            f"{' '.join((label.value or 'nothing').split())} ← {', '.join(_source_names(label))}" for label in parties
        ]

    if not slot.row:
        return said(slot) if labels.suggestion(slot) else []
    table = labels.tables[slot.name]
    columns = dict.fromkeys([slot.column, *(column.name for column in table.columns)])
    lines = (f"{title_of(column)}: {line}" for column in columns for line in said(slot._replace(column=column)))
    return list(lines) if slot.row in table.proposed else []


def slot_look(labels: DocumentLabels, slot: Slot) -> LabelLook:
    if labels.is_table(slot):
        return _table_look(labels.tables[slot.name])
    if slot.row and slot.column in labels.tables[slot.name].row(slot.row).unlabelled:
        return _TO_DO
    suggestion = labels.suggestion(slot)
    if labels.to_choose(slot):
        return TO_CHOOSE._replace(line=Qt.PenStyle.DotLine) if suggestion else TO_CHOOSE
    return suggestion_look(suggestion) if suggestion else look(labels.label(slot))


def _table_look(table: TableLabels) -> LabelLook:
    if not table.label and table.definition.needs_label and not table.proposed:
        return _EMPTY
    if not table.label:
        return SUGGESTED if table.is_open else _EMPTY._replace(state="optional")
    if not table.label.checked:
        return _TO_CHECK
    return _TO_DO if table.label.unlabelled else CHECKED


def cell_looks(labels: DocumentLabels, table: TableDef, rows: Sequence[Row]) -> list[dict[str, LabelLook]]:
    """Returns `slot_look` of each row's cells, by column."""

    def of_row(row: Row) -> dict[str, LabelLook]:
        return {column.name: slot_look(labels, Slot(table.name, row.id, column.name)) for column in table.columns}

    return per_row(rows, of_row, labels.schema, table, labels.readings.chosen)


def slot_text(labels: DocumentLabels, slot: Slot) -> str:
    if labels.is_table(slot):
        return _table_text(labels.tables[slot.name])
    label = labels.shown(slot)
    if labels.to_choose(slot):
        return written_text(label)
    field = labels.field(slot)
    is_in_a_column_of_money = slot.row and field and field.kind == "money"  # whose sign the card shows
    return value_text(label, None if is_in_a_column_of_money else field)


def _table_text(table: TableLabels) -> str:
    stored, proposed = len(table.stored), len(table.proposed)
    if table.is_plain:
        return _values_text(table)
    if stored or proposed:
        rows = plural(stored or proposed, "row")
        return f"{rows}, {proposed} more suggested" if stored and proposed else rows
    return "no rows" if table.label or table.suggests_no_rows else ""


def _values_text(table: TableLabels) -> str:
    rows = list((table.stored or table.proposed).values())
    if not rows:
        return "none" if table.label or table.suggests_no_rows else ""
    values = "; ".join(value_text(cell) for row in rows[:_MOST_VALUES] for cell in row.cells.values())
    return f"({len(rows)}) {values}" if len(rows) > 1 else values


def column_tooltip(column: FieldDef) -> str:
    return tooltip(column.name, column.help)


def written_text(label: Label | None) -> str:
    """Returns a value as it is written, so that neither of its two readings looks like the label's."""
    if label is None:
        return ""
    if label.printed and not label.two_ways:
        return label.printed
    return label.value or ""


def editable_text(label: Label | None, *, waits_for_choice: bool) -> str:
    """Returns the text that a value's box starts with."""
    if label is None or waits_for_choice:
        return written_text(label)
    return label.value or ""


def stored_words(kind: Kind, value: Value) -> str:
    """Returns a value as the person is told that it will be stored: a date in words, so that it reads one way."""
    if kind == "percent" and value.fits:
        return f"{value.text} %"
    return in_words(value) if kind == "date" and value.fits else value.text


def printed_note(label: Label) -> str:
    return f"Printed as {label.printed}. " if label.printed and label.printed != label.value else ""


def value_text(label: Label | None, field: FieldDef | None = None) -> str:
    """Returns a label in words. With its field, an amount also shows the unit or currency that answers are held to."""
    if label is None:
        return ""
    if label.reason:
        return f"absent: {label.reason.replace('_', ' ')}"
    value = " ".join(f"{label.value} {unit_text(label, field)}".split())
    if label.also:
        value += f" (also {quoted_accepted(label)})"
    return f"{value} (inferred)" if label.state == "inferred" else value


def quoted_accepted(label: Label) -> str:
    return ", ".join(f"“{each}”" for each in label.also)


def unit_text(label: Label | None, field: FieldDef | None) -> str:
    """Returns the label's unit or currency, unless its value has that in it."""
    if not field or field.kind not in AMOUNTS:
        return ""
    value = value_of(field, label)
    unit = "%" if field.kind == "percent" and value.fits else value.unit
    return unit if label and unit not in (label.value or "") else ""


def cell_alignment(field: FieldDef | None) -> Qt.AlignmentFlag | None:
    """Returns how a table aligns the field's values: amounts to the right, and others as usual."""
    if field and field.kind in AMOUNTS:
        return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
    return None


def absence_rule(field: FieldDef) -> str:
    """Returns a sentence on how the schema lets the field be absent."""
    allowed = " or ".join(reason.replace("_", " ") for reason in field.absent)
    rule = f"may only be absent as {allowed}" if allowed else "may not be absent"
    return f"In this project, {title_of(field.name)} {rule}."


def provenance(label: Label) -> str:
    """Returns how a label came about and who has checked it, as sentences."""
    checkers = listed([check.by for check in label.checks])
    checked = f"Checked by {checkers}." if checkers else "Not checked yet."
    return f"{_origin(label)}. {checked}"


def _origin(label: Label) -> str:
    sources = listed(_source_names(label))
    if label.origin == "accepted":
        return f"Suggested by {sources}" if sources else "Suggested"
    if label.origin == "picked":
        return "Picked on the page"
    if label.origin == "typed" and label.reason:
        return "Marked absent"
    return f"{label.origin.capitalize()} from {sources}" if sources else label.origin.capitalize()
