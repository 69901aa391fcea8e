"""Submits a job for each point."""

import math
import subprocess

from halocline_tools.scaling import job, mpi
from halocline_tools.scaling.study import Method, Study

DEFAULT_GPUS_PER_NODE = 4  # as in run.sbatch


def submit(study: Study, ranks: int) -> None:
    folder = study.point_folder(ranks)
    directives = [f"#SBATCH {option}" for option in resources(study.method, ranks)]
    launch = mpi.srun(ranks, cpus_per_rank(study.method)) if mpi.launcher_under_slurm() == "srun" else mpi.mpirun(ranks)
    if not job.prepare(study, ranks, directives, launch):
        return
    log = str(folder / job.LOG).replace("%", "%%")  # sbatch takes it for a pattern
    # The working folder is how queue.jobs() knows the job, so the user's options come before it.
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
