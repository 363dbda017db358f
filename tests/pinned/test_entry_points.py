"""Whatever the source names in a string exists. Neither an import nor a type checker would notice that it had moved.

The tables are found by their names in the source, so these tests follow a module that moves.
"""

import ast
import re
import tomllib
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import Mock

import click
import pytest
from PySide6.QtWidgets import QWidget

from labeler.cli import main

ROOT = Path(__file__).resolve().parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PACKAGES = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
DOTTED_NAME = re.compile(rf"({'|'.join(PACKAGES)})(\.\w+)+(:\w+)?")
FILE_NAME = re.compile(r".*\.(toml|json|jsonl|db|sqlite|log)")


@cache
def _trees():
    paths = [path for package in PACKAGES for path in sorted((ROOT / package).rglob("*.py"))]
    names = [".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for path in paths]
    return {name: ast.parse(path.read_bytes()) for name, path in zip(names, paths, strict=True)}


def _assigned(statement):
    targets = [statement.target] if isinstance(statement, ast.AnnAssign) else getattr(statement, "targets", [])
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _modules_defining(constant):
    names = [name for name, tree in _trees().items() if any(constant in _assigned(each) for each in tree.body)]
    assert names, f"No module defines {constant}."
    return [import_module(name) for name in names]


def _table(constant):
    (module,) = _modules_defining(constant)
    return getattr(module, constant)


def _is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _names_in(node):
    """Yields what the node names in a string: a dotted name of ours, or whatever it imports or runs with -m."""
    if _is_text(node) and DOTTED_NAME.fullmatch(node.value) and not FILE_NAME.fullmatch(node.value):
        yield node.value
    elif isinstance(node, ast.Call) and node.args and _is_text(node.args[0]):
        if ast.unparse(node.func).rpartition(".")[2] in ("import_module", "resolve_name"):
            yield node.args[0].value
    elif isinstance(node, ast.List | ast.Tuple):
        for flag, module in zip(node.elts, node.elts[1:], strict=False):
            if _is_text(flag) and flag.value == "-m" and _is_text(module):
                yield module.value


def test_every_module_that_a_string_names_exists():
    names = {name for tree in _trees().values() for node in ast.walk(tree) for name in _names_in(node)}
    assert len(names) > 20
    for name in sorted(names | set(PYPROJECT["project"]["scripts"].values())):
        assert resolve_name(name) if ":" in name else find_spec(name), name


def test_every_command_loads_and_has_its_choices():
    choices = []
    for name in main.commands:
        command = main.commands[name]
        assert isinstance(command, click.Command), name
        for each in (command, *getattr(command, "commands", {}).values()):
            choices += [option.type.choices for option in each.params if isinstance(option.type, click.Choice)]
    assert choices
    assert all(choices)


@pytest.mark.parametrize(("table", "function"), [("IMPORTS", "read_set"), ("EXPORTS", "write_set")])
def test_every_format_of_sets_loads(table, function):
    assert _table(table)
    for name, entry in _table(table).items():
        assert callable(getattr(entry.load(), function)), name


def test_every_format_of_runs_and_every_service_loads():
    modules = {name: entry.load() for name, entry in _table("RUN_FORMATS").items()}
    assert list(modules) == ["jsonl", "csv", "json", "azure", "textract", "google", "docile", "tagged"]
    assert list(_table("SERVICES")) == ["azure", "textract", "google"]
    for name, service in _table("SERVICES").items():
        assert service is modules[name]
        assert all(callable(getattr(service, each)) for each in ("recognises", "is_part", "read")), name
    for name in _table("LISTS_OF_BOXES"):
        assert all(callable(getattr(modules[name], each)) for each in ("recognises", "read_readings")), name


def test_every_metric_loads():
    metrics = _table("METRICS")
    assert list(metrics) == [
        "causes",
        "slices",
        "tables",
        "confidence",
        "boxes",
        "text",
        "values-read",
        "judge",
        "docile",
    ]
    for name, path in metrics.items():
        module = import_module(path)
        assert callable(module.measure), name
        assert isinstance(module.Options, type), name


def test_every_action_of_the_file_menu_finds_its_function(monkeypatch):
    (module,) = _modules_defining("PROJECT_ACTIONS")
    found = []

    def find_without_running(name):
        found.append(resolve_name(name))
        return Mock()

    monkeypatch.setattr(module, "resolve_name", find_without_running)
    for action in module.PROJECT_ACTIONS:
        action.run(Mock())
    assert len(found) == len(module.PROJECT_ACTIONS) > 20
    assert all(callable(function) for function in found)


def test_every_view_of_evaluate_and_review_is_a_widget():
    views = {title: path for module in _modules_defining("VIEWS") for title, path in module.VIEWS.items()}
    assert {"Compare", "Tables", "Boxes", "Text", "DocILE", "Test sets"} <= set(views)
    assert {"Start", "Suspects", "Second check", "Blind", "Disagreements", "Agreement"} <= set(views)
    for title, path in views.items():
        assert issubclass(resolve_name(path), QWidget), title
