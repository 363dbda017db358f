"""The dialog that adds a field to one document."""
