"""Reads a table of numbers as people save it: with comments, any separator, and decimal points or commas."""

import csv
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from halocline_tools.errors import InputError
from halocline_tools.plotting.sheets import Array

# A comma comes after those beside which it could be a decimal sign.
SEPARATORS = ";\t|, "
COMMENT_SIGNS = "#%"
BLANKS = ("", "-", "na", "n/a", "#n/a", "null", "none")


def number(cell: str) -> float | None:
    try:
        # Fortran writes 1.5D-3.
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").lower().replace("d", "e"))
    except ValueError:
        return None


def split(line: str, separator: str) -> list[str]:
    text = " ".join(line.split()) if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]


def is_data(cells: list[str]) -> bool:
    numbers = [number(cell) is not None for cell in cells if cell.lower() not in BLANKS]
    return sum(numbers) >= max(2, len(numbers) / 2)


def is_comment(line: str) -> bool:
    return line.lstrip(' \t"').startswith(tuple(COMMENT_SIGNS)) and not line.startswith("#N/A")


def first_row(path: Path, lines: list[str]) -> tuple[int, str]:
    """The index of the first line of numbers, and what separates them."""
    for index, line in enumerate(lines):
        for separator in SEPARATORS:
            if not is_comment(line) and is_data(split(line, separator)):
                return index, separator
    raise InputError(f"{path} has no row of two or more numbers; it must be a table in UTF-8 text")


def column_values(path: Path, cells: dict[int, str]) -> Array:
    """`cells` is by line number. A column of words alone is a column of gaps."""
    numbers = {line: number(cell) for line, cell in cells.items()}
    words = [line for line, cell in cells.items() if numbers[line] is None and cell.lower() not in BLANKS]
    if words and any(value is not None for value in numbers.values()):
        raise InputError(f"{path}:{words[0]}: '{cells[words[0]]}' is not a number")
    return np.array(list(numbers.values()), dtype=np.float64)


def refuse_thousands(path: Path, rows: dict[int, list[str]]) -> None:
    """Beside decimal points, 1,234 could be either number, unless another comma is plainly a decimal sign."""
    cells = [(line, cell) for line, row in rows.items() for cell in row if number(cell) is not None]
    commas = [(line, cell) for line, cell in cells if "," in cell]
    could_be_thousands = all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for _, cell in commas)
    if commas and could_be_thousands and any("." in cell for _, cell in cells):
        line, cell = commas[0]
        raise InputError(f"{path}:{line}: '{cell}' has a comma where other numbers have a point; use one decimal sign")


def plain_columns(lines: list[str], separator: str, count: int) -> list[Array]:
    """None unless every cell is a number as programs write it. NumPy reads those ten times as fast."""
    try:
        table = np.loadtxt(lines, delimiter=separator.strip(" ") or None, comments=None, ndmin=2)
    except ValueError:
        return []
    return list(table.T) if table.shape[1] == count else []


def any_columns(path: Path, lines: list[str], start: int, separator: str, names: list[str]) -> list[Array]:
    below = {n: split(line, separator) for n, line in enumerate(lines, 1) if n > start and not is_comment(line)}
    rows = {line: cells for line, cells in below.items() if any(number(cell) is not None for cell in cells)}
    # A run that is still going may have written half a row.
    if len(rows) > 1 and len(rows.get(len(lines), names)) < len(names):
        rows.popitem()
    for line, cells in rows.items():
        if any(cells[len(names) :]) or (separator == " " and len(cells) < len(names)):
            raise InputError(f"{path}:{line}: {len(cells)} values stand under {len(names)} names: {', '.join(names)}")
        cells += [""] * (len(names) - len(cells))
    refuse_thousands(path, rows)
    return [column_values(path, {line: row[n] for line, row in rows.items()}) for n in range(len(names))]


def read_table(path: Path, is_heading: Callable[[list[str]], bool]) -> list[tuple[str, Array]]:
    """The columns with their names. `is_heading` tells the line of names from titles and units above the numbers."""
    try:
        lines = path.read_text("utf-8-sig", errors="replace").split("\n")
        start, separator = first_row(path, lines)
        above = [split(line.lstrip(COMMENT_SIGNS + " "), separator) for line in lines[:start]]
        above = [cells for cells in reversed(above) if any(cells)]
        if not above:
            raise InputError(f"{path} has no line of column names above its numbers")
        names = next(filter(is_heading, above), above[0])
        columns = plain_columns(lines[start:], separator, len(names))
        return list(zip(names, columns or any_columns(path, lines, start, separator, names), strict=True))
    except (OSError, csv.Error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
