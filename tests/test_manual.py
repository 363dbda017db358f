import pkgutil
import re
import sys
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import ModuleType

import pymupdf
import pytest

from evaluation.metrics.registry import METRICS
from labeler import api, window
from labeler.window.kit.actions import Action
from labeler.window.shell.menus import MENUS
from projects.formats.registry import EXPORTS, IMPORTS, Format
from projects.project import Project
from schema.runs import Setup

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    links = re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page))
    assert [link for link in links if not resolves(page, link)] == []


def test_the_contents_and_the_readme_list_every_page():
    pages = {page.name for page in PAGES[2:]} - {"README.md"}
    for listing in (ROOT / "README.md", ROOT / "docs" / "README.md"):
        assert pages - set(re.findall(r"([\w-]+\.md)\)", prose(listing))) == set()


def test_the_manual_needs_nothing_outside_its_folder_and_shows_every_picture():
    """Only that folder is installed."""
    text = "".join(map(prose, PAGES[2:]))
    assert "](../" not in text
    assert set(re.findall(r"\]\(pictures/(.+?)\)", text)) == {file.name for file in (ROOT / "docs/pictures").iterdir()}


def menu_paths():
    for module in pkgutil.walk_packages(window.__path__, f"{window.__name__}."):
        for declared in vars(import_module(module.name)).values():
            for action in declared if isinstance(declared, tuple | list) else ():
                if isinstance(action, Action):
                    yield action.menu.replace("/", " > ")
                    yield f"{action.menu.replace('/', ' > ')} > {action.title}"


def test_every_menu_path_is_in_the_window():
    text = " ".join(" ".join(map(prose, PAGES)).split())
    named = set(re.findall(rf"\*\*((?:{'|'.join(MENUS)}) > .+?)\*\*", text))
    assert len(named) > 12
    assert named - set(menu_paths()) == set()


def test_the_examples_of_a_reader_a_metric_and_a_format_work(tmp_path, monkeypatch):
    sources = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.S)
    names = ("first_words", "answered", "projects.formats.totals")
    for name, source in zip(names, sources, strict=True):
        monkeypatch.setitem(sys.modules, name, ModuleType(name))
        exec(source, vars(sys.modules[name]))
    monkeypatch.setitem(METRICS, "answered", "answered")
    for formats in (IMPORTS, EXPORTS):
        monkeypatch.setitem(formats, "totals", Format("Totals", "totals"))
    given, folder, out = tmp_path / "set", tmp_path / "project", tmp_path / "out"
    given.mkdir()
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 72), "Larkfield Stores\nThank you for shopping with us today\nTotal $9.00")
        pdf.save(given / "a.pdf")
    (given / "a.txt").write_text("$9.00\n")

    api.import_set(folder, given, "totals", checked_by="Ada")
    api.export_set(folder, out, "totals")
    assert [file.read_text() for file in out.iterdir()] == ["9.00"]

    with Project.open(folder) as project:
        (document,) = project.documents
        setup = Setup(reader="first_words", options={"count": 2})
        reading = sys.modules["first_words"].FirstWordsReader().read(project.source(document), project.schema, setup)
    assert reading.fields["total"].value == "Larkfield Stores"

    run = api.run(folder, lambda path: {"fields": {"total": "9.00", "tax": None}}, name="mine")
    assert api.score(folder, run, metric="answered")["values"] == 1
    api.freeze(folder, tmp_path / "v1", "v1")
    assert api.score(folder, run, metric="answered", against="v1")["values"] == 1


def test_the_architecture_has_a_line_for_each_folder():
    listed, package = set(), ""
    for line, below in pairwise(prose(ROOT / "docs" / "architecture.md").splitlines()):
        if named := re.match(r"\| `([a-z_/]+)/` \|", line):
            package = named[1] if below.startswith("|---") else package
            listed.add(package if named[1] == package else f"{package}/{named[1]}")
    files = [file for each in ("labeler", "evaluation", "projects", "schema") for file in (ROOT / each).rglob("*.py")]
    files += (ROOT / "resources").rglob("*.*")
    folders = {file.parent.relative_to(ROOT).as_posix() for file in files if file.suffix != ".pyc"}
    assert {each for each in listed if (ROOT / each).is_dir()} == folders


def test_the_architecture_names_what_its_files_define():
    named = re.findall(r"`([\w.]+)` in `([\w/]+\.py)`", prose(ROOT / "docs" / "architecture.md"))
    assert len(named) > 12
    for name, file in named:
        definition = rf"^ *(def |class )?{name.split('.')[-1]}\b"
        assert re.search(definition, (ROOT / file).read_text("utf-8"), re.M), name
