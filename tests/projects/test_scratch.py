import subprocess
import sys
from pathlib import Path

from projects.scratch import scratch_folder


def test_only_what_an_ended_process_left_is_cleared(tmp_path):
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as ended:
        pass
    for name in (f".adding-{ended.pid}-x", f"scans-{ended.pid}-x", ".adding-mine"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "half").touch()
    with scratch_folder(tmp_path, ".adding-") as working, scratch_folder(tmp_path, ".adding-"):
        assert Path(working).is_dir()
    assert sorted(path.name for path in tmp_path.iterdir()) == [".adding-mine", f"scans-{ended.pid}-x"]
