"""Tells a reference's coordinates from its values, by the names of its columns."""

import re
from dataclasses import dataclass

from halocline_tools.plotting.sheets import Array

COORDINATES = {"time", "step", "iteration", "x", "y", "z", "yplus", "yoverh", "k", "kx", "ky", "kz"}


@dataclass
class Block:
    """Columns of values, with the coordinates that they stand beside."""

    coordinates: dict[str, Array]
    values: dict[str, Array]


def plain(name: str) -> str:
    """Spells "Y+", "y_plus" and "y plus [-]" alike."""
    name = re.sub(r"(?<=.)\s*(\[.*\]|\(.*\))$", "", name.casefold())
    return re.sub(r"[\W_]", "", re.sub("^-", "minus", name).replace("+", "plus").replace("/", "over"))


def plain_names(names: list[str]) -> list[str]:
    """Letter case cannot be trusted to tell t from T, so a lone one is the time only if no other coordinate is."""
    spelled = list(map(plain, names))
    if "t" in spelled and (spelled.count("t") > 1 or COORDINATES.isdisjoint(set(spelled) - {"step", "iteration"})):
        spelled[spelled.index("t")] = "time"
    return spelled


def is_heading(names: list[str]) -> bool:
    return len(names) > 1 and not COORDINATES.isdisjoint(plain_names(names))


def blocks_of(table: list[tuple[str, Array]]) -> list[Block]:
    """The columns y, u, x, v hold u(y) and v(x), and so do u, y, v, x."""
    columns = list(zip(plain_names([name for name, _ in table]), (values for _, values in table), strict=True))
    if columns[0][0] not in COORDINATES and columns[-1][0] in COORDINATES:
        columns.reverse()
    blocks = [Block({}, {})]
    for name, values in columns:
        if name not in COORDINATES:
            blocks[-1].values[name] = values
        # One that never changes only says where a line lies.
        elif len(values) == 1 or (values != values[0]).any():
            if blocks[-1].coordinates and blocks[-1].values:
                blocks.append(Block({}, {}))
            blocks[-1].coordinates[name] = values
    return blocks
