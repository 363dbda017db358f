"""The database as a file: connections, transactions, locks, copies and backups."""
