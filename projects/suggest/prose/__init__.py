"""Values inside the sentences of agreements, policies and letters."""
