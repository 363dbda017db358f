"""What the field's card says under the value."""

from labeler.window.editor.looks import (
    suggested_by,
    value_text,
)
from labeler.window.look.theme import Tone
from projects.editing.document_labels import DocumentLabels
from projects.editing.suggestions import Suggestion
from projects.editing.table_labels import TableLabels
from schema.fields import FieldDef
from schema.labels import Label, Slot
from schema.nesting.headings import list_heading
from schema.nesting.titles import title_of

_LONGEST_PARENT = 30
_LONGEST_RUNNER_UP = 24


def table_caption(table: TableLabels) -> str:
    if table.proposed or table.open_rows:
        return "Go to the rows"
    return "These are all the rows" if table.is_open and table.stored else "Check"


def table_note(table: TableLabels) -> tuple[str, Tone]:
    items = "values" if table.is_plain else "rows"
    if table.proposed:
        return f"Enter goes to the suggested {items}. N says that there are no more.", "suggested"
    if table.is_open and table.stored:
        return f"Enter says that these are all the {items}.", "open"
    if table.suggests_no_rows:
        return f"Enter says that there are no {items}.", "open"
    return "" if table.label else f"N says that there are no {items}.", "muted"


def parents_note(table: TableLabels, row_id: str) -> str:
    """Returns the items that a row lies in, each with its first value, since they may be far above it."""
    item = table.outline.main_item(table.indices[table.row(row_id).id])
    parents = []
    for parent in item.lineage()[:-1] if item else ():
        cells = table.rows[parent.row].cells
        values = (cells[each.name] for each in table.definition.columns_within(parent.list_name) if each.name in cells)
        name = f"{title_of(list_heading(table.definition, parent.list_name))} {parent.number}"
        parents.append(f"{name} ({value_text(next(values, None))[:_LONGEST_PARENT] or 'no value'})")
    return f"In {' › '.join(parents)}. " if parents else ""


def help_text(field: FieldDef, slot: Slot, label: Label | None) -> str:
    kind = title_of(field.kind)
    if field.required:
        kind += ", required"
    about = slot.name if label and label.test else field.help  # an extra field's name may be too long for the title
    return f"{kind}. {about}"


def no_box_text(label: Label | None) -> str:
    if label and label.reason:
        return value_text(label).capitalize()
    if label and label.value:
        return "No box. Press B, then drag."
    return "Click the value, or drag round it."


def suggestion_note(labels: DocumentLabels, slot: Slot, suggestion: Suggestion) -> str:
    parts = ["From memory, not from this page's words."] if suggestion.from_memory else []
    if suggestion.why:
        parts.append(suggestion.why)
    source = suggested_by(suggestion)
    if suggestion.confidence is not None and not labels.to_choose(slot):
        source += f", {min(suggestion.confidence, 0.99):.0%} sure"
    parts.append(f"{source}.")
    options = labels.suggestions.fields.get(slot.name, ())
    if len(options) > 1:
        following = options[(options.index(suggestion) + 1) % len(options)].label
        value = " ".join((following.value or "absent").split())
        short = value if len(value) <= _LONGEST_RUNNER_UP else f"{value[:_LONGEST_RUNNER_UP]}…"
        parts.append(f"S tries “{short}”.")
    return " ".join(parts)
