"""Environments of their own, for the programs that tests compare Truthdesk with."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

ENVIRONMENTS = Path(__file__).resolve().parents[1] / ".pytest_cache" / "d" / "environments"


def own_environment(name, *requirements):
    """The path of its Python. It is made with uv on first use; if that can't be done, the test is skipped."""
    key = hashlib.sha256(repr((sys.version, requirements)).encode()).hexdigest()[:12]
    folder = ENVIRONMENTS / f"{name}-{key}"
    python, ready = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"), folder / "ready"
    ENVIRONMENTS.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (ready.exists() and python.exists()):
            uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
            if uv is None:
                pytest.skip(f"uv is needed to make an environment for {name}, and is not installed")
            shutil.rmtree(folder, ignore_errors=True)
            _run(name, uv, "venv", "--no-project", "--python", sys.executable, folder)
            _run(name, uv, "pip", "install", "--python", python, *requirements)
            ready.touch()
    return python


def _run(name, *command):
    try:
        subprocess.run(command, cwd=ENVIRONMENTS, check=True, capture_output=True, text=True, timeout=600)
    except subprocess.CalledProcessError as error:
        pytest.skip(f"the environment for {name} can't be made: {error.stderr.strip()[-400:]}")
    except subprocess.TimeoutExpired:
        pytest.skip(f"the environment for {name} was not made within 10 minutes")
