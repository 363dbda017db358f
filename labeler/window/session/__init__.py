"""An open project as the views share it, with its pictures, words and suggestions."""
