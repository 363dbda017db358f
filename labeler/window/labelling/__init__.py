"""The Label tab, and the view of one document that other tabs use too."""
