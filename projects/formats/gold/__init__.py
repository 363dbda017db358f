"""Gold JSON: a file for each document, in the shape of the user's JSON Schema."""
