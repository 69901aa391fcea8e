"""What the summaries of a finished point say."""

import json
import re
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from halocline_tools.scaling import job

PARTS = ("stencil", "transforms", "tridiagonal", "exposed_communication", "output")

Summary = dict[str, Any]


@dataclass(frozen=True)
class Timing:
    repeats: list[float]  # seconds per step
    shares: dict[str, float]  # of each part
    solve_seconds: float
    steps: int
    nodes: int
    threads: int
    shared: list[str]  # what ranks had to share
    conditions: dict[str, str]  # what must be as in the baseline

    @classmethod
    def read(cls, folder: Path) -> "Timing":
        repeats = [json.loads(path.read_text()) for path in sorted(folder.glob("repeat-*.json"))]
        profile = json.loads((folder / job.PROFILE).read_text())
        origin = profile["provenance"]
        output = statistics.median(output_per_step(summary) / seconds_per_step(summary) for summary in repeats)
        # Each GPU's name is followed by its UUID.
        models = sorted({gpu.rpartition(" ")[0] for gpu in origin["gpus"]})
        checksums = re.findall(r"checksum = (.+)", (folder / job.CASE_AS_RUN).read_text(encoding="utf-8"))
        return cls(
            repeats=[seconds_per_step(summary) for summary in repeats],
            shares={part: share * (1 - output) for part, share in step_shares(profile).items()} | {"output": output},
            solve_seconds=statistics.median(summary["timing"]["solve_seconds"] for summary in repeats),
            steps=profile["step"],
            nodes=len(origin["hosts"]),
            threads=profile["threads"],
            shared=[
                thing
                for thing, key in (("a GPU", "shared_gpus"), ("a core", "shared_cores"))
                if any(summary["provenance"][key] for summary in repeats)
            ],
            conditions={
                "device": " and ".join(models) or "CPU",
                "build": f"{origin['version']} ({origin['commit']})",
                "input": " ".join(checksums),
            },
        )

    @property
    def seconds(self) -> float:
        return statistics.median(self.repeats)


def seconds_per_step(summary: Summary) -> float:
    timing = summary["timing"]
    steps, seconds = summary["step"], timing["phase_seconds"]["steps"]
    # The first steps load kernels and open connections. A direct solve has no others.
    if steps > timing["warm_up"]["steps"]:
        steps -= timing["warm_up"]["steps"]
        seconds -= timing["warm_up"]["seconds"]
    return float(seconds / steps + output_per_step(summary))


def output_per_step(summary: Summary) -> float:
    """Both figures are upper bounds: one has the first and last output, and the other a steady solver's set-up."""
    phases = summary["timing"]["phase_seconds"]
    steps = phases["steps"]
    return float((min(sum(phases.values()), summary["timing"]["solve_seconds"]) - steps) / summary["step"])


def step_shares(profile: Summary) -> dict[str, float]:
    phases = profile["timing"]["step_seconds"]
    shares = dict.fromkeys(PARTS, 0.0)
    for phase, seconds in phases.items():
        shares[part_of(phase)] += seconds / sum(phases.values())
    return shares


def part_of(phase: str) -> str:
    if phase.startswith("waiting"):
        return "exposed_communication"
    if phase in ("forward transform", "inverse transform"):
        return "transforms"
    if phase in ("tridiagonal", "diffusion in z"):
        return "tridiagonal"
    return "stencil"
