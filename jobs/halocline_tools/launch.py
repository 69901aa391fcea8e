"""Starts a tool. An old or bare Python must be able to read this file, so that it can say what is missing."""

import importlib
import importlib.util
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from halocline_tools.errors import InputError

SYSTEM_PYTHON = "/usr/bin/python3"
# tomllib stands for Python 3.11.
NEEDED_MODULES = ("tomllib", "h5py", "numpy", "matplotlib")


def launch(module: str) -> NoReturn:
    """Calls main() of the module named and exits with the status that it returns, as halocline would."""
    tool = Path(sys.argv[0]).name
    if not all(map(importlib.util.find_spec, NEEDED_MODULES)):
        # pyenv or a cluster's module often hides the Python for which apt installed the libraries.
        if sys.executable != SYSTEM_PYTHON and os.access(SYSTEM_PYTHON, os.X_OK):
            os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, *sys.argv])
        sys.exit(
            f"{tool}: error: it needs Python 3.11 or later with h5py, NumPy and matplotlib. Use one of:\n"
            "  sudo apt-get install python3-h5py python3-matplotlib\n"
            "  python3 -m pip install h5py matplotlib\n"
            "  conda env create -f environment.yml && conda activate halocline"
        )
    try:
        sys.exit(importlib.import_module(module).main())
    except (InputError, OSError) as error:
        print(f"{tool}: error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
