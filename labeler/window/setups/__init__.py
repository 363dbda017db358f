"""The dialogs that edit a project's setups and prompts."""
