"""DocILE: its sets, in and out, and its predictions."""
