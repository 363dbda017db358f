"""Measuring readers by the text that they return."""
