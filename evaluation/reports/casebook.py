"""The cases behind a page's figures. Each is stored once, however many figures count it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple, TypeVar

from evaluation.html.crops import Framer, PageCrop, make_pictures
from evaluation.metrics.causes.difference import DiffStretch, TextDifference, difference
from evaluation.scoring.cases import Case, Pointer
from evaluation.scoring.figures import Figure
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.labels import Label, Place, Slot, Truth
from schema.wording import plural, some

T = TypeVar("T")

MOST_LISTED = 1_000
MOST_CROPPED = 600
MOST_PICTURE_BYTES = 10_000_000
LONGEST_TEXT = 500


class ReportFigure(NamedTuple):
    """A figure, and the number of its list of cases if it has any."""

    figure: Figure
    cases: int | None


class Entry(NamedTuple):
    field: str
    finding: Case
    true_places: tuple[Place, ...] = ()
    cause: str = ""
    marks: TextDifference | None = None


class Illustrated(NamedTuple):
    data: dict[str, Any]
    """For the page's script."""
    pictures: list[tuple[str, tuple[int, int]]]
    left_out: list[str]


class Casebook:
    def __init__(self, project: TruthAndAnswers) -> None:
        self._project = project
        self._truths = dict(project.labels.all_counted())
        self._numbers: dict[Hashable, int] = {}
        self._entries: list[Entry] = []
        self._lists: list[dict[str, Any]] = []
        self._failures: defaultdict[Hashable, list[int]] = defaultdict(list)

    def show(
        self, figure: Figure, run: str, topic: str, keys: Sequence[T], entry: Callable[[T], Entry]
    ) -> ReportFigure:
        """`entry` is called once for each key of a run's topic."""
        if not keys:
            return ReportFigure(figure, None)
        numbers = []
        for key in keys[:MOST_LISTED]:
            if (run, topic, key) not in self._numbers:
                self._numbers[run, topic, key] = len(self._entries)
                new = entry(key)
                if new.finding.failed and new.field and new.finding.verdict not in ("error", "ungraded"):
                    self._failures[run, topic, new.field, new.finding.verdict].append(len(self._entries))
                self._entries.append(new)
            numbers.append(self._numbers[run, topic, key])
        self._lists.append({"run": run, "title": figure.title, "total": len(keys), "cases": numbers})
        return ReportFigure(figure, len(self._lists) - 1)

    def show_findings(self, figure: Figure, run: str, topic: str, findings: Sequence[Case]) -> ReportFigure:
        return self.show(figure, run, topic, findings, self._entry)

    def _entry(self, finding: Case) -> Entry:
        slot, label = finding.slot, self._label(finding.document_id, finding.slot)
        field = ".".join(filter(None, (slot.name, slot.column))) if slot else ""
        differs = finding.verdict == "wrong" and finding.true and finding.read
        places = label.places if label else ()
        marks = difference(finding.true, finding.read) if differs else None
        return Entry(field, finding, places, marks=marks)

    def _label(self, document_id: int, slot: Slot | None) -> Label | None:
        truth = self._truths.get(document_id) or Truth()
        if slot and (table := truth.tables.get(slot.name)):
            return next((row.cells.get(slot.column) for row in table.rows if row.id == slot.row), None)
        return truth.fields.get(slot.name) if slot else None

    def illustrate(self, monitor: Monitor) -> Illustrated:
        wanted, failures = self._choose_crops(monitor), {each for group in self._failures.values() for each in group}
        made, failed = make_pictures(self._project, chain.from_iterable(wanted.values()), monitor)
        cases, used = [_case_json(each) for each in self._entries], dict[PageCrop, int]()
        size = cropped = 0
        for number, crops in wanted.items():
            more = sum(len(made.get(each, "")) for each in crops if each not in used)
            if all(each in made for each in crops) and size + more <= MOST_PICTURE_BYTES:
                size, cropped = size + more, cropped + 1
                entry = self._entries[number]
                cases[number]["crops"] = [_crop_json(entry, each, used.setdefault(each, len(used))) for each in crops]
        for number in failures:
            cases[number].setdefault("crops", [])
        pictures = [(made[crop], crop.size) for crop in used]
        left_out = list(self._left_out(len(failures), cropped, failed))
        return Illustrated({"lists": self._lists, "cases": cases}, pictures, left_out)

    def _choose_crops(self, monitor: Monitor) -> dict[int, list[PageCrop]]:
        """One failure of each kind in turn, so that a rare kind has its crops. Whole pages come last."""
        in_turn = [each for each in chain.from_iterable(zip_longest(*self._failures.values())) if each is not None]
        in_turn.sort(key=lambda number: not _groups(self._entries[number]))
        documents, framers = {each.id: each for each in self._project.documents}, dict[int, Framer]()
        wanted: dict[int, list[PageCrop]] = {}
        distinct: set[PageCrop] = set()
        for number in in_turn:
            monitor.stop_if_cancelled()
            entry = self._entries[number]
            if (document := documents.get(entry.finding.document_id)) is None:
                continue
            if len(distinct) >= MOST_CROPPED and document.id not in framers:
                continue
            framer = framers.setdefault(document.id, Framer(self._project, document))
            crops = framer.around(_groups(entry)) or [framer.whole_page()]
            if len(distinct) + len(set(crops) - distinct) <= MOST_CROPPED:
                wanted[number] = crops
                distinct.update(crops)
        return wanted

    def _left_out(self, failures: int, cropped: int, failed: dict[str, str]) -> Iterator[str]:
        if cropped < failures:
            yield (
                f"{failures - cropped:,} of {plural(failures, 'listed failure')} have no crop. A report holds at most "
                f"{MOST_CROPPED:,} crops or {MOST_PICTURE_BYTES // 1_000_000} MB of them, shared out among runs, "
                "fields and verdicts."
            )
        if failed:
            yield f"The pages of {some(list(failed))} could not be drawn. {next(iter(failed.values()))}"
        if cut := sum(each["total"] > MOST_LISTED for each in self._lists):
            yield f"Only the first {MOST_LISTED:,} cases, failures first, are listed for {plural(cut, 'figure')}."


def _groups(entry: Entry) -> list[Sequence[Place]]:
    """The reader's boxes, and the printing of the true value that is nearest to them."""
    given = [each.places for each in entry.finding.pointers if each.places]
    if not entry.true_places:
        return list(given)
    start = given[0][0] if given else entry.true_places[0]
    nearest = min(entry.true_places, key=lambda each: (each.page != start.page, abs(each.box.top - start.box.top)))
    return [[each for each in entry.true_places if each.printing == nearest.printing], *given]


def _crop_json(entry: Entry, crop: PageCrop, picture: int) -> dict[str, Any]:
    places = [("true", each) for each in entry.true_places]
    places += [(_kind(pointer), each) for pointer in entry.finding.pointers for each in pointer.places]
    boxes = [[kind, *crop.pixels(place)] for kind, place in places if crop.shows(place)]
    return {"picture": picture, "page": crop.page, "boxes": boxes}


def _kind(pointer: Pointer) -> str:
    return "read" if not pointer.ours else "ours" if pointer.bad else "found"


def _case_json(entry: Entry) -> dict[str, Any]:
    finding, marks = entry.finding, entry.marks
    sides: dict[str, Any] = {"true": _cut(finding.true), "read": _cut(finding.read)}
    if marks and max(len(finding.true), len(finding.read)) <= LONGEST_TEXT:
        marked = {"true": _alternating(marks.true), "read": _alternating(marks.read)}
        as_written = all("".join(marked[side]).split() == sides[side].split() for side in sides)
        sides |= marked if as_written else {"taken": marked}
    told = {"field": entry.field, "verdict": finding.verdict, "failed": finding.failed, "cause": entry.cause}
    whole = {"document": finding.document, **told, "why": _cut(finding.why), **sides}
    return {key: value for key, value in whole.items() if value}


def _alternating(stretches: Sequence[DiffStretch]) -> list[str]:
    """Unchanged text at even positions, and changed text at odd ones."""
    return [""] * bool(stretches and stretches[0].changed) + [each.text for each in stretches]


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"
