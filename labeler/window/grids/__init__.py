"""Drawing a grid over a table."""
