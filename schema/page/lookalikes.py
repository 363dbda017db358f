"""Characters that OCR takes for each other, as listed in `resources/locales/lookalikes.toml`."""

from functools import cache
from typing import Literal

from schema.locales import language_data

LookalikeTable = Literal["codes", "captions", "words", "slips"]


def fold_lookalikes(text: str, table: LookalikeTable) -> str:
    """Returns lower-case text with one character for all that look alike, so that misreadings compare equal."""
    return text.translate(_translation(table))


def are_drawn_alike(one: str, other: str) -> bool:
    """Returns whether a font may draw the two characters alike."""
    return any(one in group and other in group for group in language_data("lookalikes")["glyphs"]["groups"])


@cache
def _translation(table: LookalikeTable) -> dict[int, str]:
    folds: dict[str, str] = language_data("lookalikes")["folds"][table]
    return str.maketrans(folds)
