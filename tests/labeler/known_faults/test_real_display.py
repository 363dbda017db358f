"""The installed program on an X display of its own, worked by xdotool and seen through screenshots."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageGrab, ImageOps

from projects.project import Project
from schema.geometry import Box
from tests.labeler.known_faults.desk_work import exported, ink_box, printed
from tests.labeler.window.person import PATIENCE, make_project, receipt_lines, write_pdf

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not all(map(shutil.which, ("Xvfb", "xdotool"))), reason="needs Xvfb and xdotool"),
]

PROGRAM = (shutil.which("truthdesk", path=Path(sys.executable).parent),)
PAPER = (255, 255, 204)
"""A colour that nothing else in the window has, by which the page is found on the screen."""


def until(condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


class Screen:
    def __init__(self, display, scale):
        self.display = display
        self.environment = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "QT_SCALE_FACTOR": str(scale)}

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.check_output(command, env=self.environment, text=True, timeout=PATIENCE / 1000).split()

    def page(self):
        """Its corner on the screen and its picture, or None while no page shows."""
        shot = ImageGrab.grab(xdisplay=self.display)
        if edges := Image.fromarray((np.asarray(shot) == PAPER).all(axis=2)).getbbox():
            return edges[:2], shot.crop(edges)
        return None

    def pick(self, folder):
        """Clicks the page's only word, again if it had not been read yet, and gives the first field's label."""
        (left, top), page = until(self.page)
        x, y = ink_box(page).centre
        with Project.open(folder) as project:

            def picked():
                if not (label := project.labels.get(1).fields.get("shop")):
                    self.xdotool("mousemove", round(left + x * page.width), round(top + y * page.height), "click", 1)
                    time.sleep(0.4)  # or the next would make it a double click
                return label

            return until(picked)


@contextmanager
def running(folder, scale=1, program=PROGRAM):
    """Ends by killing the program."""
    (Path(os.environ["TRUTHDESK_HOME"]) / "window.ini").write_text("[General]\nname=Ada\n")
    size = f"{round(1366 * scale)}x{round(768 * scale)}x24"
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", size]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            screen = Screen(f":{server.stdout.readline().strip()}", scale)
            with subprocess.Popen([*program, "open", folder], env=screen.environment) as app:
                try:
                    window = screen.xdotool("search", "--sync", "--onlyvisible", "--name", " Truthdesk$")[0]
                    screen.xdotool("windowfocus", "--sync", window)
                    yield screen
                finally:
                    app.kill()
        finally:
            server.terminate()


def test_three_labelled_documents_are_there_after_a_kill(person, tmp_path):
    """PaddleOCR 6301"""
    folder = make_project(tmp_path / "p", [write_pdf(tmp_path / f"r{n}.pdf", receipt_lines(n)) for n in (1, 2, 3)])
    with running(folder) as screen, Project.open(folder) as project:
        screen.xdotool("sleep", 1, "key", "--delay", 100, "n", "d", "n", "d", "n")
        until(lambda: len(list(project.labels.all())) == 3)
        project.close()  # before the kill, or it would be this connection that tidies up
    person.open(folder)
    assert [person.saved("shop", name).checks[0].by for name in ("r1", "r2", "r3")] == ["Ada"] * 3
    assert all(line["fields"] for line in exported(folder, tmp_path / "out").values())


def test_the_window_opens_on_a_real_display_after_ocr_has_run(tmp_path):
    """PPOCRLabel 26"""
    ImageOps.colorize(printed((400, 500), {(60, 80): "Bakery"}), "black", PAPER).save(tmp_path / "scan.png")
    folder = make_project(tmp_path / "p", [tmp_path / "scan.png"])
    # In the same process, where an OpenCV with a Qt of its own would have redirected the search for plugins.
    script = f"""
from PIL import Image
from labeler.cli import main
from projects.ocr.reading import read_picture
assert read_picture(Image.open({str(tmp_path / "scan.png")!r})).words
main()
"""
    with running(folder, program=(sys.executable, "-c", script)) as screen:
        assert screen.pick(folder).value == "Bakery"


def test_scale_factors_give_a_sharp_page_and_the_same_stored_box(tmp_path):
    """X-AnyLabeling 811"""
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=300, height=400)
        page.draw_rect(page.rect + (-9, -9, 9, 9), fill=[level / 255 for level in PAPER])  # noqa: RUF005
        page.insert_text((60, 120), "Bakery-and-Tea-Room-at-the-Corner", fontsize=8)
        pdf.save(tmp_path / "a.pdf")

    def blur(shown):
        """How far the print is from the PDF drawn at the screen's own resolution, in grey levels."""
        with pymupdf.open(tmp_path / "a.pdf") as pdf:
            drawn = pdf[0].get_pixmap(matrix=pymupdf.Matrix(shown.width / 300, shown.height / 400))
        sharp = np.asarray(drawn.pil_image().convert("L"), int)[: shown.height, : shown.width]
        return np.abs(np.asarray(shown.convert("L")) - sharp)[sharp < 200].mean()

    boxes, widths = [], []
    for scale in (1, 1.5, 2):
        folder = make_project(tmp_path / f"p{scale}", [tmp_path / "a.pdf"])
        with running(folder, scale) as screen:
            shown = until(lambda: (found := screen.page()) and blur(found[1]) < 5 and found[1])
            boxes.append(screen.pick(folder).places[0].box)
        assert Box(*boxes[-1]).iou(ink_box(shown)) > 0.6
        widths.append(shown.width / scale)
    assert boxes[0] == boxes[1] == boxes[2]
    assert widths == pytest.approx([widths[0]] * 3, rel=0.03)
