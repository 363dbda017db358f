"""Answers that were made elsewhere, imported as a run."""
