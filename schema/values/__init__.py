"""Storing and comparing values, and carrying them through changes of a schema."""
