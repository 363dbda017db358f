"""One document's answers object: its values, and what lies around them."""
