"""A project on disk, and all that is done to it without a window."""
