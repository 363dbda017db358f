"""From a name that somebody wrote to the document that it means. `matching.match_names` is the way in."""
