"""The Label tab's dialogs: history, locale, words and scripts."""
