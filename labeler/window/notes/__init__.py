"""Notes and questions on labels, skipping a document, and the guidelines."""
