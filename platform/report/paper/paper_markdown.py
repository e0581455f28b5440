"""Markdown tables, and keeping them current between the markers of a page."""

import math
import re
import textwrap
from collections.abc import Callable, Iterable
from pathlib import Path

from paper_results import PaperError

Format = Callable[[float], str]


def formatter(pattern: str, offset: float = 0) -> Format:
    """A quotient whose divisor was zero shows as a dash."""
    return lambda value: pattern.format(value + offset) if math.isfinite(value) else "-"


change = formatter("{:+.1%}", -1)
times = formatter("{:.3f}×")
percent = formatter("{:.1%}")
tenths = formatter("{:,.1f}")
hundredths = formatter("{:.2f}")


def table(heading: list[str], rows: Iterable[list[str]], note: str, text_columns: int = 1) -> str:
    """Its columns are padded, so that it reads well in a terminal too."""
    cells = [
        [re.sub(r"([\\|*<\[`])", r"\\\1", " ".join(cell.split())) for cell in row] for row in [heading, *rows]
    ]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(
        1, ["-" * width if i < text_columns else "-" * (width - 1) + ":" for i, width in enumerate(widths)]
    )

    def line(row: list[str]) -> str:
        padded = (
            cell.ljust(widths[i]) if i < text_columns else cell.rjust(widths[i]) for i, cell in enumerate(row)
        )
        return f"| {' | '.join(padded)} |\n"

    return f"{''.join(map(line, cells))}\n{textwrap.fill(note, 110, break_on_hyphens=False)}\n"


def refreshed(page: str, page_name: str, tables: dict[str, str], tag: str) -> str:
    """Puts each table between its `<!-- TAG:NAME -->` and the next `<!-- /TAG -->`."""
    lines = []
    opened_at = 0
    found = False
    for number, line in enumerate(page.splitlines(keepends=True), 1):
        marker = re.fullmatch(rf"<!--\s*(?:{tag}:\s*(\S*?)|(/{tag}))\s*-->", line.strip())
        if not marker:
            lines += [] if opened_at else [line]
            continue
        name, closes = marker.groups()
        if opened_at and not closes:
            break
        if closes and not opened_at:
            raise PaperError(
                f"{page_name}:{number}: this marker closes nothing; put <!-- {tag}:NAME --> before it"
            )
        if not closes and name not in tables:
            raise PaperError(
                f'{page_name}:{number}: there is no table "{name}"; there are: {", ".join(tables)}'
            )
        lines += [line] if closes else [line, "\n", tables[name], "\n"]
        opened_at = 0 if closes else number
        found = True
    if opened_at:
        raise PaperError(f"{page_name}:{opened_at}: this marker is not closed; add <!-- /{tag} --> after it")
    if not found:
        opening = f"<!-- {tag}:{next(iter(tables))} -->"
        raise PaperError(f"{page_name} has no markers; add the lines {opening} and <!-- /{tag} -->")
    return "".join(lines)


def write_whole(path: Path, text: str) -> None:
    path = path.resolve()
    partial = path.with_name(f".{path.name}.part")
    partial.write_bytes(text.encode())
    partial.replace(path)


def refreshed_page(page: Path, tables: dict[str, str], tag: str = "paper") -> str:
    try:
        return refreshed(page.read_bytes().decode(), str(page), tables, tag)
    except UnicodeDecodeError as error:
        raise PaperError(f"{page} is not UTF-8 text; give --update a Markdown page") from error
