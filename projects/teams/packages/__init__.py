"""Work packages as folders and zip files: making, reading and sending them."""
