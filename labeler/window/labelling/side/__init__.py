"""Beside the page: the current field's card, the list of fields, a table's rows, and finishing."""
