"""The Project tab: the state of imports, exports, test sets, the team and backups."""
