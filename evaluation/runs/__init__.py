"""Running a reader over documents, and what each run took."""
