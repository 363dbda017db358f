"""Label Studio's tasks, and what an export of ours adds to them."""

import math
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat

from projects.limits import MAX_PAGES
from schema.fields import Name
from schema.labels import Label, Place
from schema.model import Model
from schema.text import clean

TASKS = "tasks.json"
CONFIG = "config.xml"
SCHEMA = "schema.toml"
ROW = "row"
UNPLACED = "unplaced"
"""This and `ROW` name tags in our configuration, as the three reasons for absence do."""
Size = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ExportedLabel(Model):
    """A label as it was exported. It counts only while the task's regions still say the same."""

    title: Name
    row: int | None = None
    starts: tuple[str, ...] = ()
    """Its row's, which no region shows."""
    label: Label

    def regions(self) -> list[tuple[Place, str]]:
        """Returns each box with its text. A wrapped value has its text in its first box."""
        if self.label.state == "absent":
            return []
        regions = []
        begun = set()
        for place in self.label.places:
            regions.append((place, "" if place.printing in begun else clean(place.text or self.text)))
            begun.add(place.printing)
        return regions

    @property
    def text(self) -> str:
        printed = self.label.printed if self.label.places else None
        return clean(printed or "") or clean(self.label.value or "")


class ExportedDocument(Model):
    """A task's `meta.truthdesk`."""

    name: Name
    hash: str
    file: str
    unlocked: bool = False
    """In older exports: the file is an unlocked copy with no mark, so it doesn't have that hash."""
    labels: tuple[ExportedLabel, ...] = ()


class _Meta(BaseModel):
    truthdesk: ExportedDocument | None = None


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
        given = [self.text] if isinstance(self.text, str) else self.text
        return [line for line in map(clean, given or ()) if line]

    @property
    def titles(self) -> list[str]:
        names = (*self.labels, *self.rectanglelabels, *self.polygonlabels)
        return [title for title in map(clean, names) if title]

    def outline(self, width: float, height: float) -> list[tuple[float, float]]:
        """Returns the corners in pixels, since a rectangle turns there, clockwise about its first corner."""
        if self.x is None or self.y is None or self.width is None or self.height is None:
            return [(x * width / 100, y * height / 100) for x, y in self.points]
        x, y, across, down = self.x * width, self.y * height, self.width * width, self.height * height
        angle = math.radians(self.rotation or 0)
        cos, sin = math.cos(angle), math.sin(angle)
        corners = ((0.0, 0.0), (across, 0.0), (across, down), (0.0, down))
        return [((x + u * cos - v * sin) / 100, (y + u * sin + v * cos) / 100) for u, v in corners]


class StudioResult(BaseModel, coerce_numbers_to_str=True):
    id: str | None = None
    type: str = ""
    from_name: str = ""
    to_name: str = ""
    item_index: int | None = Field(default=None, ge=0, lt=MAX_PAGES)
    original_width: Size | None = None
    original_height: Size | None = None
    value: StudioValue = StudioValue()


class StudioAnnotation(BaseModel):
    result: list[StudioResult] | None = None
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
    meta: _Meta | None = None

    @property
    def ours(self) -> ExportedDocument | None:
        return self.meta.truthdesk if self.meta else None

    @property
    def all_annotations(self) -> list[StudioAnnotation]:
        return self.annotations or self.completions or []

    @property
    def whole_predictions(self) -> list[StudioAnnotation]:
        return [each for each in self.predictions or () if isinstance(each, StudioAnnotation) and each.result]


def escaped_title(title: str) -> str:
    """Returns the title with another dollar sign: a configuration takes that for a variable, and has no escape."""
    return title.replace("$", "＄")


def unplaced_prefix(title: str, row: int | None) -> str:
    """Returns what stands before the text of a value that has no box."""
    name = escaped_title(title)
    return f"{name} =" if row is None else f"{name} #{row} ="
