"""How variables are ordered, grouped and written in a figure."""

import re
from collections.abc import Iterable

VELOCITY = {"x": "u", "y": "v", "z": "w"}
ORDER = "uvwpT"
GROUPS = {
    "[uvw]": "Velocity",
    "vorticity_.": "Vorticity",
    "mean_[uvw]": "Mean velocity",
    "cov_[uvw][uvw]": "Reynolds stress",
    "cov_[uvw]p": "Pressure-velocity covariance",
    "cov_[uvw]T": "Turbulent heat flux",
}


def symbol(variable: str) -> str:
    match variable.split("_"):
        case ["mean", name]:
            return rf"$\langle {name} \rangle$"
        case ["cov", pair]:
            return rf"$\langle {pair[0]}\prime {pair[1]}\prime \rangle$"
        case ["vorticity"]:
            return r"$\omega$"
        case ["vorticity", axis]:
            return rf"$\omega_{axis}$"
    return f"${variable}$" if len(variable) == 1 else variable


def group(variable: str) -> str:
    """The name of the variables that have the same unit as this one, and so can share a chart."""
    return next((name for pattern, name in GROUPS.items() if re.fullmatch(pattern, variable)), variable)


def in_order(variables: Iterable[str]) -> list[str]:
    """u, v, w, p, T, then what is derived from them; means before variances before the other covariances."""

    def key(variable: str) -> tuple[bool, list[int], str]:
        letters = variable.removeprefix("mean_").removeprefix("cov_")
        if not set(letters) <= set(ORDER):
            return True, [variable == "Q"], variable
        places = [ORDER.index(letter) for letter in letters]
        return False, [len(letters), max(*places, ORDER.index("w")), len(set(places)), *places], variable

    return sorted(variables, key=key)
