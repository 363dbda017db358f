"""Splitting a document, and the pace at which documents are labelled."""
