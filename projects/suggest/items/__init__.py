"""Proposing a table's rows: from the page, from the rows that a person has labelled, and from checked documents."""

from projects.suggest.items.model import ItemModel

__all__ = ["ItemModel"]
