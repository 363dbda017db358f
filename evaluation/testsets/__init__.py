"""Frozen test sets: hashed versions of the checked labels and their documents."""
