"""Truth and answers from files, with no project."""
