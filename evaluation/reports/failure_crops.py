"""The crops beside a report's failures, as many as it can hold."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from evaluation.html.crops import Framer, PageCrop, make_pictures
from evaluation.scoring.cases import Pointer
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.labels import Place
from schema.wording import plural, some

MOST_CROPPED = 600
MOST_PICTURE_BYTES = 10_000_000


class Boxed(NamedTuple):
    """What a failure's crop shows."""

    document_id: int
    true_places: tuple[Place, ...]
    pointers: tuple[Pointer, ...]


class Cropped(NamedTuple):
    crops: dict[int, list[dict[str, Any]]]
    """For the page's script, by the failure's number. One whose crop is left out has none."""
    pictures: list[tuple[str, tuple[int, int]]]
    notes: list[str]


def crop_failures(project: TruthAndAnswers, kinds: Sequence[Mapping[int, Boxed]], monitor: Monitor) -> Cropped:
    """Crops one failure of each kind in turn, so that a rare kind has its crops. Each kind has them by number."""
    in_turn = dict(filter(None, chain.from_iterable(zip_longest(*(each.items() for each in kinds)))))
    wanted = _choose_crops(project, in_turn, monitor)
    made, failed = make_pictures(project, chain.from_iterable(wanted.values()), monitor)
    kept = _within_size(wanted, made)
    used: dict[PageCrop, int] = {}
    crops: dict[int, list[dict[str, Any]]] = {number: [] for number in in_turn}
    for number, own in kept.items():
        crops[number] = [_crop_json(in_turn[number], crop, used.setdefault(crop, len(used))) for crop in own]
    pictures = [(made[crop], crop.size) for crop in used]
    return Cropped(crops, pictures, list(_left_out(len(in_turn), len(kept), failed)))


def _choose_crops(
    project: TruthAndAnswers, failures: Mapping[int, Boxed], monitor: Monitor
) -> dict[int, list[PageCrop]]:
    documents = {each.id: each for each in project.documents}
    framers: dict[int, Framer] = {}
    wanted: dict[int, list[PageCrop]] = {}
    distinct: set[PageCrop] = set()
    for number in sorted(failures, key=lambda number: not _groups(failures[number])):  # whole pages come last
        monitor.stop_if_cancelled()
        document = documents.get(failures[number].document_id)
        if document is None or (len(distinct) >= MOST_CROPPED and document.id not in framers):
            continue
        if document.id not in framers:
            framers[document.id] = Framer(project, document)
        framer = framers[document.id]
        crops = framer.around(_groups(failures[number])) or [framer.whole_page()]
        if len(distinct) + len(set(crops) - distinct) <= MOST_CROPPED:
            wanted[number] = crops
            distinct.update(crops)
    return wanted


def _left_out(failures: int, cropped: int, failed: dict[str, str]) -> Iterator[str]:
    if cropped < failures:
        yield (
            f"{failures - cropped:,} of {plural(failures, 'listed failure')} have no crop. A report holds at most "
            f"{MOST_CROPPED:,} crops or {MOST_PICTURE_BYTES // 1_000_000} MB of them, shared out among runs, "
            "fields and verdicts."
        )
    if failed:
        yield f"The pages of {some(list(failed))} could not be drawn. {next(iter(failed.values()))}"


def _within_size(wanted: dict[int, list[PageCrop]], made: dict[PageCrop, str]) -> dict[int, list[PageCrop]]:
    """Returns the failures whose crops were all made, as far as their bytes fit into a report."""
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


def _groups(failure: Boxed) -> list[Sequence[Place]]:
    """Returns the reader's boxes, and the printing of the true value that is nearest to them."""
    given = [each.places for each in failure.pointers if each.places]
    if not failure.true_places:
        return list(given)
    start = given[0][0] if given else failure.true_places[0]
    nearest = min(failure.true_places, key=lambda each: (each.page != start.page, abs(each.box.top - start.box.top)))
    return [[each for each in failure.true_places if each.printing == nearest.printing], *given]


def _crop_json(failure: Boxed, crop: PageCrop, picture: int) -> dict[str, Any]:
    places = [("true", each) for each in failure.true_places]
    for pointer in failure.pointers:
        places += [(_kind(pointer), each) for each in pointer.places]
    boxes = [[kind, *crop.pixels(place)] for kind, place in places if crop.shows(place)]
    return {"picture": picture, "page": crop.page, "boxes": boxes}


def _kind(pointer: Pointer) -> str:
    if not pointer.ours:
        return "read"
    return "ours" if pointer.bad else "found"
