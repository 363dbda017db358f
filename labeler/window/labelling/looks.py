"""How a label's state is put into words, shapes and colours, the same in every view."""

from typing import NamedTuple

from PySide6.QtCore import Qt

from labeler.window.theme import Tone
from schema.labels import Label


class Look(NamedTuple):
    state: str
    tone: Tone
    line: Qt.PenStyle = Qt.PenStyle.DashLine


def look(label: Label | None) -> Look:
    if label is None:
        return Look("empty", "muted")
    if not label.checked:
        return Look("to check", "open")
    if label.places and not label.place_checked:
        return Look("✓ value only", "good")
    return Look("✓ checked", "good", Qt.PenStyle.SolidLine)


def value_text(label: Label | None) -> str:
    if label is None:
        return ""
    if label.reason:
        return f"absent: {label.reason.replace('_', ' ')}"
    value = " ".join((label.value or "").split())
    return f"{value} (inferred)" if label.state == "inferred" else value


def provenance(label: Label) -> str:
    origin = f"{label.origin} from {label.source}" if label.source else label.origin
    checks = ", ".join(check.by for check in label.checks)
    return origin[0].upper() + origin[1:] + (f", checked by {checks}." if checks else ", not checked.")
