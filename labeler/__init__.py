"""The window, the command line, and `labeler.api`, the one public module."""
