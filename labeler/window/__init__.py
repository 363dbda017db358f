"""The window: its tabs, dialogs and the widgets that they share."""
