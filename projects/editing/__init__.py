"""What a person's edits make of a document's labels and grids, with undo and warnings. It knows no widgets."""
