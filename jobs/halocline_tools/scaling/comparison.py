"""Compares each finished point with the baseline."""

from dataclasses import dataclass

from halocline_tools.scaling.points import Point
from halocline_tools.scaling.study import Study
from halocline_tools.scaling.timing import Timing

NO_MEASURE = "no measure of scaling"


@dataclass(frozen=True)
class Result:
    ranks: int
    timing: Timing
    baseline_ranks: int
    ideal_seconds: float  # per step, were the baseline to scale perfectly
    flaws: list[str]  # why this is no measure of scaling

    def efficiency(self, seconds: float) -> float:
        return self.ideal_seconds / seconds

    def speedup(self, seconds: float) -> float:
        """In cells advanced per second, so that it serves weak scaling too."""
        return self.efficiency(seconds) * self.ranks / self.baseline_ranks


def compare(study: Study, points: list[Point]) -> list[Result]:
    timings = {point.ranks: point.timing for point in points if point.timing}
    if not timings:
        return []
    baseline_ranks = min(timings, key=lambda ranks: (bool(timings[ranks].shared), ranks))
    baseline = timings[baseline_ranks]
    results = []
    for ranks, timing in timings.items():
        flaws = [f"ranks shared {thing}" for thing in timing.shared]
        flaws += [
            f"its {name} is not the baseline's"
            for name, value in timing.conditions.items()
            if value != baseline.conditions[name]
        ]
        load = (study.growth(ranks) / ranks) / (study.growth(baseline_ranks) / baseline_ranks)
        results.append(Result(ranks, timing, baseline_ranks, baseline.seconds * load, flaws))
    return results


def verdict(result: Result) -> str:
    return f"{NO_MEASURE}: {', '.join(result.flaws)}" if result.flaws else ""
