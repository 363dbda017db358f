"""The views that can stand in the matrix's place, each on a tab of its own."""
