"""What a field's new kind would make of the labels that it has."""

from labeler.window.schema_editor.draft import Draft, Part
from projects.project import Project
from projects.store.by_field import first_values
from schema.normalise import normalise

LOOKED_AT = 2000
"""Few enough to follow each keystroke."""


def misfit_note(project: Project, draft: Draft, part: Part) -> str:
    if (target := draft.retyped(part)) is None:
        return ""
    settings, field = draft.settings(), part.build().but(pattern=None)
    values = first_values(project.database, target, LOOKED_AT)
    misfits = [value for value in values if not normalise(settings, field, value).fits]
    if not misfits:
        return ""
    among = f"the first {LOOKED_AT:,}" if len(values) == LOOKED_AT else f"its {len(values):,}"
    return (
        f"⚠ {len(misfits):,} of {among} values would not fit as {field.kind}, such as “{misfits[0][:60]}”."
        " They are kept, and show a warning until they are corrected."
    )
