"""What these tests share: commands, pictures with print on them, and the page as the screen shows it."""

import json

import numpy as np
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageFont
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

from labeler.cli import main
from schema.geometry import Box
from tests.labeler.window.person import LEFT, PLAIN


def truthdesk(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def exported(project, out):
    """The lines of a native export, by document."""
    truthdesk("export", project, out, "--format", "native")
    lines = (out / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    return {line["document"]: line for line in map(json.loads, lines)}


def printed(size, texts, height=40):
    """A white page with each text at its pixel."""
    page, font = Image.new("L", size, "white"), ImageFont.load_default(height)
    for corner, text in texts.items():
        ImageDraw.Draw(page).text(corner, text, "black", font)
    return page


def ink_box(picture):
    """Round all that is dark, in 0..1."""
    left, top, right, bottom = picture.convert("L").point(lambda level: 255 * (level < 128)).getbbox()
    return Box(left / picture.width, top / picture.height, right / picture.width, bottom / picture.height)


def on_screen(ada, box):
    """The grey levels that the canvas shows in that part of the page."""
    canvas = ada.view.canvas
    shown = canvas.viewport().grab(canvas.rect_for(box).toRect()).toImage()
    grey = shown.convertToFormat(QImage.Format.Format_Grayscale8)
    return np.array(grey.constBits()).reshape(grey.height(), -1)[:, : grey.width()].astype(int)


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window, kind(QPointF(600, 400), Qt.DropAction.CopyAction, data, LEFT, PLAIN))


def wheel(ada, point, notches, modifier=PLAIN):
    viewport, at = ada.view.canvas.viewport(), QPointF(point)
    turn, still = QPoint(0, 120 * notches), (Qt.MouseButton.NoButton, modifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(viewport, QWheelEvent(at, viewport.mapToGlobal(at), QPoint(), turn, *still))
