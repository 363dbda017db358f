"""A page's words as rows and running text, and finding values and captions in them."""
