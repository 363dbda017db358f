"""Runs side by side."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluation.comparing.cells import CELLS, ROWS, TableScope
from evaluation.comparing.pairs import Changes, RunPair
from evaluation.comparing.review import last_clean
from evaluation.comparing.standings import Standing
from evaluation.scoring.cases import shortened
from evaluation.scoring.intervals import SMALL, Share, percent
from evaluation.scoring.outcomes import COUNTED, DocumentScore
from projects.answer_locales import DocumentKey
from schema.text import clean
from schema.wording import plural, some

_VALUES_SHOWN = 10


@dataclass(frozen=True)
class Comparison:
    names: Sequence[str]
    """As they were given."""
    standings: Sequence[Standing]
    """The best first."""
    warnings: Sequence[str]
    scores: Mapping[str, Mapping[DocumentKey, DocumentScore]]
    """Every document of the project by run, shared or not."""

    @property
    def shared(self) -> int:
        return len(self.standings[0].documents)

    @cached_property
    def fields(self) -> Counter[str]:
        """How many values of each field are scored, in the schema's order."""
        first = self.standings[0]
        counts = Counter(dict.fromkeys((field.name for field in first.schema.fields), 0))
        counts.update(
            document.row(name)
            for document in first.documents
            for name, verdict in document.verdicts.items()
            if verdict.outcome in COUNTED
        )
        return +counts

    @property
    def has_tables(self) -> bool:
        return any(each.tables.documents for each in self.standings)

    @property
    def has_fields(self) -> bool:
        """False where only tables are checked."""
        return bool(self.fields) or not self.has_tables

    @cached_property
    def parts(self) -> list[TableScope]:
        """Each table's rows and columns, where the truth or a run has any."""
        parts = []
        for table in self.standings[0].schema.tables:
            parts += [TableScope("rows", table.name), TableScope("whole rows", table.name)]
            parts += [TableScope("cells", table.name, column.name) for column in table.columns]
        return [part for part in parts if any(any(each.tables.count(part)) for each in self.standings)]

    @property
    def order(self) -> str:
        """What the runs are ranked by."""
        fields = "complete documents and then invented values"
        if not any(each.tally.complete for each in self.standings):
            fields = "values right"
        if not self.has_tables:
            return f"by {fields}"
        return f"by {fields}, and apart from that by cells right" if self.has_fields else "by cells right"

    def standing(self, name: str) -> Standing:
        return next(each for each in self.standings if each.name == name)

    def pair(self, before: str, after: str) -> RunPair:
        if (before, after) not in self._pairs:
            self._pairs[before, after] = RunPair(self.standing(before), self.standing(after))
        return self._pairs[before, after]

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], RunPair]:
        return {}

    def tally_up(self) -> None:
        """Works out and keeps the figures, for a caller that shows them later and can't wait then."""
        best = [each.name for each in self.standings[:2]]
        self.pair(best[-1], best[0]).to_json()
        for standing in self.standings:
            standing.to_json()
            for part in self.parts:
                standing.share_of(part)
        _ = self.summary, self.fields, [each.by_field for each in self.standings]

    @cached_property
    def pairs(self) -> list[RunPair]:
        """Each later run against the first."""
        return [self.pair(self.names[0], name) for name in self.names[1:]]

    @cached_property
    def summary(self) -> str:
        """Who leads, whether that is sure, and what the order hides."""
        if len(self.standings) < 2 or not self.shared:
            return ""
        best, second = self.standings[:2]
        if best.rank == second.rank:
            said = f"{best.name} and {second.name} share first place."
        elif self.pair(second.name, best.name).is_clear:
            said = f"{best.name} ranks first, ahead of {second.name} by more than chance."
        else:
            said = f"{best.name} ranks first, but there are too few documents to tell it from {second.name}."
        if best.tally.invented > second.tally.invented:
            said += f" It invents more values: {best.tally.invented:,} against {second.tally.invented:,}."
        for each in self.standings:
            if each.rank == 1 and each.trade_off:
                said += f" {each.name} is {each.trade_off}."
        return said

    def to_json(self) -> dict[str, Any]:
        return {
            "documents": self.shared,
            "summary": self.summary,
            "runs": [each.to_json() for each in self.standings],
            "fields": [
                {
                    "field": name,
                    "scored": number,
                    "right": {each.name: each.right_by_field[name] for each in self.standings},
                }
                for name, number in self.fields.items()
            ],
            "tables": [
                {
                    **part._asdict(),
                    "true": self.standings[0].tables.count(part).true,
                    "right": {each.name: each.tables.count(part).right for each in self.standings},
                    "extra": {each.name: each.tables.count(part).extra for each in self.standings},
                }
                for part in self.parts
            ],
            "pairs": [each.to_json() for each in self.pairs],
            "warnings": list(self.warnings),
        }

    def text(self) -> str:
        parts: list[Iterator[str]] = (
            [self._ranking(), self._fields(), *map(_pair_lines, self.pairs), self._review()] if self.shared else []
        )
        parts.append(f"Warning: {clean(warning)}" for warning in self.warnings)
        return "\n\n".join(filter(None, ("\n".join(lines) for lines in parts)))

    def ranking_rows(self) -> list[list[str]]:
        """The ranking in words, under a row of titles."""
        titles = ["complete", "invented", "printed values correct"] if self.has_fields else []
        titles += ["cells match", "rows found", "extra cells"] if self.has_tables else []
        rows = [["", "run", *titles, "errors", "time a page", "cost a page"]]
        for each in self.standings:
            tally, row = each.tally, [str(each.rank), each.name]
            if self.has_fields:
                row.append(share_text(tally.complete, tally.judged, each.complete))
                row.append(share_text(tally.invented, tally.absent, each.invented))
                row.append(share_text(tally.correct, tally.printed, each.correct))
            if self.has_tables:
                cells, found = each.tables.count(CELLS), each.tables.count(ROWS)
                row.append(share_text(cells.right, cells.true, each.cells))
                row.append(share_text(found.right, found.true, each.rows))
                row.append(f"{cells.extra:,}")
            rows.append([*row, f"{tally.errors:,}", each.time_text, each.cost_text])
        if any(each.trade_off for each in self.standings):
            notes = ["", *(each.trade_off for each in self.standings)]
            return [[*row, note] for row, note in zip(rows, notes, strict=True)]
        return rows

    def _ranking(self) -> Iterator[str]:
        yield f"On {plural(self.shared, 'document')}, {self.order}:"
        rows = self.ranking_rows()
        yield from _aligned(rows)
        small = any(cell.endswith("*") for row in rows for cell in row[2:])
        yield "(95% intervals in brackets" + (f"; * fewer than {SMALL} documents)" if small else ")")
        if self.summary:
            yield clean(self.summary)

    def _fields(self) -> Iterator[str]:
        rows = [["correct/printed", *(each.name for each in self.standings)]]
        for name in self.fields:
            tallies = [each.by_field[name] for each in self.standings]
            rows.append([name, *(f"{each.correct:,}/{each.printed:,}" if each.printed else "-" for each in tallies)])
            if any(each.invented for each in tallies):
                rows.append([f"{name}, invented", *(f"{each.invented:,}/{each.absent:,}" for each in tallies)])
        for part in self.parts:
            counts = [each.tables.count(part) for each in self.standings]
            rows.append([part.title, *(f"{each.right:,}/{each.true:,}" if each.true else "-" for each in counts)])
            if part.unit != "whole rows" and any(each.extra for each in counts):
                rows.append([f"{part.title}, extra", *(f"{each.extra:,}" for each in counts)])
        yield from _aligned(rows)

    def _review(self) -> Iterator[str]:
        return (clean(review_sentence(each)) for each in self.standings if each.review)


def share_text(hits: int, total: int, share: Share) -> str:
    return f"{hits:,}/{total:,}  {share.text}{'*' * share.small}" if total else "-"


def review_sentence(standing: Standing) -> str:
    safe, last = last_clean(standing.review), standing.review[-1]
    most = f"{standing.name}: at confidence {last.confidence:g}, {percent(last.share)} of documents pass without review"
    most += f", and {plural(last.errors, 'error')} with them."
    if safe is None or safe == last:
        return most
    return f"{most} At {safe.confidence:g}, {percent(safe.share)} pass, with no error on this set."


def _pair_lines(pair: RunPair) -> Iterator[str]:
    yield clean(f"From {pair.before.name} to {pair.after.name}:")
    yield from (f"  {clean(each)}" for each in pair.sentences)
    yield f"  Fixed: {_counted(pair.fixed)}"
    yield f"  Broke: {_counted(pair.broke)}"
    for change in pair.broke.values[:_VALUES_SHOWN]:
        told = change.to_json()
        read = "" if told["after"]["value"] is None else f', read "{shortened(told["after"]["value"])}"'
        true = "absent" if told["true"] is None else f'"{shortened(told["true"])}"'
        yield "    " + clean(f"{change.document}, {change.field}: {told['after']['outcome']}{read}, true {true}")
    if (more := len(pair.broke.values) - _VALUES_SHOWN) > 0:
        yield f"    and {more:,} more, which --json lists"
    for cell in pair.broke.cells[:_VALUES_SHOWN]:
        found = cell.item.finding
        read = f', read "{shortened(found.read)}"' if found.read else ""
        true = f'"{shortened(found.true)}"' if found.true else "empty"
        where = f"{found.document}, {cell.item.part.title}, {cell.item.pair.title}"
        yield "    " + clean(f"{where}: {found.verdict}{read}, true {true}")
    if (more := len(pair.broke.cells) - _VALUES_SHOWN) > 0:
        yield f"    and {plural(more, 'more cell')}, which --json lists"


def _counted(changes: Changes) -> str:
    said = []
    if changes.values:
        fields = some([f"{name} {number:,}" for name, number in changes.by_field.most_common()], 8)
        said.append(f"{plural(len(changes.values), 'value')} ({fields})")
    if changes.cells or changes.rows:
        said += [plural(len(changes.cells), "cell"), plural(len(changes.rows), "row")]
    if changes.values or changes.documents:
        names = f" ({some([each.document for each in changes.documents])})" if changes.documents else ""
        said.append(plural(len(changes.documents), "document") + names)
    return clean(", ".join(said)) or "nothing"


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    from rich.cells import cell_len, set_cell_size

    rows = [[clean(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows)
