"""What changed from one version to another."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from evaluation.testsets.content import Member, SetContent, checked_places, digest, said, schema_essence
from evaluation.testsets.shapes import SetChangeJson, SetChangesJson, SetDifferenceJson, SetNameJson
from evaluation.testsets.verifying import FrozenSet
from projects.covered import left_out_line
from schema.fields import Schema
from schema.labels import Label, Row, TableLabel
from schema.text import clean
from schema.wording import listed, plural

Part = Literal["schema", "documents", "labels", "places"]
PARTS: tuple[Part, ...] = ("schema", "documents", "labels", "places")
KINDS = ("added", "removed", "changed")
_SHOWN = 50


class SetChange(NamedTuple):
    part: Part
    document: str | None
    name: str | None
    before: str | None
    after: str | None

    @property
    def kind(self) -> str:
        if self.before is None:
            return "added"
        return "removed" if self.after is None else "changed"

    def text(self) -> str:
        where = ", ".join(filter(None, (self.document, self.name)))
        return clean(f"{self.kind} {where}: " + " → ".join(filter(None, (self.before, self.after))))


@dataclass(frozen=True)
class SetDifference:
    before: FrozenSet
    after: FrozenSet
    changes: list[SetChange]
    renamed: dict[str, str]
    """Documents. Their names are no part of the content."""

    @property
    def recopied(self) -> list[str]:
        """The documents that one set has as they came and the other cleaned, or that were cleaned in two ways."""
        old, new = self.before.content.copies, self.after.content.copies
        shared = (each.document for each in self.after.content.members if each.document.hash in self.before.files)
        return [each.name for each in shared if old.get(each.hash) != new.get(each.hash)]

    def summary(self) -> str:
        first, second = clean(self.before.manifest.title), clean(self.after.manifest.title)
        said = f"From {first} to {second}: {plural(len(self.changes), 'difference')}."
        if covered := {each.document.hash for each in (*self.before.covered, *self.after.covered)}:
            return f"{said} {left_out_line(covered)}"
        return said if self.changes else f"{first} and {second} have the same content."

    def details(self, most: int | None = _SHOWN) -> str:
        lines = []
        for part in PARTS:
            lines += _part_lines(part, self._changes_in(part), most)
        if recopied := self.recopied:
            lines.append(f"The same in another copy, which changes the hash: {plural(len(recopied), 'document')}")
        if self.renamed:
            lines.append(f"Under another name, which changes no hash: {plural(len(self.renamed), 'document')}")
            lines += ["  " + clean(f"{old} → {new}") for old, new in list(self.renamed.items())[:most]]
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        before, after = self.before.manifest, self.after.manifest
        return SetDifferenceJson(
            before=SetNameJson(name=before.name, hash=before.hash),
            after=SetNameJson(name=after.name, hash=after.hash),
            same=not self.changes,
            schema_changes=_changes_json(self._changes_in("schema")),
            documents=_changes_json(self._changes_in("documents")),
            labels=_changes_json(self._changes_in("labels")),
            places=_changes_json(self._changes_in("places")),
            renamed=self.renamed,
            recopied=self.recopied,
        ).as_json()

    def _changes_in(self, part: Part) -> list[SetChange]:
        return [each for each in self.changes if each.part == part]


def _part_lines(part: Part, changes: list[SetChange], most: int | None) -> list[str]:
    if not changes:
        return []
    kinds = Counter(each.kind for each in changes)
    lines = [f"{part.capitalize()}: " + ", ".join(f"{kinds[kind]:,} {kind}" for kind in KINDS)]
    lines += [f"  {each.text()}" for each in changes[:most]]
    if most and len(changes) > most:
        lines.append(f"  and {len(changes) - most:,} more, which --json lists")
    return lines


def _changes_json(changes: list[SetChange]) -> SetChangesJson:
    by_kind: dict[str, list[SetChangeJson]] = {kind: [] for kind in KINDS}
    for each in changes:
        shape = SetChangeJson(document=each.document, name=each.name, before=each.before, after=each.after)
        by_kind[each.kind].append(shape)
    return SetChangesJson(**by_kind)


def difference(before: FrozenSet, after: FrozenSet) -> SetDifference:
    old = {each.document.hash: each.document.name for each in before.content.members}
    names = ((old.get(each.document.hash), each.document.name) for each in after.content.members)
    renamed = {was: now for was, now in names if was not in (None, now) and was}
    return SetDifference(before, after, list(changes(before.content, after.content)), renamed)


def changes(before: SetContent, after: SetContent) -> Iterator[SetChange]:
    """Yields what differs, which is nothing just when the two have one `truth_hash`.

    Documents match by hash or, failing that, by name.
    """
    yield from _differing("schema", None, _schema_parts(before.schema), _schema_parts(after.schema))
    old, new = ({each.document.hash: each for each in content.members} for content in (before, after))
    gone = {each.document.name: each for key, each in old.items() if key not in new}
    for key, member in new.items():
        if earlier := old.get(key) or gone.pop(member.document.name, None):
            yield from _document_changes(earlier, member)
        else:
            yield SetChange("documents", member.document.name, None, None, plural(member.label_count, "label"))
    for name, member in gone.items():
        yield SetChange("documents", name, None, plural(member.label_count, "label"), None)


def _differing(part: Part, document: str | None, old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[SetChange]:
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            yield SetChange(part, document, name, old.get(name), new.get(name))


def _schema_parts(schema: Schema) -> dict[str, str]:
    essence = schema_essence(schema)
    parts = {}
    for field in essence.pop("fields", ()):
        parts[f"field {field.pop('name')}"] = _written({"kind": "text"} | field)
    for table in essence.pop("tables", ()):
        name = table.pop("name")
        table["order"] = [each["name"] for each in table["columns"]]
        for column in table.pop("columns"):
            parts[f"column {column.pop('name')} of {name}"] = _written({"kind": "text"} | column)
        parts[f"table {name}"] = _written(table)
    return parts | {"order": _written(schema.names)} | {key: _written(value) for key, value in essence.items()}


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _document_changes(old: Member, new: Member) -> Iterator[SetChange]:
    if old.hash == new.hash:
        return
    name, before, after = new.document.name, old.truth, new.truth
    yield from _differing("documents", name, _about(old), _about(new))
    for key in {**before.fields, **after.fields}:
        yield from _label_changes(name, key, before.fields.get(key), after.fields.get(key))
    for key in {**before.tables, **after.tables}:
        was, now = before.tables.get(key), after.tables.get(key)
        if was is None or now is None:
            yield SetChange(
                "labels", name, key, *(plural(len(each.rows), "row") if each else None for each in (was, now))
            )
        else:
            yield from _table_changes(name, key, was, now)


def _about(member: Member) -> dict[str, str]:
    document, words = member.document, member.words
    return {
        "file": document.hash,
        "type": document.type,
        "locale": document.locale or "from the page",
        "split": member.split or "none",
        "given words": digest(words.model_dump(mode="json")) if words else "none",
    }


def _table_changes(document: str, table: str, old: TableLabel, new: TableLabel) -> Iterator[SetChange]:
    """Yields the changed cells. Rows are lined up first, so that one inserted row doesn't change all below it."""

    def key(row: Row) -> str:
        cells = {column: said(cell) for column, cell in row.cells.items()}
        return _written([cells | dict.fromkeys(row.unlabelled), sorted(row.starts)])

    matcher = SequenceMatcher(None, list(map(key, old.rows)), list(map(key, new.rows)), autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for was, now in zip_longest(range(old_start, old_end), range(new_start, new_end)):
            title = f"{table} row {(was if now is None else now) + 1}"
            before = None if was is None else old.rows[was]
            after = None if now is None else new.rows[now]
            yield from _row_changes(document, title, before, after)


def _row_changes(document: str, title: str, old: Row | None, new: Row | None) -> Iterator[SetChange]:
    before = old.cells if old else {}
    after = new.cells if new else {}
    for column in {**before, **after}:
        yield from _label_changes(document, f"{title} {column}", before.get(column), after.get(column))
    if old and new:
        yield from _differing("labels", document, {title: _started(old)}, {title: _started(new)})
        for column in sorted((set(old.unlabelled) ^ set(new.unlabelled)) - {*before, *after}):
            states = ("unlabelled" if column in row.unlabelled else None for row in (old, new))
            yield SetChange("labels", document, f"{title} {column}", *states)


def _started(row: Row) -> str:
    lists = sorted(name or "the table" for name in row.starts)
    return f"starts an item of {listed(lists)}" if lists else "starts no further item"


def _label_changes(document: str, name: str, old: Label | None, new: Label | None) -> Iterator[SetChange]:
    if old is None or new is None or said(old) != said(new):
        yield SetChange("labels", document, name, *(_in_words(each) if each else None for each in (old, new)))
    if old and new and checked_places(old) != checked_places(new):
        yield SetChange("places", document, name, _where(old), _where(new))


def _in_words(label: Label) -> str:
    text = f"absent ({label.reason.replace('_', ' ')})" if label.reason else f'"{label.value}"'
    if label.state == "inferred":
        text += " (inferred)"
    if label.printed:
        text += f' printed "{label.printed}"'
    text += "".join(f' or "{each}"' for each in label.also)
    if label.two_ways:
        text += " (reads two ways)"
    if label.was_amount:
        text += " (was an amount)"
    if label.test:
        text += f", an extra field of kind {label.test.kind}"
    return text


def _where(label: Label) -> str | None:
    return "; ".join(f"page {page} {box}" for _, page, box, _ in checked_places(label)) or None
