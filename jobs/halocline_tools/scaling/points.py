"""How far each point has come. Only the queue and the point's files say so, so any command can collect a study."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from halocline_tools.scaling import job, queue, solver
from halocline_tools.scaling.study import Study
from halocline_tools.scaling.timing import Timing

# Causes come before their effects: a cancelled run also stops, and then ends with a status.
REASONS = (
    r"\*\*\* (JOB \d+ .*CANCELLED.*) \*\*\*",
    r"^(Stopped \(.+?\))",
    rf"^{solver.ERROR_PREFIX}(.+)",
    r"^srun: error: (.+)",
    r"^mpirun noticed that (.+)",
    r"^-{20,}\n(.+)",  # Open MPI frames its messages
    r"(\S+: command not found)",
    rf"^{job.FAILURE_PREFIX}(.+)",
)


@dataclass(frozen=True)
class Point:
    ranks: int
    status: Literal["not started", "submitted", "finished", "failed"]
    note: str = ""
    timing: Timing | None = None


def survey(study: Study) -> list[Point]:
    # The queue is read first. A job that ended between the two looks would otherwise seem to have failed.
    jobs = queue.jobs() if study.method.launcher == "slurm" and not is_finished(study) else {}
    return [look_at(study.point_folder(ranks), ranks, jobs) for ranks in study.sizes]


def is_finished(study: Study) -> bool:
    """Such a study can be drawn where there is no Slurm."""
    return all((study.point_folder(ranks) / job.PROFILE).exists() for ranks in study.sizes)


def look_at(folder: Path, ranks: int, jobs: dict[Path, queue.QueuedJob]) -> Point:
    if queued := jobs.get(folder):
        if queued.is_beyond_limits:
            return Point(ranks, "failed", f"{queued}, and cannot start within Slurm's limits")
        return Point(ranks, "submitted", str(queued))
    if not folder.exists():
        return Point(ranks, "not started")
    if not (folder / job.PROFILE).exists():
        return Point(ranks, "failed", why_failed(folder / job.LOG))
    try:
        return Point(ranks, "finished", timing=Timing.read(folder))
    except ZeroDivisionError:
        return Point(ranks, "failed", "the runs took no step")
    except (OSError, ValueError, KeyError) as error:
        return Point(ranks, "failed", f"its summaries cannot be read: {error}")


def why_failed(log: Path) -> str:
    if not log.exists():
        return "the job was cancelled before it started, or its node cannot write to the folder"
    text = log.read_text(encoding="utf-8", errors="replace")
    matches = (re.search(pattern, text, re.MULTILINE) for pattern in REASONS)
    return next((match[1] for match in matches if match), "the job was killed")
