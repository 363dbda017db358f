"""Measuring readers against the checked truth."""
