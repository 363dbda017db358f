"""Working out a document's locale from what it prints."""
