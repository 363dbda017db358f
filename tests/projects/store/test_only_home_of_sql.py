"""SQL, and the keys of the settings, stay in the store."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[3]
STORE = ROOT / "projects" / "store"
SQL = re.compile(
    r"\bSELECT\s.*\bFROM\s|\b(INSERT|REPLACE) .*INTO |\bDELETE FROM |\bUPDATE \S+ SET |\bPRAGMA \w", re.DOTALL
)
RUNNING = {"execute", "executemany", "executescript", "in_blocks"}


def is_sql(node):
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and SQL.search(node.value)
    if not isinstance(node, ast.Attribute):
        return False
    return node.attr in RUNNING or (node.attr in ("value", "column") and ast.unparse(node.value).endswith("database"))


def is_spelt_key(node):
    is_setting = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("setting", "set_setting")
    return is_setting and not re.fullmatch(r"setting_keys\..*|(self\._)?key", ast.unparse(node.args[0]))


def test_sql_and_the_keys_of_settings_stay_in_the_store():
    found = []
    for package in ("labeler", "evaluation", "projects", "schema"):
        for path in (ROOT / package).rglob("*.py"):
            may_have_sql = path.is_relative_to(STORE)
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if is_spelt_key(node) or (not may_have_sql and is_sql(node)):
                    found.append(f"{path.relative_to(ROOT)}:{node.lineno}")
    assert found == []
