"""The window's one look: colours, type sizes, spacings and icons."""
