"""Splitting a project into work packages, and merging them back."""
