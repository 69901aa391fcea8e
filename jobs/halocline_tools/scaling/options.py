"""The command line of halocline-scale."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from halocline_tools.scaling.slurm import DEFAULT_GPUS_PER_NODE
from halocline_tools.scaling.study import Method


def at_least(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of at least {least}")
        return int(text)

    return count


def rank_counts(text: str) -> list[int]:
    return [at_least(1)(word) for word in text.split(",")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="halocline-scale",
        usage="%(prog)s CASE.toml --strong|--weak --ranks 1,2,4 [options] [-- options of sbatch]\n"
        "       %(prog)s DIR [--ranks 8] [--retry] [--no-wait] [-- options of sbatch]",
        description="Times a case on several rank counts, and writes scaling.csv and scaling.png. "
        "The same command, or the study's folder alone, collects it later.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("source", type=Path, metavar="CASE.toml|DIR", help="the case, or the folder of a study to go on with")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind("--strong", dest="scaling", action="store_const", const="strong", help="the same grid on every rank count")
    kind("--weak", dest="scaling", action="store_const", const="weak", help="the case's grid for each rank")
    add("--ranks", type=rank_counts, default=[], metavar="1,2,4", help="the sizes; new ones join a study")
    add("--drop", type=rank_counts, default=[], metavar="8,16", help="take sizes out and cancel their jobs; files stay")
    add("--launcher", choices=("slurm", "local"), help="slurm by default, where sbatch is on the path")
    add("--output", type=Path, metavar="DIR", help="./CASE-strong.out or ./CASE-weak.out by default")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="override a key of the case; repeatable")
    add("--steps", type=at_least(2), metavar="N", help=f"of each run; {Method.steps} by default")
    add("--repeats", type=at_least(1), metavar="N", help=f"timed runs of each size; {Method.repeats} by default")
    add("--warm-ups", type=at_least(0), metavar="N", help=f"runs to discard first; {Method.warm_ups} by default")
    add("--device", choices=("auto", "gpu", "cpu"), help="as for halocline run; only cpu asks Slurm for no GPUs")
    add("--share-gpu", action="store_true", default=None, help="let ranks share a GPU; such points are marked")
    add("--threads", type=at_least(1), metavar="N", help=f"of each rank, at every size; {Method.threads} by default")
    add(
        *("--ranks-per-node", "--gpus-per-node"),
        type=at_least(1),
        metavar="N",
        help=f"the most, under Slurm; by default {DEFAULT_GPUS_PER_NODE} on GPUs, and Slurm's choice on CPUs",
    )
    add("--share-nodes", action="store_true", default=None, help="do not ask Slurm for whole nodes")
    add("--no-wait", action="store_true", help="submit, collect what is done and leave")
    add("--retry", action="store_true", help="run the failed points again")

    words = sys.argv[1:]
    own = words.index("--") if "--" in words else len(words)
    return parser.parse_args(words[:own], argparse.Namespace(sbatch_options=words[own + 1 :]))
