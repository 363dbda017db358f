"""What a field's new kind would make of the labels that it has."""

from labeler.window.schema_editor.draft import SchemaDraft
from labeler.window.schema_editor.parts import SchemaPart
from projects.project import Project
from projects.store.queries.by_field import first_labels
from schema.values.carrying import with_kind
from schema.values.stored import value_of

LOOKED_AT = 2000
"""Few enough to follow each keystroke."""


def misfit_note(project: Project, draft: SchemaDraft, part: SchemaPart) -> str:
    if (retyped := draft.retyped(part)) is None:
        return ""
    (target, old_kind), field = retyped, part.build()
    labels = first_labels(project.database, target, LOOKED_AT)
    values = [value_of(field, with_kind(label, old_kind, field)) for label in labels]
    among = f"the first {LOOKED_AT:,}" if len(values) == LOOKED_AT else f"its {len(values):,}"
    notes = []
    if misfits := [value.text for value in values if not value.fits]:
        notes.append(
            f"⚠ {len(misfits):,} of {among} values would not fit as {field.kind}, such as “{misfits[0][:60]}”."
            " They are kept, and show a warning until they are corrected."
        )
    if unsettled := [value.text for value in values if value.ambiguous]:
        notes.append(
            f"⚠ {len(unsettled):,} of {among} values would read two ways as {field.kind}, such as"
            f" “{unsettled[0][:60]}”. They stay checked, and wait for someone to choose a reading."
        )
    return "\n".join(notes)
