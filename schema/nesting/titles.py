"""What the window and reports call a field, a column or a keyword. Files and commands keep the name itself."""

import re
from functools import lru_cache

from schema.locales import language_data

_WORD_BREAK = re.compile(r"[_\s]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"(?:[A-Z]{2,}|(?=.*[aeiouyAEIOUY\x80-\uffff])[^\W\d]{2,})\d*")
_PROGRAMMERS_NAME = re.compile(r"(?P<key>\w+)(?P<own_class> \([^()]+\))?")
"""Two classes' unlike fields of one name are told apart by the class, in brackets."""


@lru_cache(maxsize=4096)
def title_of(name: str) -> str:
    """Returns `Order number` for `order_number` or `orderNumber`, and `Supplier › VAT ID` for `supplier.vat_id`.

    A name with spaces or other signs is a person's own wording, and stays as it is.
    """
    parts = [_PROGRAMMERS_NAME.fullmatch(part) for part in name.split(".")]
    titles = [_part_title(part["key"]) + (part["own_class"] or "") for part in parts if part]
    return " › ".join(titles) if len(titles) == len(parts) else name


def _part_title(part: str) -> str:
    words = [word for word in _WORD_BREAK.split(part) if word]
    if "_" not in part and len(words) > 1 and not all(map(_is_a_word, words)):
        return part
    shouts = part.isupper() and len(words) > 1
    title = " ".join(_word(word.lower() if shouts else word) for word in words) or part
    return title[0].upper() + title[1:]


def _is_a_word(piece: str) -> bool:
    """Returns whether a piece between capitals can be read, as those of an id such as `nESapyAA` can't."""
    return bool(_WORD.fullmatch(piece)) or piece.lower() in language_data("values")["initialisms"]


def _word(word: str) -> str:
    if word.lower() in language_data("values")["initialisms"]:
        return word.upper()
    return word if word.isupper() else word.lower()
