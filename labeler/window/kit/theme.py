"""Colours that mean something, for light and dark. All else comes from the palette."""

from typing import Literal

from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

Tone = Literal["good", "open", "suggested", "warning", "bad", "muted"]

# On paper (and in the light theme), then on a dark background.
_TONES: dict[Tone, tuple[str, str]] = {
    "good": ("#17753a", "#5fd38a"),
    "open": ("#1259c3", "#7db3ff"),
    "suggested": ("#7a3fc4", "#c4a0ff"),
    "warning": ("#a35a00", "#ffbe5c"),
    "bad": ("#c4262e", "#ff8a8a"),
    "muted": ("#666b73", "#a2a7b0"),
}

_ROLE = QPalette.ColorRole
_PALETTE = {
    _ROLE.Window: ("#f3f4f6", "#26282c"),
    _ROLE.WindowText: ("#1c1e21", "#e8e9eb"),
    _ROLE.Base: ("#ffffff", "#1c1d20"),
    _ROLE.AlternateBase: ("#f6f7f9", "#232529"),
    _ROLE.Text: ("#1c1e21", "#e8e9eb"),
    _ROLE.PlaceholderText: ("#6b7079", "#8d929b"),
    _ROLE.Button: ("#f7f8fa", "#35383d"),
    _ROLE.ButtonText: ("#1c1e21", "#e8e9eb"),
    _ROLE.Highlight: ("#1f66d0", "#2f6fd0"),
    _ROLE.HighlightedText: ("#ffffff", "#ffffff"),
    _ROLE.Mid: ("#c9ccd2", "#484c53"),
    _ROLE.Link: _TONES["open"],
    _ROLE.ToolTipBase: ("#ffffff", "#35383d"),
    _ROLE.ToolTipText: ("#1c1e21", "#e8e9eb"),
}


def is_dark() -> bool:
    return QGuiApplication.palette().color(_ROLE.Window).lightness() < 128


def colour(tone: Tone, alpha: int = 255, *, on_paper: bool = False) -> QColor:
    on_light, on_dark = _TONES[tone]
    result = QColor(on_dark if not on_paper and is_dark() else on_light)
    result.setAlpha(alpha)
    return result


def apply_theme(dark: bool) -> None:
    palette = QPalette(QColor(_PALETTE[_ROLE.Button][dark]), QColor(_PALETTE[_ROLE.Window][dark]))
    for role, shades in _PALETTE.items():
        palette.setColor(role, QColor(shades[dark]))
    for role in (_ROLE.Text, _ROLE.WindowText, _ROLE.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_PALETTE[_ROLE.PlaceholderText][dark]))
    QGuiApplication.setPalette(palette)
    # Fusion outlines a check box in a darker shade of the window's colour, which a dark window hasn't got.
    palette.setColor(_ROLE.Window, QColor("#c8ccd4"))
    for ticked in ("QCheckBox", "QRadioButton", "QListWidget"):
        QApplication.setPalette(palette, ticked)  # type: ignore[arg-type]  # the stub asks for bytes
