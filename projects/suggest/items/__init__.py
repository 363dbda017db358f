"""Proposing tables' rows: from the page, from the rows that a person has labelled, and from checked documents."""

from projects.suggest.items.tables import TableModels

__all__ = ["TableModels"]
