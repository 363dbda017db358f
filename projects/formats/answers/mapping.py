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
    """Returns the fields and columns that a name can be mapped to, by their titles."""
    return {term.title: term for term in schema.all_terms}


def resolve(schema: Schema, format: str, seen: Mapping[str, str], chosen: Pairs) -> Pairs:
    """Returns the person's choices, then defaults for what those leave open. `seen` has each of their names' table."""
    ours, theirs = targets(schema), Names(seen)
    pairs = {theirs.find(name) or name: target for name, target in chosen.items() if not target or target in ours}
    taken = set(pairs.values())
    for name, target in _Defaults(schema, format).pairs(seen).items():
        pairs.setdefault(name, "" if target in taken else target)
    _refuse_single_values_in_columns(pairs, ours, seen)
    return pairs


def _refuse_single_values_in_columns(pairs: Pairs, ours: dict[str, Term], seen: Mapping[str, str]) -> None:
    for name, target in pairs.items():
        if target and ours[target].table and seen.get(name) == "":
            raise Refusal(f"{name} is a single value, so it can't fill the column {target}. Map it to a field.")


class _Defaults:
    """Maps a service's usual names by `resources/mappings`, and any other to the field or column named like it."""

    def __init__(self, schema: Schema, format: str) -> None:
        file = files("resources") / "mappings" / f"{format}.toml"
        self._usual = tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}
        self._prefix = self._usual.get("line_items", "")
        """What stands before the name of a column of their line items."""
        self._fields = Names(field.name for field in schema.fields)
        self._columns = {table.name: Names(column.name for column in table.columns) for table in schema.tables}
        self._tables = Names(self._columns)
        self._plain = {table.name: table.columns[0].name for table in schema.tables if table.plain}
        only_table = schema.tables[0].name if len(schema.tables) == 1 else None
        self._items = self._tables.find("items") or self._tables.find("line_items") or only_table

    def pairs(self, seen: Mapping[str, str]) -> Pairs:
        pairs = {}
        for name, usual in self._usual.get("fields", {}).items():
            pairs[name] = _first_found(self._fields, [name, *usual]) if usual else ""
        for name, usual in self._usual.get("columns", {}).items():
            pairs[self._prefix + name] = self._column(self._items, [name, *usual])
        pairs |= self._tax_pairs()
        for name, table in seen.items():
            pairs.setdefault(name, self._like_named(name, table))
        return pairs

    def _tax_pairs(self) -> Pairs:
        """Returns the pairs for their breakdown of the tax, if the schema has a table for one."""
        table = _first_found(self._tables, ["taxes", "tax_lines", "tax_breakdown"])
        columns = self._usual.get("tax_columns", {}) if table else {}
        return {self._usual["tax_lines"] + name: self._column(table, usual) for name, usual in columns.items()}

    def _like_named(self, name: str, table: str) -> str:
        if not table:
            return self._fields.find(name) or ""
        ours = self._tables.find(table)
        if not ours and table == self._prefix[:-1]:
            ours = self._items
        return self._column(ours, [name[len(table) + 1 :] or self._plain.get(ours or "", "")])

    def _column(self, table: str | None, names: list[str]) -> str:
        found = _first_found(self._columns[table], names) if table else ""
        return f"{table}.{found}" if found else ""


def _first_found(known: Names, names: list[str]) -> str:
    return next(filter(None, map(known.find, names)), "")


def read_mapping(path: Path, schema: Schema) -> Pairs:
    try:
        written = dict(_flat(parse_toml(read_limited(path, MAX_SCHEMA_BYTES), path.name)))
    except ValueError as error:
        raise Refusal(f'{path.name} is not valid TOML: {error}. A line reads "Their name" = "our_field".') from None
    titles = list(targets(schema))
    ours = Names(titles)
    pairs = {}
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
    """Yields the members by their dotted names, since TOML nests one that was typed without quotes."""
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
