"""Finding the labels that are most likely to be wrong."""
