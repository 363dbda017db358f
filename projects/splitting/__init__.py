"""Cutting a file that holds several documents into those documents, with their labels."""
