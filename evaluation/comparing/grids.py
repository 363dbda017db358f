"""A comparison as grids in which every figure knows what it counts."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from evaluation.comparing.behind import DOCUMENTS, Wanted, case_of, tables_of
from evaluation.comparing.cells import CELLS, ROWS, Count, TableScope
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.pairs import RunPair
from evaluation.scoring.cases import CaseKey, CaseOutcome
from evaluation.scoring.field_cases import WORDS
from evaluation.scoring.intervals import SMALL, Share, share
from evaluation.scoring.outcomes import LEFT_OUT
from projects.answer_locales import DocumentKey

TRADE_OFF = "⇅"
"""Marks a run that is better than another on fields and worse on tables, or the reverse."""


class ComparisonCell(NamedTuple):
    text: str
    wanted: Wanted | None = None
    share: Share | None = None
    standing: CaseOutcome | None = None
    """What its sign and colour show."""
    tip: str = ""
    strong: bool = False


class ComparisonGrid(NamedTuple):
    columns: list[str]
    rows: list[list[ComparisonCell]]


def ranking(comparison: Comparison) -> ComparisonGrid:
    titles = ["Complete", "Invented", "Printed values correct"] if comparison.has_fields else []
    titles += ["Cells match", "Rows found", "Extra cells"] if comparison.has_tables else []
    rows = []
    for each in comparison.standings:
        name, tally = each.name, each.tally
        mark = f"  {TRADE_OFF}" if each.trade_off else ""
        row = [ComparisonCell(f"{each.rank}  {name}{mark}", tip=each.trade_off, strong=each.rank == 1)]
        if comparison.has_fields:
            row.append(_share(tally.complete, tally.judged, each.complete, Wanted("complete", name)))
            row.append(_share(tally.invented, tally.absent, each.invented, Wanted("invented", name)))
            row.append(_share(tally.correct, tally.printed, each.correct, Wanted("printed", name)))
        if comparison.has_tables:
            cells, found = each.tables.count(CELLS), each.tables.count(ROWS)
            row.append(_share(cells.right, cells.true, each.cells, Wanted("printed", name, part=CELLS)))
            row.append(_share(found.right, found.true, each.rows, Wanted("printed", name, part=ROWS)))
            row.append(_extra(cells, name, CELLS))
        row.append(
            ComparisonCell(f"{tally.errors:,}", Wanted("errors", name), standing="error" if tally.errors else None)
        )
        rows.append(
            [
                *row,
                ComparisonCell(each.time_text, tip=each.timing.time_text),
                ComparisonCell(each.cost_text, tip=each.timing.cost_text),
            ]
        )
    return ComparisonGrid(["Run", *titles, "Errors", "Time/page", "Cost/page"], rows)


def by_field(comparison: Comparison) -> ComparisonGrid:
    """The matrix's figures: correct of printed and, where a run invents, invented of absent. Then the tables'."""
    rows = []
    for field in comparison.fields:
        tallies = {each.name: each.by_field[field] for each in comparison.standings}
        correct = {Wanted("field", run, field): (each.correct, each.printed) for run, each in tallies.items()}
        rows.append([ComparisonCell(field), *_row(correct, max)])
        if any(each.invented for each in tallies.values()):
            invented = {Wanted("invented", run, field): (each.invented, each.absent) for run, each in tallies.items()}
            rows.append([ComparisonCell(f"{field}, invented"), *_row(invented, min)])
    for part in comparison.parts:
        rows += _part_rows(comparison, part)
    return ComparisonGrid(["Correct/printed", *(each.name for each in comparison.standings)], rows)


def _part_rows(comparison: Comparison, part: TableScope) -> list[list[ComparisonCell]]:
    counts = {each.name: each.tables.count(part) for each in comparison.standings}
    best = max(each.right for each in counts.values())
    differ = any(each.right != best for each in counts.values())
    right = [ComparisonCell(part.title)]
    for each in comparison.standings:
        count = counts[each.name]
        cell = _share(count.right, count.true, each.share_of(part), Wanted("printed", each.name, part=part))
        right.append(cell._replace(strong=differ and count.right == best))
    if part.unit == "whole rows" or not any(each.extra for each in counts.values()):
        return [right]
    return [
        right,
        [ComparisonCell(f"{part.title}, extra"), *(_extra(count, run, part) for run, count in counts.items())],
    ]


def _extra(count: Count, run: str, part: TableScope) -> ComparisonCell:
    return ComparisonCell(
        f"{count.extra:,}", Wanted("invented", run, part=part), standing="invented" if count.extra else None
    )


def _row(figures: dict[Wanted, tuple[int, int]], choose_best: Callable[[set[int]], int]) -> list[ComparisonCell]:
    counts = {hits for hits, _ in figures.values()}
    best = choose_best(counts) if len(counts) > 1 else None
    return [
        _share(hits, total, share(hits, total), wanted)._replace(strong=hits == best)
        for wanted, (hits, total) in figures.items()
    ]


def changes(pair: RunPair) -> ComparisonGrid:
    fixed, broke = pair.fixed.by_field, pair.broke.by_field

    def row(
        title: str, field: str | None, gained: int, lost: int, part: TableScope | None = None
    ) -> list[ComparisonCell]:
        wanted = Wanted("fixed", pair.after.name, field, pair.before.name, part=part)
        return [
            ComparisonCell(title, strong=not (field or (part and part.table))),
            ComparisonCell(f"{gained:,}", wanted, standing="correct" if gained else None),
            ComparisonCell(f"{lost:,}", wanted._replace(kind="broke"), standing="wrong" if lost else None),
        ]

    rows = [
        row("complete documents", DOCUMENTS, len(pair.fixed.documents), len(pair.broke.documents)),
        row("all values", None, fixed.total(), broke.total()),
        *(row(name, name, fixed[name], broke[name]) for name in sorted(fixed | broke, key=lambda name: -broke[name])),
    ]
    if pair.after.tables.documents:
        if not (pair.after.tally.judged or pair.after.by_field):
            rows = []
        columns = dict.fromkeys(each.item.part for each in (*pair.broke.cells, *pair.fixed.cells))
        for part in (ROWS, CELLS, *columns):
            title = part.title if part.table else f"all {part.title}"
            rows.append(row(title, None, len(pair.fixed.within(part)), len(pair.broke.within(part)), part))
    return ComparisonGrid(["", "Fixed", "Broke"], rows)


def document_grid(comparison: Comparison, key: DocumentKey) -> ComparisonGrid:
    """Fields down and runs across, after the truth. It has no rows for a document that is not in the project."""
    runs = [each.name for each in comparison.standings]
    document, rows = comparison.scores[runs[0]].get(key), []
    for field in [None, *document.verdicts] if document else []:
        cases = {run: case_of(comparison, run, CaseKey(key, field)) for run in runs}
        cells = [
            ComparisonCell(
                each.read if field and each.outcome not in ("error", "unread") else each.verdict,
                Wanted("document", run, field, document=key),
                standing=each.outcome,
                tip=f"{each.verdict}. {each.why}",
            )
            for run, each in cases.items()
        ]
        first = cases[runs[0]]
        unchecked = " (unchecked)" if first.outcome in LEFT_OUT and first.label and not first.label.checked else ""
        true = first.true + unchecked if field else ""
        rows.append([ComparisonCell(field or "document", strong=not field), ComparisonCell(true), *cells])
    if document and all(key in comparison.scores[run] for run in runs):
        rows += _document_tables(comparison, key, runs)
    return ComparisonGrid([document.subject.name if document else "", "True", *runs], rows)


def _document_tables(comparison: Comparison, key: DocumentKey, runs: list[str]) -> Iterator[list[ComparisonCell]]:
    tables = {run: tables_of(comparison, run, key) for run in runs}
    for table in comparison.standings[0].schema.tables:
        for part in (TableScope("rows", table.name), TableScope("cells", table.name)):
            counts = {run: each.count(part) for run, each in tables.items()}
            if any(any(each) for each in counts.values()):
                row = [ComparisonCell(part.title), ComparisonCell(f"{max(each.true for each in counts.values()):,}")]
                for run, count in counts.items():
                    wanted = Wanted("document", run, document=key, part=part)
                    row.append(
                        _in_document(count, wanted) if tables[run].documents else ComparisonCell(WORDS["unread"])
                    )
                yield row


def _in_document(count: Count, wanted: Wanted) -> ComparisonCell:
    text = f"{count.right:,}/{count.true:,}" + (f", {count.extra:,} extra" if count.extra else "")
    is_right = count.right == count.true and not count.extra
    return ComparisonCell(text, wanted, standing="error" if count.errors else "correct" if is_right else "wrong")


def _share(hits: int, total: int, found: Share, wanted: Wanted) -> ComparisonCell:
    if not total:
        return ComparisonCell("–", tip="There are none to count.")
    small = f" A small set: fewer than {SMALL} documents." if found.small else ""
    return ComparisonCell(f"{hits:,}/{total:,}", wanted, found, tip=f"95% interval: {found.interval_text}.{small}")
