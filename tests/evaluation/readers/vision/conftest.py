import keyring
import pymupdf
import pytest
from keyring.backend import KeyringBackend

from projects.adding import add_files
from projects.project import Project
from schema.schema_file import load_schema


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.kept = {}

    def get_password(self, service, username):
        return self.kept.get((service, username))

    def set_password(self, service, username, password):
        self.kept[service, username] = password

    def delete_password(self, service, username):
        del self.kept[service, username]


@pytest.fixture(autouse=True)
def no_real_key(monkeypatch):
    monkeypatch.delenv("TRUTHDESK_API_KEY", raising=False)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    monkeypatch.setattr(keyring.core, "_keyring_backend", MemoryKeyring())


@pytest.fixture
def make_project(tmp_path):
    """Each document is a list of its pages' texts."""
    opened = []

    def make(*documents):
        files = [tmp_path / f"{number:02}.pdf" for number in range(len(documents))]
        for file, pages in zip(files, documents, strict=True):
            with pymupdf.open() as pdf:
                for text in pages:
                    pdf.new_page(width=400, height=200).insert_text((20, 20), text, fontsize=9, fontname="cour")
                pdf.save(file)
        opened.append(project := Project.create(tmp_path / "project", load_schema("receipt")))
        add_files(project, files)
        return project

    yield make
    for project in opened:
        project.close()
