"""Notes and questions follow their pages into the parts, and back. A skip stays, as splitting is often its cure."""

from collections.abc import Sequence

from projects.project import Project
from projects.splitting.dealing import DealtPart
from projects.store.notes.note import Thread
from projects.store.queries import splits
from schema.labels import Slot, TableLabel


def deal_threads(project: Project, original_id: int, parts: Sequence[DealtPart], part_ids: Sequence[int]) -> None:
    """Moves each to the part with its box, or else with its label, or else to the first."""
    by_page = {page: index for index, part in enumerate(parts) for page in part.pages}
    for thread in _movable(project, original_id):
        place = thread.first.place
        if place and place.page in by_page:
            index = by_page[place.page]
            project.notes.move(thread, part_ids[index], place.but(page=parts[index].pages.index(place.page) + 1))
        else:
            index = next((at for at, part in enumerate(parts) if _has(part, thread.slot)), 0)
            project.notes.move(thread, part_ids[index], None)


def gather_threads(project: Project, part_id: int, original_id: int) -> None:
    for thread in _movable(project, part_id):
        place, holder = thread.first.place, part_id
        while place and holder != original_id and (above := splits.original_of(project.database, holder)):
            place, holder = place.but(page=above.pages[place.page - 1]), above.id
        project.notes.move(thread, original_id, place)


def _movable(project: Project, document_id: int) -> list[Thread]:
    return [thread for thread in project.notes.of(document_id) if thread.first.kind != "skip"]


def _has(part: DealtPart, slot: Slot) -> bool:
    entry = part.entries.get(slot.name)
    if isinstance(entry, TableLabel) and slot.row:
        return any(row.id == slot.row for row in entry.rows)
    return entry is not None
