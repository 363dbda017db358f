"""What gives answers: the built-in readers, and people's own programs."""
