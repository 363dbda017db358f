"""The dialog that edits a project's schema."""
