"""The marks and words that say whether a box is ticked."""

from functools import cache

import regex

from schema.locales import language_data
from schema.text import code_key

MARK = regex.compile(r"[☐☑☒✓✔✗✘□■]|\[[ xX]?\]|\([ xX]\)|(?<!\S)[xX](?!\S)")
"""A box as a text draws it."""


def parse(text: str) -> str | None:
    """Returns yes or no, if the whole text says either."""
    return _states().get(code_key(text).replace("\ufe0f", ""))


def find(text: str) -> list[tuple[int, int]]:
    """Returns the stretches of a line that are a box, or a word that answers one."""
    return [match.span() for match in regex.finditer(rf"{MARK.pattern}|\b{answer_pattern()}\b(?![.:])", text)]


@cache
def answer_pattern() -> str:
    """Returns a regular expression for the words that answer a box even amid other text."""
    return f"(?i:{'|'.join(map(regex.escape, language_data('values')['answers_amid_text']))})"


@cache
def _states() -> dict[str, str]:
    words = language_data("values")
    return dict.fromkeys(words["ticked"], "yes") | dict.fromkeys(words["unticked"], "no")
