"""The key by which texts are compared. It drops the punctuation between words, and keeps any that has a meaning."""

import re
from contextlib import suppress
from datetime import datetime

import regex

from schema.text import code_key, fold, letters, numerals_apart, plain

_ONLY_WORDS = re.compile(r"[A-Za-z ,.&'()]*")
_ZONED_TIME = regex.compile(r"(?i)\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[+-]\d\d:?\d\d)")
_GAP = regex.compile(r"(?:[^\p{L}\p{M}\p{N}\p{Sm}\p{Sc}\p{So}]|[|~])+")
_ADDRESS = regex.compile(r"(?<![\w.%+-])[\w.%+-]{1,64} ?@ ?[\w.-]{1,250}\.\p{L}{2,}|\b(?:https?://|www\.)\S{0,2000}\w")
_IN_BRACKETS = regex.compile(r"\((\p{Sc}?\d[\d,.]{0,30}[.,]\d\d)\)")
"""How accounts write a minus."""
_ALL_IN_BRACKETS = regex.compile(r"^\((?!\d+\))(\p{Sc}? ?\d[\d,.]{0,30} ?%?)\)$")
"""The same for any amount that stands alone. A bare (1) numbers a clause."""
_EMPTY_BOX = regex.compile(r"\[ ?\]")
_NO_JOINER = str.maketrans("", "", " ,;#()[]{}“”„«»、")
_SIGN = regex.compile(r"(?:^|[ (:])(-?\.|-|~)$")
_STARTS_AN_AMOUNT = regex.compile(r"\p{Sc}?\d")
_GRADE = regex.compile(r"(?r)(?:(?<!\p{L})\p{L}{1,2}|(?<!\p{L})(?:aaa|bbb|ccc)|\d)$")
_AFTER_A_GRADE = regex.compile(r"- ?[(),;/]")


def text_key(text: str) -> str:
    """Returns a key that is equal for texts which differ only in case, spaces and the punctuation between words."""
    if _ONLY_WORDS.fullmatch(text) and "www." not in text.lower():
        return letters(text) or code_key(text)
    if _ZONED_TIME.fullmatch(text):
        with suppress(ValueError):  # Z is +00:00, and programs differ in how many zeros they give the seconds
            text = datetime.fromisoformat(text.upper()).isoformat()
    folded = plain(fold(numerals_apart(text))).replace("⁄", "/").replace("”", '"').replace("“", '"')
    if "(" in folded:
        folded = _IN_BRACKETS.sub(r" -\1 ", _ALL_IN_BRACKETS.sub(r"-\1", folded))
    folded = _EMPTY_BOX.sub("☐", folded).replace("!=", "≠")
    addresses = [match.span() for match in _ADDRESS.finditer(folded)]

    def kept(gap: regex.Match[str]) -> str:
        if any(start < gap.start() and gap.end() < end for start, end in addresses):
            return gap[0].replace(" ", "")
        return _meaningful(folded, gap.start(), gap.end())

    return _GAP.sub(kept, folded) or code_key(text)


def _meaningful(text: str, start: int, end: int) -> str:
    """Returns the marks that count, of a run of spaces and punctuation."""
    gap, before, after = text[start:end], text[max(0, start - 3) : start], text[end : end + 2]
    if before[-1:].isdecimal() and after[:1].isdecimal():
        return gap.translate(_NO_JOINER) or ","  # 12,14 is 12, 14 and 12 14, but neither 1214 nor 12.14
    percents = "".join(mark for mark in gap if mark in "%‰")
    return _suffix(text, start, gap, before, after) + percents + _prefix(gap, before, after)


def _prefix(gap: str, before: str, after: str) -> str:
    """Returns a minus, a decimal point or a ~ that begins a number. In COVID-19 and No.5 they only join."""
    if not _STARTS_AN_AMOUNT.match(after):
        return ""
    if not before and gap.strip() == "-":
        return "-"
    sign = _SIGN.search(gap)
    is_glued_to_a_word = sign is not None and sign[0] == sign[1] and before[-1:].isalnum()
    return sign[1] if sign and not is_glued_to_a_word else ""


def _suffix(text: str, start: int, gap: str, before: str, after: str) -> str:
    """Returns a mark that ends a word and changes it: C#, the grade A-, 5.00-, 5' and 5"."""
    mark = gap[0]
    is_inside_word = gap == mark and bool(after)
    if mark == "#":
        counts = _ends_in_lone_letter(before) and not is_inside_word
    elif mark == "-":
        ends_there = (gap == mark and not after) or _AFTER_A_GRADE.match(gap)
        counts = bool(ends_there and _GRADE.search(text[max(0, start - 4) : start]))
    else:
        counts = before[-1:].isdecimal() and _is_feet_or_inches(text, start, is_inside_word)
    return mark if counts else ""


def _ends_in_lone_letter(text: str) -> bool:
    return text[-1:].isalpha() and not text[-2:-1].isalnum()


def _is_feet_or_inches(text: str, at: int, is_inside_word: bool) -> bool:
    """Returns whether the mark after a digit is a unit, rather than an apostrophe or the end of a quotation."""
    mark = text[at]
    if mark not in "'\"" or (mark == "'" and is_inside_word):
        return False
    is_quote_open = text.count(mark, max(0, at - 200), at) % 2 == 1
    return not is_quote_open or _has_measure(text, at, mark)


def _has_measure(text: str, end: int, mark: str) -> bool:
    """Returns whether the last such mark before here follows a digit too, as in 5" x 7"."""
    last = text.rfind(mark, 0, end)
    return text[last - 1 : last].isdecimal()
