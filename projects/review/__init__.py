"""A second person's work on the labels, and what it says of them."""
