"""Self-contained HTML pages, and the crops of documents on them."""
