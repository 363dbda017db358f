"""Runs side by side."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from evaluation.comparing.cells import CELLS, ROWS, TableScope
from evaluation.comparing.changes import Changes, ValueChange
from evaluation.comparing.items import ItemCases
from evaluation.comparing.pairs import RunPair
from evaluation.comparing.review import last_clean
from evaluation.comparing.shapes import ComparedFieldJson, ComparedTableJson, ComparisonJson
from evaluation.comparing.standings import Standing
from evaluation.comparing.verdict import margin, verdict
from evaluation.comparing.written import read_values, true_values
from evaluation.scoring.cases import shortened
from evaluation.scoring.intervals import SMALL, Share, percent
from evaluation.scoring.outcomes import COUNTED, DocumentScore
from evaluation.scoring.scores import Scores
from projects.system.text_table import text_table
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
    scores: Mapping[str, Mapping[int, DocumentScore]]
    """Every document of the project by run, shared or not."""

    @property
    def shared(self) -> int:
        return len(self.standings[0].documents)

    @cached_property
    def fields(self) -> Counter[str]:
        """How many values of each field are scored, in the schema's order."""
        first = self.standings[0]
        counts = Counter(dict.fromkeys((field.name for field in first.schema.fields), 0))
        counts.update(first.count_by_field(COUNTED))
        return +counts

    @property
    def has_tables(self) -> bool:
        return any(each.tables.documents for each in self.standings)

    @property
    def has_fields(self) -> bool:
        """Whether fields are compared, which they are unless only tables are checked."""
        return bool(self.fields) or not self.has_tables

    @cached_property
    def scopes(self) -> list[TableScope]:
        """Each table's rows and columns, where the truth or a run has any."""
        scopes = []
        for table in self.standings[0].schema.tables:
            scopes += [TableScope("rows", table.name), TableScope("whole rows", table.name)]
            scopes += [TableScope("cells", table.name, column.name) for column in table.columns]
        return [scope for scope in scopes if self._has_any(scope)]

    def _has_any(self, scope: TableScope) -> bool:
        return any(any(standing.tables.count(scope)) for standing in self.standings)

    @property
    def order(self) -> str:
        """What the runs are ranked by."""
        fields = "complete documents and then invented values"
        if not any(each.counts.complete for each in self.standings):
            fields = "values right"
        if not self.has_tables:
            return f"by {fields}"
        return f"by {fields}, and apart from that by cells right" if self.has_fields else "by cells right"

    def standing(self, name: str) -> Standing:
        return next(each for each in self.standings if each.name == name)

    def scores_of(self, name: str) -> Scores:
        """Returns a run's scores on all its documents, shared or not."""
        return Scores(self.standing(name).schema, self.scores[name].values())

    def pair(self, before: str, after: str) -> RunPair:
        if (before, after) not in self._pairs:
            self._pairs[before, after] = RunPair(self.standing(before), self.standing(after))
        return self._pairs[before, after]

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], RunPair]:
        return {}

    @cached_property
    def pairs(self) -> list[RunPair]:
        """Each later run against the first."""
        return [self.pair(self.names[0], name) for name in self.names[1:]]

    @cached_property
    def verdict(self) -> str:
        """Who leads and whether that is sure, in one sentence."""
        return verdict(self.standings, self.pair) if len(self.standings) > 1 and self.shared else ""

    @cached_property
    def margin(self) -> str:
        """By how much, and what the order hides."""
        return margin(self.standings, self.pair) if self.verdict else ""

    @property
    def summary(self) -> str:
        return f"{self.verdict} {self.margin}".strip()

    def to_json(self) -> dict[str, Any]:
        return self.lazy_json() | {"pairs": [pair.to_json() for pair in self.pairs]}

    def lazy_json(self) -> dict[str, Any]:
        """Returns the JSON with an iterator for `pairs`: each lists all its changes, so it is made when reached."""
        figures = ComparisonJson(
            documents=self.shared,
            summary=self.summary,
            runs=[standing.shape() for standing in self.standings],
            fields=[self._field_shape(name) for name in self.fields],
            tables=[self._scope_shape(scope) for scope in self.scopes],
            pairs=[],
            warnings=list(self.warnings),
        )
        return figures.as_json() | {"pairs": map(RunPair.to_json, self.pairs)}

    def _field_shape(self, name: str) -> ComparedFieldJson:
        right = {standing.name: standing.right_by_field[name] for standing in self.standings}
        return ComparedFieldJson(field=name, scored=self.fields[name], right=right)

    def _scope_shape(self, scope: TableScope) -> ComparedTableJson:
        counts = {standing.name: standing.tables.count(scope) for standing in self.standings}
        return ComparedTableJson(
            **scope._asdict(),
            true=self.standings[0].tables.count(scope).true,
            right={run: each.right for run, each in counts.items()},
            extra={run: each.extra for run, each in counts.items()},
        )

    def text(self) -> str:
        paragraphs: list[Iterable[str]] = []
        if self.shared:
            paragraphs.append(filter(None, map(clean, (self.verdict, self.margin))))
            paragraphs += [self._ranking_lines(), [self._fields_text()], *map(_pair_lines, self.pairs)]
            paragraphs.append(clean(review_sentence(each)) for each in self.standings if each.review)
        paragraphs.append(f"Warning: {clean(warning)}" for warning in self.warnings)
        return "\n\n".join(filter(None, map("\n".join, paragraphs)))

    def ranking_rows(self) -> list[list[str]]:
        """Returns the ranking in words, under a row of titles."""
        titles = []
        if self.has_fields:
            titles += ["complete", "invented", "printed values correct"]
        if self.has_tables:
            titles += ["cells match", "rows found", "extra cells"]
        rows = [["", "run", *titles, "errors", "time a page", "cost a page"], *map(self._ranking_row, self.standings)]
        notes = ["", *(standing.trade_off for standing in self.standings)]
        if any(notes):
            return [[*row, note] for row, note in zip(rows, notes, strict=True)]
        return rows

    def _ranking_row(self, standing: Standing) -> list[str]:
        counts = standing.counts
        row = [str(standing.rank), standing.name]
        if self.has_fields:
            row.append(_share_text(counts.complete, counts.judged, standing.complete))
            row.append(_share_text(counts.invented, counts.absent, standing.invented))
            row.append(_share_text(counts.correct, counts.printed, standing.correct))
        if self.has_tables:
            cells, rows = standing.tables.count(CELLS), standing.tables.count(ROWS)
            row.append(_share_text(cells.right, cells.true, standing.cells))
            row.append(_share_text(rows.right, rows.true, standing.rows))
            row.append(f"{cells.extra:,}")
        return [*row, f"{counts.errors:,}", standing.time_text, standing.cost_text]

    @property
    def has_small_share(self) -> bool:
        """Whether a share in the ranking rests on too few documents."""
        shares = []
        for standing in self.standings:
            shares += [standing.cells, standing.rows]
            if self.has_fields:
                shares += [standing.complete, standing.invented, standing.correct]
        return any(share.small and share.value is not None for share in shares)

    def _ranking_lines(self) -> Iterator[str]:
        yield f"On {plural(self.shared, 'document')}, {self.order}:"
        yield _table(self.ranking_rows())
        small = f"; * fewer than {SMALL} documents" if self.has_small_share else ""
        yield f"(95% intervals in brackets{small})"

    def _fields_text(self) -> str:
        rows = [["correct/printed", *(standing.name for standing in self.standings)]]
        for name in self.fields:
            rows += self._field_rows(name)
        for scope in self.scopes:
            rows += self._scope_rows(scope)
        return _table(rows)

    def _field_rows(self, name: str) -> Iterator[list[str]]:
        counts = [standing.by_field[name] for standing in self.standings]
        yield [name, *(_ratio_text(each.correct, each.printed) for each in counts)]
        if any(each.invented for each in counts):
            yield [f"{name}, invented", *(f"{each.invented:,}/{each.absent:,}" for each in counts)]

    def _scope_rows(self, scope: TableScope) -> Iterator[list[str]]:
        counts = [standing.tables.count(scope) for standing in self.standings]
        yield [scope.title, *(_ratio_text(each.right, each.true) for each in counts)]
        if scope.has_extras and any(each.extra for each in counts):
            yield [f"{scope.title}, extra", *(f"{each.extra:,}" for each in counts)]


def review_sentence(standing: Standing) -> str:
    """Returns how many of a run's documents pass without review at its lowest confidence, and how many cleanly."""
    last = standing.review[-1]
    most = f"{standing.name}: at confidence {last.confidence:g}, {percent(last.share)} of documents pass without review"
    most += f", and {plural(last.errors, 'error')} with them."
    safe = last_clean(standing.review)
    if safe is None or safe == last:
        return most
    return f"{most} At {safe.confidence:g}, {percent(safe.share)} pass, with no error on this set."


def _ratio_text(hits: int, total: int) -> str:
    return f"{hits:,}/{total:,}" if total else "-"


def _share_text(hits: int, total: int, share: Share) -> str:
    if not total:
        return "-"
    mark = "*" if share.small else ""
    return f"{hits:,}/{total:,}  {share.text}{mark}"


def _table(rows: list[list[str]]) -> str:
    return text_table([list(map(clean, row)) for row in rows])


def _pair_lines(pair: RunPair) -> Iterator[str]:
    yield clean(f"From {pair.before.name} to {pair.after.name}:")
    yield from (f"  {clean(each)}" for each in pair.sentences)
    yield f"  Fixed: {_changes_text(pair.fixed)}"
    yield f"  Broke: {_changes_text(pair.broke)}"
    values, cells = pair.broke.values, pair.broke.count(CELLS)
    yield from (f"    {_broken_value_text(change)}" for change in values[:_VALUES_SHOWN])
    if len(values) > _VALUES_SHOWN:
        yield f"    and {len(values) - _VALUES_SHOWN:,} more, which --json lists"
    yield from (f"    {text}" for text in islice(_broken_cell_texts(pair.broke), _VALUES_SHOWN))
    if cells > _VALUES_SHOWN:
        yield f"    and {plural(cells - _VALUES_SHOWN, 'more cell')}, which --json lists"
    if counted := pair.what_changes_count:
        yield f"  {counted}"


def _broken_value_text(change: ValueChange) -> str:
    _, document, field = change
    answer, label = read_values(document).fields.get(field), true_values(document).fields.get(field)
    read = "" if answer is None else f', read "{shortened(answer)}"'
    true = "absent" if label is None else f'"{shortened(label)}"'
    return clean(f"{document.subject.name}, {field}: {document.verdicts[field].outcome}{read}, true {true}")


def _broken_cell_texts(broke: Changes) -> Iterator[str]:
    for old, new in broke.both:
        for change in broke.items_in(old, new, CELLS):
            item, cases = change.item, ItemCases(new)
            case = cases.case(item)
            read = f', read "{shortened(case.read)}"' if case.read else ""
            true = f'"{shortened(case.true)}"' if case.true else "empty"
            where = f"{case.document}, {item.scope.title}, {cases.row_title(item)}"
            yield clean(f"{where}: {case.verdict}{read}, true {true}")


def _changes_text(changes: Changes) -> str:
    said = []
    if changes.values:
        fields = some([f"{name} {number:,}" for name, number in changes.by_field.most_common()], 8)
        said.append(f"{plural(len(changes.values), 'value')} ({fields})")
    if changes.by_scope:
        said += [plural(changes.count(CELLS), "cell"), plural(changes.count(ROWS), "row")]
    if changes.values or changes.documents:
        names = f" ({some([each.subject.name for each in changes.documents])})" if changes.documents else ""
        said.append(plural(len(changes.documents), "document") + names)
    return clean(", ".join(said)) or "nothing"
