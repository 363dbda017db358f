"""Which of another system's names answers which field or column of the schema."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli_w

from projects.names.fields import Names
from projects.project import Project
from projects.store.database import setting_keys
from schema.errors import Refusal
from schema.fields import Schema, Term
from schema.limits import MAX_SCHEMA_BYTES
from schema.text_files import parse_toml, read_limited
from schema.wording import some

Pairs = dict[str, str]
"""Their name to ours, or to "" to leave it out. Of several for one of ours, the first with a value is taken."""

_HEADER = """\
# Their name = our field, or table.column. "" leaves it out.
# Where several lines name one field, the first that has a value in a document is taken.
# A field that no line names keeps its default.
"""


def targets(schema: Schema) -> dict[str, Term]:
    terms = [Term(field) for field in schema.fields]
    terms += [Term(column, table.name) for table in schema.tables for column in table.columns]
    return {term.title: term for term in terms}


def resolve(schema: Schema, format: str, seen: Mapping[str, str], chosen: Pairs) -> Pairs:
    """The person's choices, then defaults for what those leave open. `seen` gives each of their names its table."""
    ours, theirs = targets(schema), Names(seen)
    pairs = {theirs.find(name) or name: target for name, target in chosen.items() if not target or target in ours}
    taken = set(pairs.values())
    for name, target in _defaults(schema, format, seen).items():
        pairs.setdefault(name, "" if target in taken else target)
    for name, target in pairs.items():
        if target and ours[target].table and seen.get(name) == "":
            raise Refusal(f"{name} is a single value, so it can't fill the column {target}. Map it to a field.")
    return pairs


def _defaults(schema: Schema, format: str, seen: Mapping[str, str]) -> Pairs:
    file = files("resources") / "mappings" / f"{format}.toml"
    known = tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}
    fields, tables = Names(field.name for field in schema.fields), Names(table.name for table in schema.tables)
    prefix = known.get("line_items", "")

    def column(table: str | None, names: list[str]) -> str:
        columns = Names(each.name for one in schema.tables if one.name == table for each in one.columns)
        return next((f"{table}.{found}" for name in names if (found := columns.find(name))), "")

    lone = schema.tables[0].name if len(schema.tables) == 1 else None
    items = tables.find("items") or tables.find("line_items") or lone
    pairs = {
        name: next(filter(None, map(fields.find, [name, *usual])), "") if usual else ""
        for name, usual in known.get("fields", {}).items()
    }
    pairs |= {prefix + name: column(items, [name, *usual]) for name, usual in known.get("columns", {}).items()}
    for name, table in seen.items():
        ours = tables.find(table) or (items if table == prefix[:-1] else None)
        pairs.setdefault(name, column(ours, [name[len(table) + 1 :]]) if table else fields.find(name) or "")
    return pairs


def read_mapping(path: Path, schema: Schema) -> Pairs:
    try:
        written = dict(_flat(parse_toml(read_limited(path, MAX_SCHEMA_BYTES), path.name)))
    except ValueError as error:
        raise Refusal(f'{path.name} is not valid TOML: {error}. A line reads "Their name" = "our_field".') from None
    titles = list(targets(schema))
    ours, pairs = Names(titles), {}
    for name, target in written.items():
        if not isinstance(target, str):
            raise Refusal(f'{path.name}: {name} needs one field\'s name in quotes, or "" to leave it out.')
        pairs[name] = ours.find(target) or ""
        if target.strip() and not pairs[name]:
            raise Refusal(
                f"{path.name}: {name} is mapped to {target}, which the schema lacks. "
                f"Their name goes on the left, and on the right one of: {some(titles, 30)}."
            )
    return pairs


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML nests a name with a dot that was typed without quotes."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def mapping_toml(pairs: Pairs) -> str:
    return _HEADER + tomli_w.dumps(dict(sorted(pairs.items(), key=lambda pair: not pair[1])))


def remembered(project: Project, format: str) -> Pairs:
    return dict(json.loads(project.database.setting(setting_keys.answer_mapping(format)) or "{}"))


def remember(project: Project, format: str, chosen: Pairs) -> None:
    project.database.set_setting(setting_keys.answer_mapping(format), json.dumps(chosen))
