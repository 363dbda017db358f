"""The grid that a person draws over a table on one page."""

from typing import NamedTuple

from pydantic import Field, FiniteFloat

from schema.model import Model


class Merge(NamedTuple):
    """Cells that are one. Rows and columns count from 0."""

    row: int
    column: int
    rows: int
    columns: int


class Grid(Model):
    """A table's dividers. They are in 0..1 of the upright page, ascending, with the outer edges included."""

    page: int = Field(ge=1)
    xs: tuple[FiniteFloat, ...] = Field(min_length=2)
    ys: tuple[FiniteFloat, ...] = Field(min_length=2)
    turn: int = 0
    """`box.turned(-turn)` leads from the upright page to the coordinates of places."""
    header_rows: tuple[int, ...] = ()
    """Rows that hold no data."""
    merges: tuple[Merge, ...] = ()
    columns: tuple[str | None, ...] = ()
    """The schema's column for each of the grid's, or None for one that is left out."""
