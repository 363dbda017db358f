"""Which OCR models and programs are installed, and how to get more. Light enough for the window's thread."""
