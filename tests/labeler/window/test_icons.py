"""Icons take the theme's colours, and the project keeps just those that it shows."""

from pathlib import Path

from labeler.window.look.icons import icon
from labeler.window.look.theme import apply_theme, surface

ROOT = Path(__file__).parents[3]


def inks(picture):
    image = picture.toImage()
    points = (image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height()))
    return {point.name() for point in points if point.alpha() == 255}


def test_one_icon_follows_the_theme(qapp):
    tick = icon("check")
    for dark in (True, False):
        apply_theme(dark)
        assert inks(tick.pixmap(48)) == {surface("text").name()}


def test_every_icon_is_used():
    files = [*(ROOT / "labeler").rglob("*.py"), ROOT / "resources" / "window.qss"]
    source = "".join(file.read_text("utf-8") for file in files)
    icons = (ROOT / "resources" / "icons").glob("*.svg")
    assert [each.name for each in icons if f'"{each.stem}"' not in source and each.name not in source] == []
