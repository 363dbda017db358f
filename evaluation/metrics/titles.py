"""What the window and the report call a matrix's rows, columns and lists. The terminal and JSON keep their names."""

from evaluation.metrics.slices import ALL_DOCUMENTS
from evaluation.scoring.matrix import ALL_TYPES
from evaluation.scoring.outcomes import EXTRA_FIELDS
from schema.nesting.titles import title_of
from schema.text import clean

_OWN_WORDS = {
    EXTRA_FIELDS: "extra fields",
    ALL_TYPES: ALL_DOCUMENTS,
    "complete": "complete documents",
    "correct absent": "rightly empty",
    "match": "correct",
    "extra": "invented",
    "cells match": "cells correct",
    "extra cells": "invented cells",
    "item lines": "rows",
    "item lines found": "rows found",
    "found lines all right": "found rows all correct",
    "extra lines": "invented rows",
    "row extra": "row invented",
    "with a confidence correct": "correct, of those with a confidence",
    "pass": "would pass",
    "wrong, pass": "wrong but pass",
    "clean from": "none wrong from",
    "claimed": "mean confidence",
    "share": "share correct",
    "row found": "row partly right",
}


def in_own_words(words: str) -> str:
    return _OWN_WORDS.get(words, words)


def heading(name: str) -> str:
    """Returns the title of a row or a column."""
    title = title_of(in_own_words(clean(name)))
    return sentence(title) if title.partition(" ")[0].islower() else title


def verdict_words(verdict: str) -> str:
    return verdict if verdict == "complete" else in_own_words(verdict)


def list_title(title: str) -> str:
    """Returns the title of a figure's list of cases."""
    return " · ".join(heading(part) for part in title.split(" · ") if part != ALL_TYPES)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
