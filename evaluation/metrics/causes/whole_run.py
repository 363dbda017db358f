"""Failures beyond the fields' causes: the cells by how they failed, and the documents that fail most."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from evaluation.metrics.causes.groups import Words
from evaluation.scoring.cases import Case, CasesInGroups
from evaluation.scoring.field_cases import case_in
from evaluation.scoring.outcomes import FAILURES, DocumentScore
from evaluation.scoring.table_cases import compared_tables
from evaluation.scoring.table_verdicts import CELL_LETTERS, FAILING, ROW_LETTERS
from schema.fields import Schema
from schema.wording import plural

MOST_DOCUMENTS = 3
_IN_LONE_ROWS = {"missing": "in a row that was missed", "extra": "in a row that was invented"}
_IN_FOUND_ROWS = {
    "wrong": "another value in the right row",
    "missing": "left empty in the right row",
    "extra": "filled in where the row has nothing",
}
_TURNS = {90: "sideways", 180: "upside down", 270: "sideways"}


class CellGroup(NamedTuple):
    title: str
    cases: Sequence[Case]
    fields: Counter[str]
    """By table for whole rows, and else by `table.column`."""


class FailingDocument(NamedTuple):
    key: int
    name: str
    cases: Sequence[Case]
    about: str


def cell_groups(documents: Sequence[DocumentScore]) -> list[CellGroup]:
    """Returns the failing cells by how they failed, the largest group first. It fetches no label or answer."""
    sizes = defaultdict[str, Counter[int]](Counter)
    fields = defaultdict[str, Counter[str]](Counter)
    for at, document in enumerate(documents):
        for title, field in _failing_cells(document):
            sizes[title][at] += 1
            fields[title][field] += 1
    groups = [_group(title, [documents[at] for at in own], own, fields[title]) for title, own in sizes.items()]
    return sorted(groups, key=lambda group: -len(group.cases))


def worst_documents(schema: Schema, documents: Sequence[DocumentScore], words: Words) -> list[FailingDocument]:
    """Returns those with the most failing values and cells, and says where a page of theirs is turned."""
    worst = []
    for document in nlargest(MOST_DOCUMENTS, documents, key=_failures):
        key = document.subject.key
        names = (name for name, verdict in document.verdicts.items() if verdict.outcome in FAILURES)
        values = [case_in(schema, document, name) for name in names]
        cells = _cell_cases(document)
        if about := [plural(len(cases), noun) for cases, noun in ((values, "value"), (cells, "cell")) if cases]:
            if turned := next((page for page in words(key) or () if page.turn), None):
                about.append(f"page {turned.page} is {_TURNS[turned.turn]}")
            worst.append(FailingDocument(key, document.subject.name, [*values, *cells], ", ".join(about)))
    return worst


def _failures(document: DocumentScore) -> int:
    cells = sum(each.cells.count(letter) for each in document.tables if each.state == "scored" for letter in FAILING)
    return cells + sum(verdict.outcome in FAILURES for verdict in document.verdicts.values())


def _title(row: str, cell: str) -> str:
    return _IN_LONE_ROWS.get(row) or _IN_FOUND_ROWS[cell]


def _failing_cells(document: DocumentScore) -> Iterator[tuple[str, str]]:
    for verdicts in document.tables:
        table = verdicts.table
        if verdicts.state != "scored" or not any(letter in verdicts.cells for letter in FAILING):
            continue
        for at, letter in enumerate(verdicts.cells):
            if letter in FAILING:
                row, column = divmod(at, len(table.columns))
                verdict = ROW_LETTERS[verdicts.rows[row]]
                field = table.name if verdict in _IN_LONE_ROWS else f"{table.name}.{table.columns[column].name}"
                yield _title(verdict, CELL_LETTERS[letter]), field


def _cell_cases(document: DocumentScore, title: str | None = None) -> list[Case]:
    return [
        compared.cell_case(pair, column)
        for compared in compared_tables(document)
        for pair in compared.pairs
        for column, cell in pair.cells.items()
        if cell.verdict in _IN_FOUND_ROWS and title in (None, _title(pair.verdict, cell.verdict))
    ]


def _group(title: str, documents: list[DocumentScore], sizes: Counter[int], fields: Counter[str]) -> CellGroup:
    cases = CasesInGroups(
        sizes.values(), lambda at: _cell_cases(documents[at], title), lambda at: documents[at].subject.key
    )
    return CellGroup(title, cases, fields)
