"""Storing a set that any format has read in a project, and previewing that."""
