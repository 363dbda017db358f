import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public documents in ../shared/data are not here")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """Keeps tests away from the settings of the person who runs them."""
    monkeypatch.setenv("TRUTHDESK_HOME", str(tmp_path_factory.mktemp("home")))
