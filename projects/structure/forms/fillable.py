"""The form fields that a fillable PDF declares."""

from typing import NamedTuple

from projects.pages.source import Source
from schema.geometry import Box

_HIDDEN = 2 | 32
"""The annotation flags Hidden and NoView."""


class Fillable(NamedTuple):
    box: Box
    name: str
    """Its tooltip, or else its internal name."""
    is_checkbox: bool


def fillables(source: Source, page: int) -> list[Fillable]:
    """Returns the fields that a viewer shows, without push buttons. An image has none."""
    if not source.is_pdf:
        return []
    import pymupdf

    from projects.pages import pdf

    found = []
    with pdf.reading(source, page) as opened:
        to_place = opened.rotation_matrix * pymupdf.Matrix(1 / opened.rect.width, 1 / opened.rect.height)
        for widget in opened.widgets():
            box = Box(*(widget.rect * to_place)).clamped()
            kind, flags = opened.parent.xref_get_key(widget.xref, "F")
            is_hidden = kind == "int" and int(flags) & _HIDDEN
            if box.area and widget.field_type_string != "Button" and not is_hidden:
                name = widget.field_label or widget.field_name or ""
                found.append(Fillable(box, name, widget.field_type_string in ("CheckBox", "RadioButton")))
    return found
