"""Giving faxes their true shape, in a project of format 3 or older. Places are shares of the page, so they stay."""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path

from projects.pages import images
from projects.pages.probe import probe
from schema.documents import Page
from schema.errors import Refusal


def reshape_faxes(connection: sqlite3.Connection, folder: Path) -> None:
    """Measures the faxes' pages anew, in the upgrade's transaction.

    A file that is missing or damaged keeps its shape, for the doctor.
    """
    query = "SELECT id, hash || suffix, pages FROM documents WHERE suffix IN ('.tiff', '.png', '.jpg')"
    for key, name, stored in connection.execute(query).fetchall():
        path = folder / "documents" / name
        with suppress(Refusal):
            if _is_fax(path):
                turns = [Page(*page).turn for page in json.loads(stored)]
                pages = [page._replace(turn=turn) for page, turn in zip(probe(path).pages, turns, strict=False)]
                connection.execute("UPDATE documents SET pages = ? WHERE id = ?", [json.dumps(pages), key])


def _is_fax(path: Path) -> bool:
    with images.open_image(path) as image:
        return any(images.pixel_shape(image) != 1 for _ in images.page_frames(image))
