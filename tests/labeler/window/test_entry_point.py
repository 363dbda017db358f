import subprocess
import sys


def test_the_window_starts_without_what_only_workers_need():
    heavy = {"cv2", "pymupdf", "numpy", "rapidfuzz", "stdnum", "projects.suggest.rules"}
    code = f"import sys, labeler.window.shell.app; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
