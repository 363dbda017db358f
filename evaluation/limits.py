"""The most that goes to a reader or comes back from one. Past a limit, that document's reading is an error."""

MAX_OUTPUT_MB = 20
"""Printed by a command."""
MAX_REQUEST_MB = 50
MAX_REPLY_MB = 5
