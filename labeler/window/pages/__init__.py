"""Getting about in a document: thumbnails of its pages, and finding text in it."""
