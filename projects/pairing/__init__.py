"""Which of a reader's names and rows stand for which of the schema's and the truth's."""
