"""Truthdesk's own set, which carries everything but runs."""
