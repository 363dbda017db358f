"""The File menu's dialogs: making, importing, exporting, sharing and backing up a project."""
