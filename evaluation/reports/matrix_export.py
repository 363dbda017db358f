"""A matrix as CSV and as Markdown. Whatever people named their fields and tags stays text in both."""

import csv
import io
import re

from evaluation.scoring.figures import Figure, Matrix, cell_text
from projects.formats.tabular.spreadsheets import guarded
from schema.text import clean

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$:@#]|(?<=www)\.", re.IGNORECASE)


def matrix_csv(matrix: Matrix) -> str:
    """One line for each figure. A ratio is two numbers, since a spreadsheet would take 3/4 for a date."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(("row", "column", "figure", "count", "of", "low", "high", "small"))
    for row in matrix.rows:
        for column, cell in zip(matrix.columns, row.cells, strict=True):
            for figure in cell:
                names = (guarded(clean(name)) for name in (row.title, column, figure.caption))
                writer.writerow((*names, *_numbers(figure)))
    return out.getvalue()


def _numbers(figure: Figure) -> tuple[str, ...]:
    ratio = re.fullmatch(r"(\d+)(?:/(\d+))?", "0/0" if figure.text == "-" else figure.text.replace(",", ""))
    counts = ratio.groups("") if ratio else (guarded(figure.text), "")
    if (share := figure.interval) is None:
        return (*counts, "", "", "")
    return (*counts, f"{share.low:.4f}", f"{share.high:.4f}", "yes" if share.small else "no")


def matrix_markdown(matrix: Matrix) -> str:
    """The cells as the terminal shows them."""
    lines = [["", *map(markdown_text, matrix.columns)], ["---"] * (len(matrix.columns) + 1)]
    for row in matrix.rows:
        title = f"**{markdown_text(row.title)}**" if row.summary else markdown_text(row.title)
        lines.append([title, *(markdown_text(cell_text(cell)) for cell in row.cells)])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", clean(text))
