"""Between flat fields and tables, and the nested objects and lists of a user's JSON."""
