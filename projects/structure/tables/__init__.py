"""Finding a page's tables, and proposing a grid for one."""
