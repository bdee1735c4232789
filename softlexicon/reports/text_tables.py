"""Tables in plain text, whose columns line up under Chinese names."""

from collections.abc import Iterable, Sequence
from io import StringIO

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from datasets_scripts.quoting import visible

NEVER_WRAPS = 10_000  # columns


def format_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Put the first column to the left and the others to the right. No cell is read as markup."""
    first, *others = (Text(visible(heading)) for heading in headings)
    table = Table(
        Column(first), *(Column(each, justify="right") for each in others), box=None, pad_edge=False
    )
    for row in rows:
        table.add_row(*(Text(visible(cell)) for cell in row))
    page = StringIO()
    Console(file=page, width=NEVER_WRAPS, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())
