"""Tables for the terminal."""

from collections.abc import Collection, Sequence
from io import StringIO

_NEVER_WRAP = 100_000


def text_table(rows: Sequence[Sequence[str]], right: Collection[int] = (), widths: Sequence[int] = ()) -> str:
    """Returns the rows in aligned columns, two spaces apart.

    `right` has the columns, from 0, that align right, and `widths` the least widths of the first columns.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for number in range(max(map(len, rows), default=0)):
        least = widths[number] if number < len(widths) else None
        table.add_column(justify="right" if number in right else "left", no_wrap=True, min_width=least)
    for row in rows:
        table.add_row(*map(Text, row))  # as Text, so that brackets in a person's names are no markup
    out = StringIO()
    Console(file=out, width=_NEVER_WRAP, color_system=None, legacy_windows=False).print(table)
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines())
