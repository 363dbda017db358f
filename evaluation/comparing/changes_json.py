"""The JSON of what a run fixed and broke, which lists every value, cell and row."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from evaluation.comparing.cells import CELLS, ROWS
from evaluation.comparing.changes import Changes
from evaluation.comparing.items import ItemChange, TableItem
from evaluation.comparing.shapes import ChangesJson, ItemAnswerJson, ItemChangeJson, ValueAnswerJson, ValueChangeJson
from evaluation.comparing.written import Written, read_values, true_values
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.table_verdicts import NO_CELL


def changes_json(fixed: Changes, broke: Changes) -> tuple[ChangesJson, ChangesJson]:
    """Returns the JSON of both. They are made together, so that each document's values are fetched once."""
    made = _without_lists(fixed), _without_lists(broke)
    for old, new in fixed.both:
        document = _ChangedDocument(old, new)
        for changes, json in zip((fixed, broke), made, strict=True):
            json["values"] += map(document.value_json, changes.fields_in(old, new))
            json["cells"] += map(document.item_json, changes.items_in(old, new, CELLS))
            json["rows"] += map(document.item_json, changes.items_in(old, new, ROWS))
    return made


def _without_lists(changes: Changes) -> ChangesJson:
    names = [document.subject.name for document in changes.documents]
    return {"documents": names, "fields": dict(changes.by_field), "values": [], "cells": [], "rows": []}


class _ChangedDocument:
    def __init__(self, old: DocumentScore, new: DocumentScore) -> None:
        self._old = old
        self._new = new

    @cached_property
    def _written(self) -> tuple[Written, Written, Written]:
        """The truth, the earlier answers and the later."""
        return true_values(self._new), read_values(self._old), read_values(self._new)

    def value_json(self, field: str) -> ValueChangeJson:
        true, before, after = self._written
        return {
            "document": self._new.subject.name,
            "field": field,
            "true": true.fields.get(field),
            "before": _value_answer(self._old, before, field),
            "after": _value_answer(self._new, after, field),
        }

    def item_json(self, change: ItemChange) -> ItemChangeJson:
        true, before, after = self._written
        item = change.item
        _, true_number, _ = item.pair
        return {
            "document": self._new.subject.name,
            "table": item.table,
            "row": true_number,
            "column": item.column,
            "true": _text(item, true.row(item.table, true_number)),
            "before": _item_answer(change.before, before),
            "after": _item_answer(change.after, after),
        }


def _value_answer(document: DocumentScore, read: Written, field: str) -> ValueAnswerJson:
    return {"outcome": document.verdicts[field].outcome, "value": read.fields.get(field)}


def _item_answer(item: TableItem | None, read: Written) -> ItemAnswerJson | None:
    if item is None:
        return None
    _, _, read_number = item.pair
    return {"verdict": item.verdict, "value": _text(item, read.row(item.table, read_number))}


def _text(item: TableItem, row: Mapping[str, str | None]) -> str | None:
    """Returns a cell's value, or a row's values side by side."""
    if item.column:
        return row.get(item.column) or None
    return " | ".join(filter(None, map(row.get, _counted_columns(item)))) or None


def _counted_columns(row: TableItem) -> Sequence[str]:
    verdicts = row.verdicts
    columns = verdicts.table.columns
    letters = verdicts.cells[verdicts.items.index(row.pair) * len(columns) :]
    return [column.name for column, letter in zip(columns, letters, strict=False) if letter != NO_CELL]
