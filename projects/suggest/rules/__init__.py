"""Rules that read fields from a page's words. All that they know of a field comes from its schema."""

from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.reading import candidates, read_fields

__all__ = ["Candidate", "candidates", "read_fields"]
