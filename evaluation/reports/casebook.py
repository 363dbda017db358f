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


class Casebook:
    def __init__(self, project: TruthAndAnswers) -> None:
        self._project = project
        self._truths = dict(project.labels.all_counted())
        self._numbers: dict[Hashable, int] = {}
        self._entries: list[Entry] = []
        self._lists: list[dict[str, Any]] = []
        self._failures: defaultdict[Hashable, list[int]] = defaultdict(list)

    def link_keys(self, figure: Figure, run: str, topic: str, keys: Sequence[T], entry: Callable[[T], Entry]) -> Figure:
        """Stores the list of a figure's cases, and returns the figure with its link to that list.

        `entry` is called once for each key of a run's topic.
        """
        if not keys:
            return figure
        numbers = []
        for key in keys[:MOST_LISTED]:
            identity = run, topic, _identity(key)
            if identity not in self._numbers:
                self._numbers[identity] = self._add(run, topic, entry(key))
            numbers.append(self._numbers[identity])
        self._lists.append({"run": run, "title": figure.title, "total": len(keys), "cases": numbers})
        return figure._replace(link=len(self._lists) - 1)

    def link(self, figure: Figure, run: str, topic: str, cases: Sequence[Case]) -> Figure:
        """Stores the list of a figure's cases, and returns the figure with its link to that list."""
        return self.link_keys(figure, run, topic, cases, self._entry)

    def _add(self, run: str, topic: str, entry: Entry) -> int:
        """Stores an entry, and returns its number."""
        number = len(self._entries)
        self._entries.append(entry)
        if entry.deserves_crop:
            self._failures[run, topic, entry.case.field, entry.case.verdict].append(number)
        return number

    def _entry(self, case: Case) -> Entry:
        label = self._label(case.document_id, case.slot) if case.slot else None
        differs = case.verdict == "wrong" and case.true and case.read
        return Entry(case, label.places if label else (), marks=difference(case.true, case.read) if differs else None)

    def _label(self, document_id: int, slot: Slot) -> Label | None:
        truth = self._truths.get(document_id) or Truth()
        if table := truth.tables.get(slot.name):
            return next((row.cells.get(slot.column) for row in table.rows if row.id == slot.row), None)
        return truth.fields.get(slot.name)

    def illustrate(self, monitor: Monitor) -> Illustrated:
        """Returns all the lists and cases, with crops of as many failures as a report can hold."""
        wanted = self._choose_crops(monitor)
        made, failed = make_pictures(self._project, chain.from_iterable(wanted.values()), monitor)
        kept = _within_size(wanted, made)
        cases = [_case_json(entry) for entry in self._entries]
        failures = list(chain.from_iterable(self._failures.values()))
        used: dict[PageCrop, int] = {}
        for number in failures:
            cases[number]["crops"] = []
        for number, crops in kept.items():
            for crop in crops:
                picture = used.setdefault(crop, len(used))
                cases[number]["crops"].append(_crop_json(self._entries[number], crop, picture))
        pictures = [(made[crop], crop.size) for crop in used]
        left_out = list(self._left_out(len(failures), len(kept), failed))
        return Illustrated({"lists": self._lists, "cases": cases}, pictures, left_out)

    def _choose_crops(self, monitor: Monitor) -> dict[int, list[PageCrop]]:
        """Returns the crops by entry: of one failure of each kind in turn, so that a rare kind has its crops."""
        in_turn = [each for each in chain.from_iterable(zip_longest(*self._failures.values())) if each is not None]
        in_turn.sort(key=lambda number: not _groups(self._entries[number]))  # whole pages come last
        documents = {each.id: each for each in self._project.documents}
        framers: dict[int, Framer] = {}
        wanted: dict[int, list[PageCrop]] = {}
        distinct: set[PageCrop] = set()
        for number in in_turn:
            monitor.stop_if_cancelled()
            entry = self._entries[number]
            document = documents.get(entry.case.document_id)
            if document is None or (len(distinct) >= MOST_CROPPED and document.id not in framers):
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


def _identity(key: Hashable) -> Hashable:
    """Returns what tells the key from others. A case's label can't be hashed, and adds nothing to its words."""
    return key._replace(label=None) if isinstance(key, Case) else key


def _within_size(wanted: dict[int, list[PageCrop]], made: dict[PageCrop, str]) -> dict[int, list[PageCrop]]:
    """Returns the entries whose crops were all made, as far as their bytes fit into a report."""
    kept = {}
    counted: set[PageCrop] = set()
    size = 0
    for number, crops in wanted.items():
        more = sum(len(made.get(crop, "")) for crop in crops if crop not in counted)
        if all(crop in made for crop in crops) and size + more <= MOST_PICTURE_BYTES:
            kept[number] = crops
            counted.update(crops)
            size += more
    return kept


def _groups(entry: Entry) -> list[Sequence[Place]]:
    """Returns the reader's boxes, and the printing of the true value that is nearest to them."""
    given = [each.places for each in entry.case.pointers if each.places]
    if not entry.true_places:
        return list(given)
    start = given[0][0] if given else entry.true_places[0]
    nearest = min(entry.true_places, key=lambda each: (each.page != start.page, abs(each.box.top - start.box.top)))
    return [[each for each in entry.true_places if each.printing == nearest.printing], *given]


def _crop_json(entry: Entry, crop: PageCrop, picture: int) -> dict[str, Any]:
    places = [("true", each) for each in entry.true_places]
    for pointer in entry.case.pointers:
        places += [(_kind(pointer), each) for each in pointer.places]
    boxes = [[kind, *crop.pixels(place)] for kind, place in places if crop.shows(place)]
    return {"picture": picture, "page": crop.page, "boxes": boxes}


def _kind(pointer: Pointer) -> str:
    if not pointer.ours:
        return "read"
    return "ours" if pointer.bad else "found"


def _case_json(entry: Entry) -> dict[str, Any]:
    case = entry.case
    marks = entry.marks
    sides: dict[str, Any] = {"true": _cut(case.true), "read": _cut(case.read)}
    if marks and max(len(case.true), len(case.read)) <= LONGEST_TEXT:
        marked = {"true": _alternating(marks.true), "read": _alternating(marks.read)}
        as_written = all("".join(marked[side]).split() == sides[side].split() for side in sides)
        sides |= marked if as_written else {"taken": marked}
    told = {"field": case.field, "verdict": case.verdict, "failed": case.failed, "cause": entry.cause}
    whole = {"document": case.document, **told, "why": _cut(case.why), **sides}
    return {key: value for key, value in whole.items() if value}


def _alternating(stretches: Sequence[DiffStretch]) -> list[str]:
    """Returns the unchanged text at even positions, and the changed text at odd ones."""
    texts = [each.text for each in stretches]
    return ["", *texts] if stretches and stretches[0].changed else texts


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"
