"""A comparison as grids in which every figure knows what it counts."""

from collections.abc import Callable
from typing import NamedTuple

from evaluation.cases import CaseKey, Standing
from evaluation.comparing.behind import DOCUMENTS, Wanted, case_of
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.pairs import Pair
from evaluation.intervals import SMALL, Share, share
from evaluation.outcomes import LEFT_OUT, DocumentKey


class Cell(NamedTuple):
    text: str
    wanted: Wanted | None = None
    share: Share | None = None
    standing: Standing | None = None
    """What its sign and colour show."""
    tip: str = ""
    strong: bool = False


class Grid(NamedTuple):
    columns: list[str]
    rows: list[list[Cell]]


def ranking(comparison: Comparison) -> Grid:
    rows = []
    for each in comparison.standings:
        name, tally = each.name, each.tally
        rows.append(
            [
                Cell(f"{each.rank}  {name}", strong=each.rank == 1),
                _share(tally.complete, tally.judged, each.complete, Wanted("complete", name)),
                _share(tally.invented, tally.absent, each.invented, Wanted("invented", name)),
                _share(tally.correct, tally.printed, each.correct, Wanted("printed", name)),
                Cell(f"{tally.errors:,}", Wanted("errors", name), standing="error" if tally.errors else None),
                Cell(each.time_text, tip=each.timing.time_text),
                Cell(each.cost_text, tip=each.timing.cost_text),
            ]
        )
    return Grid(["Run", "Complete", "Invented", "Printed values correct", "Errors", "Time/page", "Cost/page"], rows)


def by_field(comparison: Comparison) -> Grid:
    """The matrix's figures: correct of printed and, where a run invents values, invented of absent."""
    rows = []
    for field in comparison.fields:
        tallies = {each.name: each.by_field[field] for each in comparison.standings}
        correct = {Wanted("field", run, field): (each.correct, each.printed) for run, each in tallies.items()}
        rows.append([Cell(field), *_row(correct, max)])
        if any(each.invented for each in tallies.values()):
            invented = {Wanted("invented", run, field): (each.invented, each.absent) for run, each in tallies.items()}
            rows.append([Cell(f"{field}, invented"), *_row(invented, min)])
    return Grid(["Correct/printed", *(each.name for each in comparison.standings)], rows)


def _row(figures: dict[Wanted, tuple[int, int]], choose_best: Callable[[set[int]], int]) -> list[Cell]:
    counts = {hits for hits, _ in figures.values()}
    best = choose_best(counts) if len(counts) > 1 else None
    return [
        _share(hits, total, share(hits, total), wanted)._replace(strong=hits == best)
        for wanted, (hits, total) in figures.items()
    ]


def changes(pair: Pair) -> Grid:
    fixed, broke = pair.fixed.by_field, pair.broke.by_field

    def row(title: str, field: str | None, gained: int, lost: int) -> list[Cell]:
        wanted = Wanted("fixed", pair.after.name, field, pair.before.name)
        return [
            Cell(title, strong=not field),
            Cell(f"{gained:,}", wanted, standing="correct" if gained else None),
            Cell(f"{lost:,}", wanted._replace(kind="broke"), standing="wrong" if lost else None),
        ]

    rows = [
        row("complete documents", DOCUMENTS, len(pair.fixed.documents), len(pair.broke.documents)),
        row("all values", None, fixed.total(), broke.total()),
        *(row(name, name, fixed[name], broke[name]) for name in sorted(fixed | broke, key=lambda name: -broke[name])),
    ]
    return Grid(["", "Fixed", "Broke"], rows)


def document_grid(comparison: Comparison, key: DocumentKey) -> Grid:
    """Fields down and runs across, after the truth. It has no rows for a document that is not in the project."""
    runs = [each.name for each in comparison.standings]
    document, rows = comparison.scores[runs[0]].get(key), []
    for field in [None, *document.verdicts] if document else []:
        cases = {run: case_of(comparison, run, CaseKey(key, field)) for run in runs}
        cells = [
            Cell(
                each.answer_text if field and each.standing not in ("error", "unread") else each.verdict,
                Wanted("document", run, field, document=key),
                standing=each.standing,
                tip=f"{each.verdict}. {each.why}",
            )
            for run, each in cases.items()
        ]
        first = cases[runs[0]]
        unchecked = " (unchecked)" if first.standing in LEFT_OUT and first.label and not first.label.checked else ""
        true = first.true_text + unchecked if field else ""
        rows.append([Cell(field or "document", strong=not field), Cell(true), *cells])
    return Grid([document.subject.name if document else "", "True", *runs], rows)


def _share(hits: int, total: int, found: Share, wanted: Wanted) -> Cell:
    if not total:
        return Cell("–", tip="There are none to count.")
    small = f" A small set: fewer than {SMALL} documents." if found.small else ""
    return Cell(f"{hits:,}/{total:,}", wanted, found, tip=f"95% interval: {found.interval_text}.{small}")
