import gc
import os
import shutil
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from hypothesis import settings

from projects.system import idle_workers
from tests.benchmarks.kills.works import at_full_priority

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every worker would compile its modules again
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


MEMORY_DISK = Path("/dev/shm")


def pytest_configure():
    """Keeps more workers warm, and the tests' files off the disk, where there is the memory for that."""
    room = min(2 * idle_workers.MAX_IDLE_BYTES, psutil.virtual_memory().total // 12)
    idle_workers.MAX_IDLE_BYTES = max(room, idle_workers.MAX_IDLE_BYTES)
    if MEMORY_DISK.is_dir() and os.access(MEMORY_DISK, os.W_OK):
        may_run_programs = not os.statvfs(MEMORY_DISK).f_flag & os.ST_NOEXEC
        if may_run_programs and shutil.disk_usage(MEMORY_DISK).free > 4 * 2**30:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(MEMORY_DISK))


def pytest_collection_finish():
    """Spares the collector its passes over the modules and tests, which live to the end."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public documents in ../shared/data are not here")
    return SHARED_DATA


@pytest.fixture(scope="session")
def derived_models(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(autouse=True)
def quick_workers():
    """Background workers would wait behind the tests that run beside this one."""
    with at_full_priority():
        yield


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch, derived_models):
    """Keeps tests away from the settings of the person who runs them. The OCR model is derived only once."""
    home = tmp_path_factory.mktemp("home")
    with suppress(OSError):
        (home / "models").symlink_to(derived_models, target_is_directory=True)
    monkeypatch.setenv("TRUTHDESK_HOME", str(home))


@pytest.fixture
def model_server(monkeypatch):
    from tests.projects.ocr.model_server import serving_models

    with serving_models(monkeypatch) as server:
        yield server


@pytest.fixture
def only_packs(tmp_path_factory, monkeypatch):
    """Leaves Tesseract with just the language packs named, here and in workers. Skips if one isn't installed."""
    from projects.ocr.models import tesseract

    folder, real = tmp_path_factory.mktemp("packs"), tesseract.packs_folder()
    monkeypatch.setenv("TESSDATA_PREFIX", str(folder))

    def install(*packs):
        for name in (f"{pack}.traineddata" for pack in packs):
            if not real or not (real / name).is_file():
                pytest.skip(f"Tesseract's {name} is not installed")
            shutil.copy(real / name, folder)

    return install
