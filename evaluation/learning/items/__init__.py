"""Proposing a table's rows: from the page, from the rows that a person has labelled, and from checked documents."""

from evaluation.learning.items.model import ItemModel

__all__ = ["ItemModel"]
