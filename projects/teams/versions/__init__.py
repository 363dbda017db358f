"""What several people's versions of a label or a table become, and how names carry over between them."""
