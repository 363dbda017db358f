"""A run's values and cells one by one: as rows for other tools, and by the reader's confidence."""
