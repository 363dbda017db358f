"""A document's pages: their pictures, their words, and the cache of those."""
