"""Reading with a vision model behind any OpenAI-compatible endpoint."""
