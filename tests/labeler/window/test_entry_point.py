import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from projects.project import Project
from tests.labeler.window.person import make_project, receipt_lines, write_pdf

pytestmark = pytest.mark.skipif(not all(map(shutil.which, ("Xvfb", "xdotool"))), reason="needs Xvfb and xdotool")


@pytest.fixture
def display():
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1366x768x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def test_the_real_program_on_a_real_display_keeps_labels_when_killed(display, tmp_path):
    folder = make_project(tmp_path / "p", [write_pdf(tmp_path / f"r{n}.pdf", receipt_lines(n)) for n in (1, 2, 3)])
    (Path(os.environ["TRUTHDESK_HOME"]) / "window.ini").write_text("[General]\nname=Ada\n")
    environment = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}

    def xdotool(*arguments):
        return subprocess.check_output(["xdotool", *arguments], env=environment, text=True, timeout=90).split()

    program = shutil.which("truthdesk", path=Path(sys.executable).parent)
    with subprocess.Popen([program, "open", folder], env=environment) as app, Project.open(folder) as project:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "^p .* Truthdesk")[0]
            xdotool("windowfocus", "--sync", window, "sleep", "1", "key", "--delay", "100", "n", "d", "n", "d", "n")
            deadline = time.monotonic() + 60
            while len(list(project.labels.all())) < 3 and time.monotonic() < deadline:
                time.sleep(0.1)
        finally:
            app.kill()
    with Project.open(folder) as project:
        assert [truth.fields["shop"].checks[0].by for _, truth in project.labels.all()] == ["Ada"] * 3


def test_the_window_never_loads_opencv_or_pymupdf():
    code = "import sys, labeler.window.app, labeler.window.evaluate.panel; print({'cv2', 'pymupdf'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
