"""What other labelling tools hold, in one shape: named boxes with a text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from projects.adding import NewFile
from schema.fields import Reason
from schema.geometry import Box
from schema.labels import ExtraField, Label, Place, Row, Truth
from schema.wording import plural, some

LINE_GAP = 1.5
WORD_GAP = 3.0
"""In text heights: how far apart the lines and the words of one value may lie."""


@dataclass
class ToolShape:
    title: str
    """A field's name, or `table.column`."""
    text: str | None = None
    """None if nobody typed one, so it is read from the page. Empty in the further boxes of a wrapped value."""
    places: tuple[Place, ...] = ()
    row: int | None = None
    table: str = ""
    """Set where the format tells a column from its table. Then `title` is the column alone."""
    absent: Reason | None = None
    guess: bool = False
    """No person stands behind it."""
    label: Label | None = None
    """The whole label, where an export of ours came back with it unchanged."""
    test: ExtraField | None = None
    meant: Label | None = None
    """What the text stood for in an export of ours, where only the boxes have changed since."""
    number: bool = False
    """The tool holds it as a number, whose point is a decimal mark whatever the locale."""


@dataclass
class ToolDocument:
    """One document's marks."""

    origin: Path
    """The file that they stand in."""
    file: NewFile
    marks: list[ToolShape] = field(default_factory=list)
    guess: bool = False
    rivals: list[list[ToolShape]] = field(default_factory=list)
    """What other people made of the same document."""
    lines: list[str] = field(default_factory=list)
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


def with_labels_changed(truth: Truth, change: Callable[[str, str, Label], Label]) -> Truth:
    """With every field and cell changed by a function of its table, its name and its label."""

    def changed(table: str, row: Row) -> Row:
        return row.but(cells={name: change(table, name, cell) for name, cell in row.cells.items()})

    return Truth(
        fields={name: change("", name, label) for name, label in truth.fields.items()},
        tables={
            name: table.but(rows=tuple(changed(name, row) for row in table.rows))
            for name, table in truth.tables.items()
        },
    )


def on_one_line(a: Place, b: Place) -> bool:
    shared = min(a.box.bottom, b.box.bottom) - max(a.box.top, b.box.top)
    return a.page == b.page and shared > 0.5 * min(a.box.height, b.box.height)


def are_near(a: Place, b: Place) -> bool:
    height = min(a.box.height, b.box.height)
    across = max(a.box.left - b.box.right, b.box.left - a.box.right)
    down = max(a.box.top - b.box.bottom, b.box.top - a.box.bottom)
    return a.page == b.page and across <= WORD_GAP * height and down <= LINE_GAP * height


def in_lines(marks: Iterable[ToolShape]) -> list[list[ToolShape]]:
    """Marks that have a place, top down and left to right."""
    lines: list[list[ToolShape]] = []
    for mark in sorted(marks, key=lambda mark: (mark.places[0].page, mark.places[0].box.top)):
        if lines and on_one_line(lines[-1][0].places[0], mark.places[0]):
            lines[-1].append(mark)
        else:
            lines.append([mark])
    return [sorted(line, key=lambda mark: mark.places[0].box.left) for line in lines]


def one_a_line(places: Sequence[Place]) -> tuple[Place, ...]:
    """The boxes of neighbouring words, united."""
    lines: list[Place] = []
    for place in places:
        if lines and on_one_line(lines[-1], place) and are_near(lines[-1], place):
            lines[-1] = place.but(box=Box.union((lines[-1].box, place.box)))
        else:
            lines.append(place)
    return tuple(lines)
