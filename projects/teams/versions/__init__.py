"""Merging a table by its cells."""
