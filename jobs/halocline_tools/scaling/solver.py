"""Finds the halocline program, and asks it about a case."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from halocline_tools.errors import InputError

ERROR_PREFIX = "halocline: error: "


def find_program() -> Path:
    tool = Path(sys.argv[0])
    places = [
        str(tool.absolute().with_name("halocline")),
        "halocline",
        str(tool.resolve().parents[1] / "build/halocline"),
    ]
    named = os.environ.get("HALOCLINE")
    for place in [named] if named else places:
        if found := shutil.which(place):
            return Path(found).absolute()
    if named:
        raise InputError(f"HALOCLINE is {named}, which is no program")
    raise InputError("halocline is neither beside this tool nor on the path. Name it in the variable HALOCLINE")


def set_options(settings: Sequence[str]) -> list[str]:
    return [f"--set={setting}" for setting in settings]


def check(case: Path, settings: Sequence[str], ranks: int = 1) -> str:
    """The description of a valid case."""
    command = [str(find_program()), "check", f"--ranks={ranks}", *set_options(settings), "--", str(case)]
    process = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if process.returncode == 0:
        return process.stdout
    message = process.stderr.rpartition(ERROR_PREFIX)[2].strip()
    if process.returncode == 2:
        raise InputError(message)
    raise ChildProcessError(f"halocline check ended with status {process.returncode}: {message}")
