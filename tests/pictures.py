"""Takes the manual's pictures anew, from the demo's generated documents: `python -m tests.pictures`."""

import json
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import numpy as np
from PIL import Image, ImageOps
from PySide6.QtWidgets import QApplication, QLabel

from evaluation.runs.running import run_reader
from labeler.demo.making import add_receipts, make_demo
from schema.runs import Setup
from tests.benchmarks.kills.works import at_full_priority
from tests.labeler.window.person import Person
from tests.labeler.window.tour import Tour

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
SCREEN = {"name": "a", "x": 0, "y": 0, "width": 1366, "height": 768, "logicalDpi": 96, "logicalBaseDpi": 96, "dpr": 1}
EXACT_COLOURS = 48
RUNS = {"old": "text", "new": "ocr"}
"""Named as in the evaluator's tutorial."""


class Patience:
    """What `Person` needs of pytest-qt's `qtbot`."""

    def addWidget(self, widget):
        pass

    def waitUntil(self, condition, timeout):
        end = time.monotonic() + timeout / 1000
        while not condition():
            if time.monotonic() > end:
                raise TimeoutError("The window never showed what the picture needs.")
            pause(0.01)


def pause(seconds):
    """Unlike `QTest.qWait`, this lets the window's threads run."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        QApplication.processEvents()
        time.sleep(0.005)


def save(name, widget):
    for text in widget.findChildren(QLabel):
        if gettempdir() in text.text():  # this machine's paths stay out of the manual
            text.clear()
    pause(1.5)  # for the page's tiles
    file = PICTURES / f"{name}.png"
    widget.grab().save(str(file))
    with Image.open(file) as picture:
        small = with_a_palette(ImageOps.expand(picture.convert("RGB"), 1, "silver"))
    small.save(file, optimize=True)
    print(f"{file.name}: {file.stat().st_size // 1000} kB")


def with_a_palette(picture):
    """Keeps the commonest colours exact, since quantising would merge the theme's whites and pale tints."""
    rough = picture.quantize(256 - EXACT_COLOURS, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    pixels, indices = np.asarray(picture), np.array(rough)
    palette = rough.getpalette()
    for _, colour in sorted(picture.getcolors(picture.width * picture.height))[-EXACT_COLOURS:]:
        indices[(pixels == colour).all(axis=2)] = len(palette) // 3
        palette += colour
    small = Image.fromarray(indices)
    small.putpalette(palette)
    return small


def make_project(folder):
    with make_demo(folder) as project:
        add_receipts(project)
        for name, reader in RUNS.items():
            run_reader(project, Setup(reader=reader), name, all_documents=True)
    return folder


def label(tour):
    person, suggester = tour.person, tour.window.session.suggester
    tour.act("tab_Label")
    person.wait(lambda: suggester.taught and not suggester.untaught)
    for picture, document, accepted in (("labelling", "tolliver", 2), ("line-items", "pennywhistle", 10)):
        person.tab.open(person.project.documents.named(f"{document}-to-label").id)
        person.wait_for_words()
        for _ in range(accepted):
            accept(tour)
        tour.see(picture)


def accept(tour):
    tour.settle()
    pause(1)  # Enter waits a moment after a suggestion changes
    tour.person.press("Return")


def evaluate(tour):
    tour.act("tab_Evaluate")
    panel = tour.window.evaluate
    tour.person.wait(lambda: panel.scores)
    panel.go_to_case(tour.person.project.documents.named("brackwater-two-pages").id, "vendor")
    tour.see("matrix")
    panel.views.show_tab("Compare")
    tour.see("compare")


def main():
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        (scratch / "screen.json").write_text(json.dumps({"screens": [SCREEN]}))
        os.environ["QT_QPA_PLATFORM"] = f"offscreen:configfile={scratch / 'screen.json'}"
        os.environ["TRUTHDESK_HOME"] = str(scratch / "home")
        folder = make_project(scratch / "Receipts")
        app = QApplication([])
        app.setStyle("Fusion")
        person = Person(Patience())
        person.window.choose_theme("light")
        tour = Tour(person, scratch, save)
        person.open(folder)
        evaluate(tour)  # first, so that its figures are the tutorial's
        tour.act("tab_Project")
        tour.see("project")
        label(tour)
        person.window.close()


if __name__ == "__main__":
    with at_full_priority():
        main()
