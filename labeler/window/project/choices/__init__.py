"""Rows that several dialogs share."""
