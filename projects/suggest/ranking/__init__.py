"""Choosing among options by their features, and how sure that choice is."""
