"""Built-in schemas, word lists, prompts, templates and icons."""
