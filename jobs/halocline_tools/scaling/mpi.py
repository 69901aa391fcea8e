"""The words that start the ranks of a run."""

import os

from halocline_tools.errors import InputError


def mpirun(ranks: int) -> list[str]:
    return ["mpirun", "-np", str(ranks), "--bind-to", "none"]


def srun(ranks: int, cpus_per_rank: int) -> list[str]:
    """As in run.sbatch: every rank sees all GPUs of its node, since hiding the others can turn off NVLink."""
    # From Slurm 22.05 on, srun does not inherit --cpus-per-task.
    cpus = f"--cpus-per-task={cpus_per_rank}"
    return ["srun", "--mpi=pmix", "--gpu-bind=none", f"--ntasks={ranks}", cpus, "--kill-on-bad-exit"]


def launcher_under_slurm() -> str:
    name = os.environ.get("HALOCLINE_LAUNCHER") or "srun"
    if name not in ("srun", "mpirun"):
        raise InputError(f"HALOCLINE_LAUNCHER must be srun or mpirun, not {name}")
    return name
