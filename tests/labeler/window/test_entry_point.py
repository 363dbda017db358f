import subprocess
import sys


def test_the_window_never_loads_opencv_or_pymupdf():
    code = "import sys, labeler.window.shell.app; print({'cv2', 'pymupdf'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
