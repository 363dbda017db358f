"""From a name that somebody wrote to what it means: `matching.match_names` for documents, `fields.Names` for fields."""
