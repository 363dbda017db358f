"""Widgets that show a page or a crop of one, with marks on it."""
