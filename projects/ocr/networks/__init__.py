"""Running the published networks, rewritten to be quicker."""
