"""The database's format, and bringing older projects up to it."""
