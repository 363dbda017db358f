"""Importing and exporting labels and answers. `registry` lists the formats."""
