"""The dialogs for making, importing, exporting, sharing and backing up a project."""
