"""The main window: starting it, its menus, its tabs and its status bar."""
