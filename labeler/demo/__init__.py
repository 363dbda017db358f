"""The demo project, and the generator of its receipts."""
