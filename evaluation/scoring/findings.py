"""One thing behind a figure that is not the matrix's, with all that is needed to list it and show its page."""

from typing import NamedTuple

from schema.labels import Place, Slot


class Pointer(NamedTuple):
    """Boxes to draw on the page, with a few words on whose they are."""

    text: str
    places: tuple[Place, ...]
    bad: bool = True
    ours: bool = False
    """We found the place among the page's words, as the reader gave none."""


class Finding(NamedTuple):
    document_id: int
    document: str
    slot: Slot | None
    """The label to look at, if there is one."""
    verdict: str
    failed: bool
    true: str = ""
    read: str = ""
    why: str = ""
    pointers: tuple[Pointer, ...] = ()
    run: str = ""
    """Whose answer it is, where that isn't the chosen run's."""
