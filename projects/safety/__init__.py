"""Keeping people's work safe: restoring, the doctor, replaced databases and the log of errors."""
