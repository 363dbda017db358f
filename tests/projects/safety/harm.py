"""What may befall a project, and looking at it afterwards."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from projects.project import Project
from schema.labels import Label

ROOT = Path(__file__).resolve().parents[3]


def edit(project, value):
    project.labels.save(2, {"vendor": Label(value=value)}, "one")


def vendor(folder):
    with Project.open(folder) as project:
        return project.labels.get(2).fields["vendor"].value


def sql(folder, script):
    with closing(sqlite3.connect(folder / "project.db")) as database:
        database.executescript(script)


def scribble(path, table=None):
    """Over a table's first page, or the file's."""
    page = 1
    if table:
        with closing(sqlite3.connect(path)) as database:
            (page,) = database.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table]).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xa5" * 4096)


DAMAGE = {
    "header": scribble,
    "labels": lambda path: scribble(path, "labels"),
    "settings": lambda path: scribble(path, "settings"),
    "cut short": lambda path: os.truncate(path, 50_000),
    "emptied": lambda path: os.truncate(path, 0),
    "deleted": Path.unlink,
}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def python(code, *arguments, obeying_permissions=False):
    """Root ignores permissions, so its child gives up that privilege."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    if obeying_permissions and (os.name != "posix" or os.geteuid() == 0):
        prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        if not shutil.which("setpriv") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
            pytest.skip("no process can be started here that a folder's permissions would stop")
        command = prefix + command
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, cwd=ROOT, text=True, **pipes)


def output(process, status=0):
    out, errors = process.communicate(timeout=120)
    assert status in (None, process.returncode), errors
    return out


def by_rename(copy, path):
    """As Dropbox and rsync do."""
    shutil.copyfile(copy, path.with_name("arriving")).replace(path)


SWAPS = {"written over": shutil.copyfile} | ({"renamed over": by_rename} if os.name == "posix" else {})


def other_copy(folder, *values):
    """The database as another machine has it, after these edits there."""
    other = folder.with_name("elsewhere")
    other.mkdir()
    shutil.copyfile(folder / "project.db", other / "project.db")
    with Project.open(other) as project:
        for value in values:
            edit(project, value)
    return other / "project.db"


def die_in_wal_mode(folder, script):
    """Leaves the script's changes only in the log, as an earlier version did while it was open."""
    code = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.executescript("PRAGMA journal_mode = WAL; " + sys.argv[2])
os._exit(0)
"""
    output(python(code, folder / "project.db", script))
    assert (folder / "project.db-wal").stat().st_size
