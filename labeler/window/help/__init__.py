"""The manual in the window, and About."""
