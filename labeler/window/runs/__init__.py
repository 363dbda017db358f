"""The dialogs about one run: its options, its approval and its record."""
