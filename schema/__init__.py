"""The vocabulary as immutable models, and reading, comparing and finding values."""
