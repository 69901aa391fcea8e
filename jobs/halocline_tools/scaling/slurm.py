"""Submits a job for each point, and looks for them in the queue."""

import math
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from halocline_tools.errors import InputError
from halocline_tools.scaling import job
from halocline_tools.scaling.study import Method, Study

DEFAULT_GPUS_PER_NODE = 4  # as in run.sbatch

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


def submit(study: Study, ranks: int) -> None:
    folder = study.point_folder(ranks)
    directives = [f"#SBATCH {option}" for option in resources(study.method, ranks)]
    if not job.prepare(study, ranks, directives, launch_command(study.method, ranks)):
        return
    log = str(folder / job.LOG).replace("%", "%%")  # sbatch takes it for a pattern
    # The working folder is how queue() knows the job, so the user's options come before it.
    command = ["sbatch", *study.sbatch_options, f"--chdir={folder}", f"--output={log}", str(folder / job.SCRIPT)]
    process = subprocess.run(command, capture_output=True, text=True)
    if process.returncode != 0:
        job.log_failure(folder, process.stderr)


def resources(method: Method, ranks: int) -> list[str]:
    on_gpus = method.device != "cpu"
    options = [
        f"--job-name=halocline-scale-{ranks}",
        "--time=30",
        # A job that is requeued starts over, and its log should tell of the last attempt alone.
        "--open-mode=truncate",
        f"--ntasks={ranks}",
        f"--cpus-per-task={cpus_per_rank(method)}",
        "--threads-per-core=1",
    ]
    if not method.share_nodes:
        options.append("--exclusive")
    if on_gpus or method.ranks_per_node:
        nodes = math.ceil(ranks / (method.ranks_per_node or DEFAULT_GPUS_PER_NODE))
        on_each = math.ceil(ranks / nodes)
        options += [f"--nodes={nodes}", f"--ntasks-per-node={on_each}"]
        if on_gpus:
            options.append(f"--gpus-per-node={1 if method.share_gpu else on_each}")
    return options


def cpus_per_rank(method: Method) -> int:
    """Beside a GPU, the thread that writes files needs a core, or it would hold up the one that launches kernels."""
    return method.threads if method.device == "cpu" else max(method.threads, 2)


def launch_command(method: Method, ranks: int) -> list[str]:
    """As in run.sbatch: every rank sees all GPUs of its node, since hiding the others can turn off NVLink."""
    if launcher_name() == "mpirun":
        return ["mpirun", "-np", str(ranks), "--bind-to", "none"]
    # From Slurm 22.05 on, srun does not inherit --cpus-per-task.
    cpus = f"--cpus-per-task={cpus_per_rank(method)}"
    return ["srun", "--mpi=pmix", "--gpu-bind=none", f"--ntasks={ranks}", cpus, "--kill-on-bad-exit"]


def launcher_name() -> str:
    name = os.environ.get("HALOCLINE_LAUNCHER") or "srun"
    if name not in ("srun", "mpirun"):
        raise InputError(f"HALOCLINE_LAUNCHER must be srun or mpirun, not {name}")
    return name


def queue() -> dict[Path, QueuedJob]:
    """The user's jobs, by their working folders. Unlike an id, that cannot be lost or used again."""
    process = subprocess.run(["squeue", "--me", "--all", "--noheader", "--format=%i\t%T\t%r\t%Z"], capture_output=True)
    if process.returncode != 0:
        error = process.stderr.decode(errors="replace").strip()
        raise ChildProcessError(f"Slurm does not answer. Try again, or do without it by --launcher local.\n{error}")
    lines = (line.split("\t", 3) for line in os.fsdecode(process.stdout).splitlines())
    return {Path(folder): QueuedJob(number, state, reason) for number, state, reason, folder in lines}


def cancel(study: Study, sizes: list[int]) -> None:
    folders = {study.point_folder(ranks) for ranks in sizes}
    if numbers := [queued.number for folder, queued in queue().items() if folder in folders]:
        subprocess.run(["scancel", *numbers])
