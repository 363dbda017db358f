"""The tables and forms on a page, found from its phrases and its ruled lines."""
