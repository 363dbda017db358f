import shlex
import sys

import pymupdf
import pytest

from projects.adding import add_files
from projects.project import Project
from schema.labels import Label
from schema.schema_file import load_schema


@pytest.fixture
def project(tmp_path):
    """Documents 1, 2 and 3, with that many pages and a checked total of 1.50."""
    files = [tmp_path / f"{number}.pdf" for number in (1, 2, 3)]
    for file in files:
        with pymupdf.open() as pdf:
            for _ in range(int(file.stem)):
                pdf.new_page(width=288, height=144).insert_text((20, 30), "Harbour Books Ltd\nTotal 1.50")
            pdf.save(file)
    with Project.create(tmp_path / "a project", load_schema("receipt")) as project:
        add_files(project, files)
        for document in project.documents:
            project.labels.save(document.id, {"total": Label(value="1.50").checked_by("Ana")}, "Ana")
        yield project


@pytest.fixture
def program(tmp_path):
    """Makes a command from Python code, in which `call` numbers the calls from 1 and `here` is the test's folder."""

    def make(code):
        (tmp_path / "calls").mkdir(exist_ok=True)
        script = tmp_path / "reader.py"
        script.write_text(
            "import json, os, pathlib, sys, time\n"
            "here = pathlib.Path(__file__).parent\n"
            "(here / 'calls' / str(os.getpid())).write_text(sys.argv[1])\n"
            "call = len(os.listdir(here / 'calls'))\n"
            "def answer(**fields): print(json.dumps({'fields': fields}))\n" + code
        )
        return shlex.join([sys.executable, "-S", str(script), "{}"])

    return make
