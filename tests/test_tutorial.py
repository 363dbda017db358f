"""Follows the evaluator's first hour, command by command."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "first-hour-evaluating.md"


def python(*arguments, status=0):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", env=environment)
    assert done.returncode == status, f"{arguments}\n{done.stderr}"
    return done.stdout


def follow(line):
    match shlex.split(line, comments=True):
        case ["truthdesk", "open", project]:  # it would wait for a person
            return python("-m", "labeler", "status", project)
        case ["truthdesk", *arguments]:
            return python("-m", "labeler", *arguments, status=int(line.endswith("# exits with 1")))
        case ["cd", folder]:
            os.chdir(folder)
            return ""
        case ["cp", "-r", source, target]:
            shutil.copytree(source, target)
            return ""
    pytest.fail(f"Not followed: {line}")


def without_figures(text):
    """OCR may read a value differently on another processor."""
    return re.sub(r"\d+", "#", text)


@pytest.mark.slow
def test_every_command_works_and_prints_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text("utf-8"), re.S | re.M):
        if language == "sh":
            printed = "".join(map(follow, block.splitlines()))
        elif language == "python":
            python("-c", block)
        elif language == "output":
            assert without_figures(block) in without_figures(printed)
    assert (tmp_path / "report.html").is_file()
