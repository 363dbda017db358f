"""The Check by field tab: one field's labels across many documents, as tiles."""
