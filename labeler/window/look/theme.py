"""The window's colours, in light and dark, and the style sheet that they fill in."""

from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import QDir
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

import resources

Tone = Literal["good", "open", "suggested", "warning", "bad", "muted"]
"""Each has one meaning:

- good: a person checked it, or a reader has it right
- open: it is current, or it waits for the person
- suggested: a machine's guess, however sure
- warning: something needs a look, and a ⚠ says what
- bad: a reader failed, or something could not be done. A sign tells missing, wrong and invented apart.
- muted: of less weight
"""
Surface = Literal[
    "ground", "panel", "stripe", "desk", "line", "edge", "hover", "current", "text", "faint", "accent", "on_tone"
]

# On paper (and in the light theme), then on a dark background.
_TONES: dict[Tone, tuple[str, str]] = {
    "good": ("#14713f", "#5fd38a"),
    "open": ("#1d55c9", "#86b4ff"),
    "suggested": ("#7a3fc4", "#c8a6ff"),
    "warning": ("#975400", "#ffbe5c"),
    "bad": ("#c0222f", "#ff9191"),
    "muted": ("#5d6573", "#a3abb9"),
}
_SURFACES: dict[Surface, tuple[str, str]] = {
    "ground": ("#f5f6f8", "#17191e"),
    "panel": ("#ffffff", "#1f2229"),
    "stripe": ("#f8f9fb", "#23272f"),
    "desk": ("#e3e6eb", "#0f1013"),  # behind a page
    "line": ("#e1e4ea", "#30353f"),
    "edge": ("#c5cad4", "#474e5c"),  # of a control
    "hover": ("#eceef3", "#2b3039"),
    "current": ("#e4ecfc", "#22324f"),
    "text": ("#191d26", "#e8eaef"),
    "faint": ("#9299a6", "#6d7585"),  # the caption of what can't be done now
    "accent": ("#2560dc", "#3169de"),  # under white text
    "on_tone": ("#ffffff", "#14161a"),  # text on a tone's colour
}

_ROLE = QPalette.ColorRole
_ROLES: dict[QPalette.ColorRole, Surface] = {
    _ROLE.Window: "ground",
    _ROLE.WindowText: "text",
    _ROLE.Base: "panel",
    _ROLE.AlternateBase: "stripe",
    _ROLE.Text: "text",
    _ROLE.Button: "panel",
    _ROLE.ButtonText: "text",
    _ROLE.Highlight: "current",
    _ROLE.HighlightedText: "text",
    _ROLE.Accent: "accent",
    _ROLE.Mid: "line",
    _ROLE.ToolTipBase: "panel",
    _ROLE.ToolTipText: "text",
}
_RESOURCES = Path(resources.__file__).parent


def is_dark() -> bool:
    return QGuiApplication.palette().color(_ROLE.Window).lightness() < 128


def colour(tone: Tone, alpha: int = 255, *, on_paper: bool = False) -> QColor:
    on_light, on_dark = _TONES[tone]
    result = QColor(on_dark if not on_paper and is_dark() else on_light)
    result.setAlpha(alpha)
    return result


def surface(name: Surface) -> QColor:
    return QColor(_SURFACES[name][is_dark()])


def apply_theme(dark: bool) -> None:
    shades: dict[str, str] = {name: pair[dark] for name, pair in (*_SURFACES.items(), *_TONES.items())}
    sheet = Template((_RESOURCES / "window.qss").read_text("utf-8")).substitute(shades)
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if sheet == app.styleSheet():  # setting it makes every widget work out its look again
        return
    palette = QPalette(QColor(shades["panel"]), QColor(shades["ground"]))
    for role, name in _ROLES.items():
        palette.setColor(role, QColor(shades[name]))
    palette.setColor(_ROLE.Link, QColor(shades["open"]))
    palette.setColor(_ROLE.PlaceholderText, QColor(shades["muted"]))
    for role in (_ROLE.Text, _ROLE.WindowText, _ROLE.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(shades["muted"]))
    QGuiApplication.setPalette(palette)
    QDir.setSearchPaths("icons", [str(_RESOURCES / "icons")])
    app.setStyleSheet(sheet)
