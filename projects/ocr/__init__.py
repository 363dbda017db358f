"""Words from a picture. It knows nothing of documents, pages or caches."""
