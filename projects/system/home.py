"""Where Truthdesk keeps what belongs to the person and to no project."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    return Path(os.environ.get("TRUTHDESK_HOME") or platformdirs.user_data_dir("truthdesk", appauthor=False))
