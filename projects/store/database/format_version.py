"""What marks a database as a project's, and which format it has. Kept apart, since migrations are slow to import."""

APPLICATION_ID = 0x5452_444B  # "TRDK"
FORMAT_VERSION = 5
