"""How fast a person labels. Only they see it, and it never leaves the project."""
