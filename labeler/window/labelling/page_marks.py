"""What the canvas draws for the open document."""

from collections.abc import Iterator

from PySide6.QtCore import Qt

from labeler.window.canvas.marks import Mark
from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.typing import Typing
from labeler.window.look.theme import Tone
from labeler.window.pages.values import values_on_page
from projects.editing.document_labels import DocumentLabels
from projects.editing.summing import is_sum
from schema.labels import Label, Slot


def page_marks(editor: LabelEditor, typing: Typing) -> list[Mark]:
    return [*_labels(editor), *_drawn(editor), *_remarks(editor), *_matches(editor, typing)]


def _labels(editor: LabelEditor) -> Iterator[Mark]:
    labels = editor.labels
    values = list(values_on_page(labels, editor.page))
    doubtful = {(slot.name, slot.row) for slot, _, look in values if look.doubtful}
    badged: set[tuple[str, str, int]] = set()
    for slot, label, look in values:
        is_current = slot == editor.slot
        if is_current:
            yield from _cell_outline(label, editor.page)
        row = (slot.name, slot.row) if slot.row else None
        if row and labels.tables[slot.name].is_plain:  # its values lie anywhere, as fields do
            row = None
        number = _number(labels, slot) + ("?" if (slot.name, slot.row) in doubtful else "")
        for index, place in enumerate(label.places):
            if place.page != editor.page:
                continue
            # A row has one badge, and a field one for each printing, or for each amount of a sum.
            part = 0 if row else index if is_sum(label) else place.printing
            badge = "" if (slot.name, slot.row, part) in badged else number
            badged.add((slot.name, slot.row, part))
            yield Mark(
                place.box,
                look.tone,
                look.line,
                badge,
                slot,
                index,
                current=is_current,
                movable=is_current and not labels.suggestion(slot),  # a drag round a suggestion is a pick
                row=row,
                in_current_row=editor.is_in_current_row(slot),
            )


def _cell_outline(label: Label, page: int) -> Iterator[Mark]:
    """Yields the cell that an extra field's value sits in, if it has one on this page."""
    cell = label.test.cell if label.test else None
    if cell and cell.page == page:
        yield Mark(cell.box, "muted", Qt.PenStyle.DashDotLine, outer=True)


def _number(labels: DocumentLabels, slot: Slot) -> str:
    """Returns the field's number, such as 3, or the table's and the row's, such as 3.2."""
    if slot.row:
        return f"{labels.number(slot)}.{labels.tables[slot.name].number(slot.row)}"
    return str(labels.number(slot))


def _drawn(editor: LabelEditor) -> Iterator[Mark]:
    for place in editor.drawn:
        if place.page == editor.page:
            yield Mark(place.box, "open", Qt.PenStyle.DashLine, current=True)


def _remarks(editor: LabelEditor) -> Iterator[Mark]:
    for remark in editor.remarks:
        here = [place for place in remark.places if place.page == editor.page]
        for place in here:
            badge = remark.text if place is here[0] else ""
            tone: Tone = "bad" if remark.bad else "open"
            line = Qt.PenStyle.DashLine if remark.ours else Qt.PenStyle.DotLine
            yield Mark(place.box, tone, line, badge, current=remark.bad, outer=True)


def _matches(editor: LabelEditor, typing: Typing) -> Iterator[Mark]:
    for match in typing.matches:
        is_chosen = match is typing.match
        here = [place for place in (typing.places if is_chosen else match.places) if place.page == editor.page]
        for place in here:
            if is_chosen:
                yield Mark(place.box, "open", badge="Enter" if place is here[0] else "", current=True)
            else:
                yield Mark(place.box, "open", Qt.PenStyle.DotLine)
