"""A PDF page's text layer, and how much of it a person sees."""
