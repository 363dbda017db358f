"""The settings of a sheet's import."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from schema.locales import DateOrder, DecimalMark
from schema.model import Model


class Options(Model):
    empty: Literal["absent", "unlabelled"] = Field(
        default="absent", title="An empty cell is", description="Absent says that the document has no such value."
    )
    date_order: DateOrder | None = Field(default=None, title="Dates", description="as the sheet shows")
    decimal_mark: DecimalMark | None = Field(default=None, title="Decimal mark", description="as the sheet shows")
    documents: Path | None = Field(
        default=None,
        title="Documents' folder",
        description="The sheet's own folder",
        json_schema_extra={"folder": True},
    )
    columns: dict[str, str] = Field(default={}, title="Columns", description="Their heading and our field.")
    sheet: str | None = Field(default=None, title="Sheet", description="Every visible sheet of a workbook")
    hidden_rows: Literal["read", "skipped"] = Field(default="read", title="Hidden rows are")
