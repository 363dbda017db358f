"""One document's table beside a reader's, as the cases that its cells and rows make."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from evaluation.scoring.cases import Case, InRow, Pointer, failures_first
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.shapes import FailedCellJson, LooseMatchJson
from projects.answer_locales import ScoredDocument
from projects.pairing.row_pairing import RowPair, pair_document_rows
from schema.answers import Reading
from schema.errors import Refusal
from schema.fields import TableDef
from schema.labels import Place, Slot
from schema.nesting.titles import title_of
from schema.values.verdicts import UNDECIDED, WRONG_SHAPE

ROW_WORDS = {"whole": "row right", "found": "row found", "missing": "row missing", "extra": "row extra"}


_FAILING = {
    "wrong": "The reader has another value in this cell.",
    "missing": "The reader left this cell empty.",
    "extra": "This cell is empty in the truth.",
}
_LONE_ROW = {"missing": "The reader has no such row.", "extra": "The truth has no such row."}


class Compared(NamedTuple):
    """One table of one document."""

    subject: ScoredDocument
    table: TableDef
    pairs: list[RowPair]

    def cell_case(self, pair: RowPair, column: str) -> Case:
        verdict, label, answer, loose, _ = pair.cells[column]
        remark = UNDECIDED if verdict == "undecided" else _LONE_ROW.get(pair.verdict) or _FAILING.get(verdict, "")
        why = f"{pair.title.capitalize()}. {WRONG_SHAPE if answer.wrong_shape else remark}".strip()
        slot = Slot(self.table.name, pair.true.id, column) if pair.true else Slot(self.table.name)
        failed = verdict not in ("match", "undecided")
        case = Case.of(self.subject, slot, verdict, failed, why)._replace(
            true=(label and label.value) or "",
            read=answer.value or "",
            pointers=_read_here(answer.places, failed),
            outcome="undecided" if verdict == "undecided" else None,
            answer=answer,
            in_row=InRow(column, self.table, pair),
        )
        field = self.table.column(column)
        return case.let_pass(field, loose, why) if field and loose else case

    def row_case(self, pair: RowPair) -> Case:
        cells = [self.cell_case(pair, column) for column in pair.cells]
        first = failures_first(cells)[0]
        why = f"{pair.title.capitalize()}."
        if pair.verdict == "found":
            why += f" Failing: {', '.join(map(title_of, pair.failing_columns))}."
        return first._replace(
            verdict=ROW_WORDS[pair.verdict],
            true=" | ".join(cell.true for cell in cells if cell.true),
            read=" | ".join(cell.read for cell in cells if cell.read),
            why=why,
            pointers=_read_here(pair.read_places, first.failed),
        )

    def failures_json(self) -> Iterator[FailedCellJson]:
        for pair in self.pairs:
            for column, (verdict, label, answer, *_) in pair.cells.items():
                if verdict not in ("match", "undecided"):
                    yield FailedCellJson(
                        document=self.subject.name,
                        table=self.table.name,
                        row=pair.true_number,
                        read_row=pair.read_number,
                        column=column,
                        verdict=verdict,
                        true=label.value if label else None,
                        read=answer.value,
                    )

    def loose_json(self) -> Iterator[LooseMatchJson]:
        for pair in self.pairs:
            for column, cell in pair.cells.items():
                if cell.loose:
                    case = self.cell_case(pair, column)
                    yield LooseMatchJson(
                        document=case.document,
                        field=case.field,
                        row=pair.true_number,
                        rule=cell.loose,
                        true=case.true,
                        read=case.read,
                    )


def compared_tables(document: DocumentScore, *, failed: bool = False) -> list[Compared]:
    """Returns its scored tables with their labels and answers, which it fetches and pairs.

    With `failed`, it returns those that have failed instead, as if the reader had given no rows.
    """
    if failed:
        return _compared_tables(document, failed)
    # Many figures list one document's cells: pairing anew for each made a small report take 3 times as long.
    originals = document.inputs.originals
    last, compared = originals.last_compared
    if last is not document:
        compared = _compared_tables(document, failed)
        originals.last_compared = document, compared
    return list(compared)


def _compared_tables(document: DocumentScore, failed: bool) -> list[Compared]:
    tables = [each.table for each in document.tables if (each.error is not None if failed else each.state == "scored")]
    if not tables:
        return []
    labels = document.inputs.unasked.left_out_of(document.truth).tables
    reading = (None if failed else document.inputs.reading) or Reading()
    compared = []
    for table in tables:
        if table.name in labels:
            with suppress(Refusal):  # it has grown too long since it was scored
                pairs = pair_document_rows(document.schema, document.subject, table, labels[table.name], reading)
                compared.append(Compared(document.subject, table, pairs))
    return compared


def _read_here(places: tuple[Place, ...], failed: bool) -> tuple[Pointer, ...]:
    return (Pointer("read here", places, failed),) if places else ()
