import subprocess
import sys

from projects.system.writing import scratch_folder


def test_only_what_an_ended_process_left_is_cleared(tmp_path):
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as ended:
        pass
    others = [f".adding-{ended.pid}-receipts", ".adding-mine", f"scans-{ended.pid}-{'0' * 16}"]
    for name in (f".adding-{ended.pid}-{'0' * 16}", *others):
        (tmp_path / name).mkdir()
        (tmp_path / name / "half").touch()
    with scratch_folder(tmp_path, ".adding-") as working, scratch_folder(tmp_path, ".adding-"):
        assert working.is_dir()
    assert sorted(path.name for path in tmp_path.iterdir()) == others
