"""Runs halocline and its tools as a user does. ctest puts the build folder on the path."""

import os
import subprocess
from pathlib import Path

import pytest

from halocline_tools.plotting.compare import compare
from halocline_tools.plotting.contents import Contents
from halocline_tools.plotting.run import Run

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def run():
    """run("halocline", "run", case, status=0, cwd=None, env={...}) checks the exit status and returns the process.

    `env` adds to the environment. The checkout's tools are used where the path has none.
    """

    def run(*command, status=0, cwd=None, env=None):
        path = os.environ["PATH"] + os.pathsep + str(ROOT / "jobs")
        environment = os.environ | {"PATH": path, "OMP_NUM_THREADS": "1"} | (env or {})
        process = subprocess.run(
            [str(word) for word in command], cwd=cwd, env=environment, capture_output=True, text=True, timeout=300
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process

    return run


@pytest.fixture(scope="session")
def solve(run, tmp_path_factory):
    """solve("cavity", "time.steps=5", ranks=1) runs an example, or a case's path, and returns the new run folder."""

    def solve(case, *settings, ranks=1):
        path = case if isinstance(case, Path) else ROOT / "inputs" / f"{case}.toml"
        folder = tmp_path_factory.mktemp(path.stem) / f"{path.stem}.out"
        launcher = ["mpirun", "-np", ranks] if ranks > 1 else []
        options = [f"--set={setting}" for setting in settings]
        run(*launcher, "halocline", "run", path, "--device=cpu", "--output", folder, *options)
        return folder

    return solve


@pytest.fixture(scope="session")
def plotted():
    """plotted(folder)["history"]["dt"] is a panel that halocline-plot would draw, with the data in it."""

    def plotted(folder, references=(), step=None, planes=()):
        contents = Contents(Run(folder), step, list(planes))
        sheets = contents.chart_sheets()
        compare([chart for sheet in sheets for chart in sheet.panels], list(references))
        return {
            sheet.name: {panel.name: panel for panel in sheet.panels} for sheet in [*sheets, *contents.image_sheets()]
        }

    return plotted
