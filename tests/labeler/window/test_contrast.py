"""Text stands out from its ground by WCAG's 4.5 to 1, in both themes."""

from typing import get_args

import pytest
from PySide6.QtGui import QColor, QGuiApplication, QPalette

from labeler.window.evaluate.looks import heat
from labeler.window.look.theme import Tone, apply_theme, colour

ROLE = QPalette.ColorRole


def luminance(shade):
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shade.getRgbF()[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(ink, ground):
    darker, lighter = sorted(map(luminance, (ink, ground)))
    return (lighter + 0.05) / (darker + 0.05)


def over(tint, ground):
    mixed = zip(tint.getRgbF()[:3], ground.getRgbF()[:3], strict=True)
    return QColor.fromRgbF(*(top * tint.alphaF() + below * (1 - tint.alphaF()) for top, below in mixed))


def pairs():
    shade = QGuiApplication.palette().color
    for ink, ground in (
        (ROLE.WindowText, ROLE.Window),
        (ROLE.Text, ROLE.Base),
        (ROLE.PlaceholderText, ROLE.Base),
        (ROLE.ButtonText, ROLE.Button),
        (ROLE.HighlightedText, ROLE.Highlight),
        (ROLE.ToolTipText, ROLE.ToolTipBase),
    ):
        yield f"{ink.name} on {ground.name}", shade(ink), shade(ground)
    for tone in get_args(Tone):
        for ground in (ROLE.Window, ROLE.Base, ROLE.AlternateBase):
            yield f"{tone} on {ground.name}", colour(tone), shade(ground)
        yield f"{tone} on paper", colour(tone, on_paper=True), QColor("white")
    for share in range(0, 101, 5):
        yield f"a matrix's cell at {share}%", shade(ROLE.Text), over(heat(share / 100), shade(ROLE.Base))


@pytest.mark.parametrize("dark", [False, True])
def test_text_can_be_read(qapp, dark):
    apply_theme(dark)
    faint = {name: round(ratio, 2) for name, ink, ground in pairs() if (ratio := contrast(ink, ground)) < 4.5}
    apply_theme(False)
    assert not faint
