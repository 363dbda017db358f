"""What may leave a project: clean copies of its documents, and the list of what an output holds."""
