"""Widgets, models and helpers that know nothing of labels."""
