"""What other labelling tools hold, in one form: shapes drawn on a document, each with a name and a text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from projects.adding import NewFile
from projects.system.parking import ParkedMember
from schema.fields import Reason
from schema.geometry import Box
from schema.labels import ExtraField, Label, Place
from schema.wording import plural, some

LINE_GAP = 1.5
WORD_GAP = 3.0
"""In text heights: how far apart the lines and the words of one value may lie."""


@dataclass
class ToolShape:
    """What a tool says of one value or one part of it, usually with a box."""

    title: str
    """A field's name, or `table.column`."""
    text: str | None = None
    """None if nobody typed one, so it is read from the page. Empty in the further boxes of a wrapped value."""
    places: tuple[Place, ...] = ()
    row: int | None = None
    starts: tuple[str, ...] = ()
    """Its row's, where an export of ours came back."""
    table: str = ""
    """Set where the format tells a column from its table. Then `title` is the column alone."""
    absent: Reason | None = None
    guess: bool = False
    """No person stands behind it."""
    label: Label | None = None
    """The whole label, where an export of ours came back with it unchanged."""
    extra_field: ExtraField | None = None
    meant: Label | None = None
    """What the text stood for in an export of ours, where only the boxes have changed since."""
    number: bool = False
    """The tool holds it as a number, whose point is a decimal mark whatever the locale."""

    @property
    def is_blank(self) -> bool:
        """Whether it says nothing of the value, not even that it is absent."""
        return self.text is None and not self.absent and not self.label


@dataclass
class ToolDocument:
    """One document's shapes. They are parked, so after changing one, set them again."""

    origin: Path
    """The file that they stand in."""
    file: NewFile
    shapes: ParkedMember[Sequence[ToolShape]] = ParkedMember(())
    guess: bool = False
    rivals: ParkedMember[Sequence[Sequence[ToolShape]]] = ParkedMember(())
    """What other people made of the same document."""
    lines: ParkedMember[Sequence[str]] = ParkedMember(())
    """The document's whole text, where the set has it."""

    @property
    def name(self) -> str:
        return self.file.name or self.file.path.stem


class Omissions:
    """What was left out or left unchecked, by cause, with examples."""

    def __init__(self) -> None:
        self._cases: dict[tuple[str, str], list[str]] = defaultdict(list)

    def add(self, noun: str, cause: str, where: str) -> None:
        self._cases[noun, cause].append(where)

    def notes(self) -> list[str]:
        return [
            f"{plural(len(cases), noun)} {cause}: {some(list(dict.fromkeys(cases)))}."
            for (noun, cause), cases in self._cases.items()
        ]


def on_one_line(a: Place, b: Place) -> bool:
    return a.page == b.page and a.box.shared_height(b.box) > 0.5 * min(a.box.height, b.box.height)


def are_near(a: Place, b: Place) -> bool:
    """Whether two boxes may be words or lines of one value."""
    height = min(a.box.height, b.box.height)
    across, down = -a.box.shared_width(b.box), -a.box.shared_height(b.box)
    return a.page == b.page and across <= WORD_GAP * height and down <= LINE_GAP * height


def in_lines(shapes: Iterable[ToolShape]) -> list[list[ToolShape]]:
    """Groups shapes that have a place into lines, top down and left to right."""
    lines: list[list[ToolShape]] = []
    for shape in sorted(shapes, key=lambda shape: (shape.places[0].page, shape.places[0].box.top)):
        if lines and on_one_line(lines[-1][0].places[0], shape.places[0]):
            lines[-1].append(shape)
        else:
            lines.append([shape])
    return [sorted(line, key=lambda shape: shape.places[0].box.left) for line in lines]


def one_a_line(places: Sequence[Place]) -> tuple[Place, ...]:
    """Returns the places with the boxes of neighbouring words united."""
    lines: list[Place] = []
    for place in places:
        if lines and on_one_line(lines[-1], place) and are_near(lines[-1], place):
            lines[-1] = place.but(box=Box.union((lines[-1].box, place.box)))
        else:
            lines.append(place)
    return tuple(lines)
