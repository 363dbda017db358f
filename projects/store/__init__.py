"""A project's database. All SQL is in here."""
