"""The cases behind a page's figures. Each is stored once, however many figures count it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby
from typing import Any, NamedTuple, TypeVar

from evaluation.comparing import Standing
from evaluation.metrics.causes.difference import DiffStretch, TextDifference, difference
from evaluation.metrics.titles import list_title, verdict_words
from evaluation.reports.failure_crops import Boxed, crop_failures
from evaluation.scoring.cases import Case, CaseKey, CasesOnDemand
from evaluation.scoring.figures import Figure
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.labels import Label, Place, Slot
from schema.nesting.titles import title_of
from schema.wording import plural

T = TypeVar("T")

MOST_LISTED = 1_000
MOST_VALUES_IN_FULL = 25_000
"""With more scored values and cells than this in all its runs, a report's lists are shorter."""
LONGEST_TEXT = 500
_SHORTER = (500, 200, 100, 50, 20)
_MOST_ON_ALL_LINES = 2_500
"""A line of a matrix has about 20 figures, so this keeps a page under 50,000 cases, or 10 MB of them."""


class Entry(NamedTuple):
    """A case, with what a report shows of it besides."""

    case: Case
    true_places: tuple[Place, ...] = ()
    cause: str = ""
    marks: TextDifference | None = None

    @property
    def deserves_crop(self) -> bool:
        return self.case.failed and bool(self.case.field) and self.case.verdict not in ("error", "ungraded")


class Illustrated(NamedTuple):
    data: dict[str, Any]
    """For the page's script."""
    pictures: list[tuple[str, tuple[int, int]]]
    left_out: list[str]


def most_listed(standings: Sequence[Standing]) -> int:
    """Returns how many cases a figure lists, so that the page stays quick to write and to open."""
    documents = [document for each in standings for document in each.documents]
    values = sum(len(each.verdicts) + sum(len(table.cells) for table in each.tables) for each in documents)
    if values <= MOST_VALUES_IN_FULL:
        return MOST_LISTED
    schema = standings[0].schema
    lines = len(standings) * (len(schema.fields) + sum(len(table.columns) for table in schema.tables))
    return next((most for most in _SHORTER if most * lines <= _MOST_ON_ALL_LINES), _SHORTER[-1])


@dataclass(eq=False, slots=True)
class _Stored:
    json: dict[str, Any]
    boxed: Boxed | None
    """Set if it deserves a crop."""


class _List(NamedTuple):
    run: str
    topic: str
    title: str
    total: int
    parts: list[list[_Stored]]
    """Each is of one document, and stays empty until that document's turn."""


class _Wanted(NamedTuple):
    listed: _List
    part: list[_Stored]
    keys: Callable[[], Iterable[Any]]
    entry: Callable[[Any], Entry]
    """Makes the entry of one of the keys."""


class Casebook:
    """Notes which cases each figure lists, and makes them at the end, so that each document is fetched once."""

    def __init__(self, project: TruthAndAnswers, most: int, monitor: Monitor) -> None:
        self._project = project
        self._most = most
        self._monitor = monitor
        self._truth_of = lru_cache(1)(project.labels.counted)
        self._lists: list[_List] = []
        self._wanted: defaultdict[int, list[_Wanted]] = defaultdict(list)

    def link_keys(
        self, figure: Figure, run: str, keys: Sequence[CaseKey], entry: Callable[[CaseKey], Entry], *, in_full: bool
    ) -> Figure:
        """Returns the figure with a link to cases of the fields. `in_full`, a large report lists as many as any."""
        if not keys:
            return figure
        listed = self._add_list(figure, run, "fields", len(keys))
        for document, own in groupby(keys[: MOST_LISTED if in_full else self._most], lambda key: key.document):
            self._want(listed, document, list(own).copy, entry)
        return figure._replace(link=len(self._lists) - 1)

    def link(self, figure: Figure, run: str, topic: str, cases: Sequence[Case]) -> Figure:
        """Returns the figure with a link to these cases."""
        if not cases:
            return figure
        listed = self._add_list(figure, run, topic, len(cases))
        if isinstance(cases, CasesOnDemand):
            for document, make in cases.first(self._most):
                self._want(listed, document, make, self._entry)
        else:
            for document, own in groupby(cases[: self._most], lambda case: case.document_id):
                self._want(listed, document, list(own).copy, self._entry)
        return figure._replace(link=len(self._lists) - 1)

    def _add_list(self, figure: Figure, run: str, topic: str, total: int) -> _List:
        self._monitor.stop_if_cancelled()
        self._lists.append(_List(run, topic, list_title(figure.title), total, []))
        return self._lists[-1]

    def _want(self, listed: _List, document: int, keys: Callable[[], Iterable[T]], entry: Callable[[T], Entry]) -> None:
        listed.parts.append([])
        self._wanted[document].append(_Wanted(listed, listed.parts[-1], keys, entry))

    def _entry(self, case: Case) -> Entry:
        differs = case.verdict == "wrong" and case.true and case.read
        entry = Entry(case, marks=difference(case.true, case.read) if differs else None)
        label = self._label(case.document_id, case.slot) if case.slot and entry.deserves_crop else None
        return entry._replace(true_places=label.places) if label else entry

    def _label(self, document_id: int, slot: Slot) -> Label | None:
        truth = self._truth_of(document_id)
        if table := truth.tables.get(slot.name):
            return next((row.cells.get(slot.column) for row in table.rows if row.id == slot.row), None)
        return truth.fields.get(slot.name)

    def illustrate(self) -> Illustrated:
        """Returns all the lists and cases, with crops of as many failures as a report can hold."""
        documents = list(self._wanted)
        for done, document in enumerate(documents):
            self._monitor.report(done, len(documents), "Listing cases")
            _make_cases(self._wanted.pop(document))
        numbers: dict[_Stored, int] = {}
        failures: defaultdict[Hashable, dict[int, Boxed]] = defaultdict(dict)
        lists = []
        for listed in self._lists:
            own = []
            for stored in chain.from_iterable(listed.parts):
                own.append(numbers.setdefault(stored, len(numbers)))
                if stored.boxed:
                    kind = listed.run, listed.topic, stored.json["field"], stored.json["verdict"]
                    failures[kind][own[-1]] = stored.boxed
            lists.append({"run": listed.run, "title": listed.title, "total": listed.total, "cases": own})
        cases = [each.json for each in numbers]
        cropped = crop_failures(self._project, list(failures.values()), self._monitor)
        for number, crops in cropped.crops.items():
            cases[number]["crops"] = crops
        return Illustrated({"lists": lists, "cases": cases}, cropped.pictures, [*cropped.notes, *self._cut(lists)])

    def _cut(self, lists: Sequence[dict[str, Any]]) -> Iterator[str]:
        """Yields what the lists leave out."""
        cut = sum(each["total"] > len(each["cases"]) for each in lists)
        if cut:
            yield f"Only the first {self._most:,} cases, failures first, are listed for {plural(cut, 'figure')}."
        if cut and self._most < MOST_LISTED:
            yield (
                f"The lists of all failures and of each cause go on to {MOST_LISTED:,}. Every figure counts all its "
                "cases, and the Evaluate tab lists them all."
            )


def _make_cases(wanted: Iterable[_Wanted]) -> None:
    """Fills one document's parts of the lists."""
    known: dict[Hashable, _Stored] = {}
    for listed, part, keys, entry_of in wanted:
        for key in keys():
            identity = listed.run, listed.topic, _identity(key)
            if identity not in known:
                known[identity] = _stored(entry_of(key))
            part.append(known[identity])


def _stored(entry: Entry) -> _Stored:
    boxed = Boxed(entry.case.document_id, entry.true_places, entry.case.pointers) if entry.deserves_crop else None
    return _Stored(_case_json(entry), boxed)


def _identity(key: Hashable) -> Hashable:
    """Returns what tells the key from others. A case's label can't be hashed, and adds nothing to its words."""
    return key._replace(label=None) if isinstance(key, Case) else key


def _case_json(entry: Entry) -> dict[str, Any]:
    case = entry.case
    marks = entry.marks
    sides: dict[str, Any] = {"true": _cut(case.true), "read": _cut(case.read)}
    if marks and max(len(case.true), len(case.read)) <= LONGEST_TEXT:
        marked = {"true": _alternating(marks.true), "read": _alternating(marks.read)}
        as_written = all("".join(marked[side]).split() == sides[side].split() for side in sides)
        sides |= marked if as_written else {"taken": marked}
    told = {"field": title_of(case.field), "verdict": verdict_words(case.verdict), "failed": case.failed}
    whole = {"document": case.document, **told, "cause": entry.cause, "why": _cut(case.why), **sides}
    return {key: value for key, value in whole.items() if value}


def _alternating(stretches: Sequence[DiffStretch]) -> list[str]:
    """Returns the unchanged text at even positions, and the changed text at odd ones."""
    texts = [each.text for each in stretches]
    return ["", *texts] if stretches and stretches[0].changed else texts


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"
