"""The results as scaling.csv, and in brief for the terminal."""

import csv
import math
from pathlib import Path
from typing import Any

from halocline_tools.scaling.comparison import Result, verdict
from halocline_tools.scaling.points import Point
from halocline_tools.scaling.study import Study
from halocline_tools.scaling.timing import PARTS

COLUMNS = (
    *("ranks", "status", "measures_scaling", "cells", "nodes", "device", "threads", "steps", "repeats"),
    *("seconds_per_step", "seconds_per_step_min", "seconds_per_step_max", "baseline_ranks", "speedup", "efficiency"),
    *(f"{part}_seconds" for part in PARTS),
    *("solve_seconds", "note"),
)

Row = dict[str, Any]


def make_rows(study: Study, points: list[Point], results: list[Result]) -> list[Row]:
    measured = {result.ranks: measurements(result) for result in results}
    return [
        {
            "ranks": point.ranks,
            "status": point.status,
            "measures_scaling": "no",
            "cells": math.prod(study.case.grown_cells(study.growth(point.ranks))),
            "note": point.note,
        }
        | measured.get(point.ranks, {})
        for point in points
    ]


def measurements(result: Result) -> Row:
    timing = result.timing
    return {
        "measures_scaling": "no" if result.flaws else "yes",
        "nodes": timing.nodes,
        "device": timing.conditions["device"],
        "threads": timing.threads,
        "steps": timing.steps,
        "repeats": len(timing.repeats),
        "seconds_per_step": timing.seconds,
        "seconds_per_step_min": min(timing.repeats),
        "seconds_per_step_max": max(timing.repeats),
        "baseline_ranks": result.baseline_ranks,
        "speedup": result.speedup(timing.seconds),
        "efficiency": result.efficiency(timing.seconds),
        **{f"{part}_seconds": share * timing.seconds for part, share in timing.shares.items()},
        "solve_seconds": timing.solve_seconds,
        "note": verdict(result),
    }


def write_csv(rows: list[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        for row in rows:
            writer.writerow({name: f"{cell:.6g}" if isinstance(cell, float) else cell for name, cell in row.items()})
    print(path)


def print_brief(rows: list[Row]) -> None:
    print(f"\n{'ranks':>5} {'ms/step':>10} {'spread':>7} {'speed-up':>9} {'efficiency':>11}")
    for row in rows:
        figures = f"{row['status']:>10}"
        if seconds := row.get("seconds_per_step"):
            spread = (row["seconds_per_step_max"] - row["seconds_per_step_min"]) / seconds
            figures = f"{1e3 * seconds:>10.4g} {spread:>7.1%} {row['speedup']:>9.2f} {row['efficiency']:>11.1%}"
        print(f"{row['ranks']:>5} {figures}  {row['note']}".rstrip())
    print()
