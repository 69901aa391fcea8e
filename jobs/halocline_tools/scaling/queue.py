"""The jobs that Slurm holds."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from halocline_tools.scaling.study import Study

# Slurm may accept a job that asks for more than it can ever have, and leave it pending for one of these reasons.
BEYOND_LIMITS = re.compile(r"Partition(Config|NodeLimit|TimeLimit)|BadConstraints|.*Max.*Per(Job|Node).*")


@dataclass(frozen=True)
class QueuedJob:
    number: str
    state: str
    reason: str

    def __str__(self) -> str:
        return f"job {self.number} is {self.state.lower()}" + (f" ({self.reason})" if self.reason != "None" else "")

    @property
    def is_beyond_limits(self) -> bool:
        return BEYOND_LIMITS.fullmatch(self.reason) is not None


def jobs() -> dict[Path, QueuedJob]:
    """The user's jobs, by their working folders. Unlike an id, that cannot be lost or used again."""
    process = subprocess.run(["squeue", "--me", "--all", "--noheader", "--format=%i\t%T\t%r\t%Z"], capture_output=True)
    if process.returncode != 0:
        error = process.stderr.decode(errors="replace").strip()
        raise ChildProcessError(f"Slurm does not answer. Try again, or do without it by --launcher local.\n{error}")
    lines = (line.split("\t", 3) for line in os.fsdecode(process.stdout).splitlines())
    return {Path(folder): QueuedJob(number, state, reason) for number, state, reason, folder in lines}


def cancel(study: Study, sizes: list[int]) -> None:
    folders = {study.point_folder(ranks) for ranks in sizes}
    if numbers := [queued.number for folder, queued in jobs().items() if folder in folders]:
        subprocess.run(["scancel", *numbers])
