"""Reading a form: its checkboxes, its blanks, and what its values are called."""
