"""The form fields that a fillable PDF declares. For workers only."""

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
    """Those that a viewer shows, without push buttons. An image has none."""
    if not source.is_pdf:
        return []
    import pymupdf

    from projects.pages import pdf

    source.page(page)
    source.require_file()
    found = []
    with pdf.refusing_damage():
        sheet = pdf.pdf_page(source, page)
        to_place = sheet.rotation_matrix * pymupdf.Matrix(1 / sheet.rect.width, 1 / sheet.rect.height)
        for widget in sheet.widgets():
            box = Box(*(widget.rect * to_place)).clamped()
            kind, flags = sheet.parent.xref_get_key(widget.xref, "F")
            if box.area and widget.field_type_string != "Button" and not (kind == "int" and int(flags) & _HIDDEN):
                name = widget.field_label or widget.field_name or ""
                found.append(Fillable(box, name, widget.field_type_string in ("CheckBox", "RadioButton")))
    return found
