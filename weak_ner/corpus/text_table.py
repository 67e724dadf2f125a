"""Aligned columns for the terminal."""

from collections.abc import Sequence


def format_table(rows: Sequence[Sequence[object]], text_columns: int = 1) -> str:
    """The first `text_columns` columns are aligned left, and the others right."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [str.ljust] * text_columns + [str.rjust] * (len(widths) - text_columns)
    lines = (
        "  ".join(align(cell, width) for align, cell, width in zip(aligns, row, widths, strict=True)) for row in cells
    )
    return "\n".join(line.rstrip() for line in lines)
