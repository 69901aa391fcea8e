"""Runs points on this machine, one at a time."""

import contextlib
import fcntl
import os
import signal
import subprocess
from collections.abc import Iterator

from halocline_tools.errors import InputError
from halocline_tools.scaling import job, mpi
from halocline_tools.scaling.study import Study

# Open MPI 4 and 5 would refuse more ranks than cores. Such a point runs, and is marked.
PREAMBLE = ["export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"]


@contextlib.contextmanager
def lock(study: Study) -> Iterator[int]:
    """Keeps a second command from running its points beside those of the first, which would spoil both."""
    study.folder.mkdir(parents=True, exist_ok=True)
    with (study.folder / ".lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"the study in {study.folder} is running already") from None
        yield file.fileno()


def run(study: Study, ranks: int, lock_descriptor: int) -> None:
    folder = study.point_folder(ranks)
    if not job.prepare(study, ranks, PREAMBLE, mpi.mpirun(ranks)):
        return
    with (folder / job.LOG).open("w") as log:
        process = subprocess.Popen(
            ["bash", job.SCRIPT],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            pass_fds=[lock_descriptor],  # the job holds it even if this tool is killed
            start_new_session=True,
        )
    try:
        process.wait()
    except KeyboardInterrupt:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()
        job.set_aside(folder)  # it has not failed, so the next command starts it again
        raise
