"""Checking that a document's amounts add up as its schema says."""
