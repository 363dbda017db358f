"""A page as lines of tokens, and what their captions say."""
