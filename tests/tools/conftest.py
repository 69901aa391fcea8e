"""Runs halocline and its tools as a user does. ctest puts the build folder on the path."""

import os
import subprocess
from pathlib import Path

import pytest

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
