"""Label Studio's tasks, and what an export of ours adds to them."""

import math
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat

from projects.limits import MAX_PAGES
from schema.fields import Name
from schema.labels import Label, Place
from schema.model import Model
from schema.text import clean

TASKS, CONFIG, SCHEMA = "tasks.json", "config.xml", "schema.toml"
ROW, UNPLACED = "row", "unplaced"
"""Names of tags in our configuration, as are the three reasons for absence."""
Size = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ExportedLabel(Model):
    """A label as it was exported. It counts only while the task's regions still say the same."""

    title: Name
    row: int | None = None
    label: Label

    def regions(self) -> list[tuple[Place, str]]:
        """A wrapped value has its text in its first box."""
        if self.label.state == "absent":
            return []
        firsts = {place.printing: at for at, place in reversed(list(enumerate(self.label.places)))}.values()
        return [
            (place, clean(place.text or self.text) if at in firsts else "")
            for at, place in enumerate(self.label.places)
        ]

    @property
    def text(self) -> str:
        label = self.label
        return clean((label.places and label.printed) or "") or clean(label.value or "")


class Ours(Model):
    """A task's `meta.truthdesk`."""

    name: Name
    hash: str
    file: str
    unlocked: bool = False
    """In older exports: the file is an unlocked copy with no mark, so it doesn't have that hash."""
    """The file was written without its lock, so it has another hash."""
    labels: tuple[ExportedLabel, ...] = ()


class Meta(BaseModel):
    truthdesk: Ours | None = None


class StudioValue(BaseModel, coerce_numbers_to_str=True):
    x: FiniteFloat | None = None
    y: FiniteFloat | None = None
    width: FiniteFloat | None = None
    height: FiniteFloat | None = None
    rotation: FiniteFloat | None = None
    points: list[tuple[FiniteFloat, FiniteFloat]] = []
    labels: list[str] = []
    rectanglelabels: list[str] = []
    polygonlabels: list[str] = []
    choices: list[str] = []
    text: list[str] | str | None = None
    number: FiniteFloat | None = None
    datetime: str | None = None

    @property
    def lines(self) -> list[str]:
        return [line for line in map(clean, [self.text] if isinstance(self.text, str) else self.text or ()) if line]

    def outline(self, width: float, height: float) -> list[tuple[float, float]]:
        """In pixels, since a rectangle turns there, clockwise about its first corner."""
        if self.x is None or self.y is None or self.width is None or self.height is None:
            return [(x * width / 100, y * height / 100) for x, y in self.points]
        x, y, across, down = self.x * width, self.y * height, self.width * width, self.height * height
        cos, sin = math.cos(angle := math.radians(self.rotation or 0)), math.sin(angle)
        corners = ((0.0, 0.0), (across, 0.0), (across, down), (0.0, down))
        return [((x + u * cos - v * sin) / 100, (y + u * sin + v * cos) / 100) for u, v in corners]


class Result(BaseModel, coerce_numbers_to_str=True):
    id: str | None = None
    type: str = ""
    from_name: str = ""
    item_index: int | None = Field(default=None, ge=0, lt=MAX_PAGES)
    original_width: Size | None = None
    original_height: Size | None = None
    value: StudioValue = StudioValue()


class StudioAnnotation(BaseModel):
    result: list[Result] | None = None
    was_cancelled: bool | None = None
    ground_truth: bool | None = None
    completed_by: Any = None
    created_at: str | None = None
    updated_at: str | None = None

    def is_by(self, who: str) -> bool:
        known = self.completed_by
        names = (known.get("id"), known.get("email")) if isinstance(known, dict) else (known,)
        return who.strip().casefold() in (str(name).casefold() for name in names)


class StudioTask(BaseModel):
    data: dict[str, Any]
    annotations: list[StudioAnnotation] | None = None
    completions: list[StudioAnnotation] | None = None
    """What annotations were called before version 1."""
    predictions: list[StudioAnnotation | int] | None = None
    """Some exports list only their ids."""
    drafts: list[Any] | None = None
    meta: Meta | None = None

    @property
    def ours(self) -> Ours | None:
        return self.meta.truthdesk if self.meta else None


def shown(title: str) -> str:
    """A configuration takes a dollar sign for a variable, and has no escape for it."""
    return title.replace("$", "＄")


def unplaced_prefix(title: str, row: int | None) -> str:
    return f"{shown(title)}{'' if row is None else f' #{row}'} ="
