"""A table as CSV, as LaTeX and as text for a terminal."""

import csv
import io
import textwrap

from evaluation.report.document import Cell, Table, printable
from inference.text import width

LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # After \\, these would be read as its options.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "−": "$-$",
        "“": "``",
        "”": "''",
    }
)


def as_csv(table: Table) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_stored, row) for row in [table.columns, *table.rows])
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel guesses the encoding.


def as_latex(table: Table) -> bytes:
    def shown(cell: Cell) -> str:
        text = table.show(cell)
        return escape_latex(text if isinstance(cell, str) else text.replace("-", "−"))

    header, *body = (" & ".join(map(shown, row)) + r" \\" for row in [table.columns, *table.rows])
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escape_latex(table.caption)}.}}",
        rf"\label{{tab:{table.name}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",  # Only shrinks.
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        header,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join([*lines, ""]).encode()


def as_text(table: Table) -> str:
    rows = [[printable(table.show(cell)) for cell in row] for row in [table.columns, *table.rows]]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    layout = list(zip(widths, table.numeric, strict=True))
    lines = (
        "  ".join(
            cell.rjust(room) if numeric else cell + " " * (room - width(cell))
            for cell, (room, numeric) in zip(row, layout, strict=True)
        ).rstrip()
        for row in rows
    )
    return "\n".join([printable(table.caption), *lines])


def wrapped(paragraph: str) -> str:
    return textwrap.fill(printable(paragraph), 100, break_on_hyphens=False)


def escape_latex(text: str) -> str:
    return printable(text).translate(LATEX)


def _stored(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return round(cell, 6) + 0
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"  # A spreadsheet would run it as a formula.
    return cell
