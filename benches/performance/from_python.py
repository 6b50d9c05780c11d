"""Times the Python package beside the command and CayleyPy. The argument is the command."""

import importlib.util
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import slidecount as sc

ROUNDS = 5
# Each family and size, and CayleyPy's name for the family if CayleyPy is to count it too.
FAMILIES = [("pancake", 10, "pancake"), ("lrx", 11, "lrx"), ("lrx", 12, None)]


def cpu_seconds() -> float:
    """The processor time of this process and its children."""
    usages = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(count: Callable[[], list[int]]) -> tuple[float, list[int]]:
    began = cpu_seconds()
    terms = count()
    return cpu_seconds() - began, terms


def by_call(target: str | sc.Puzzle, **options: int) -> list[int]:
    return sc.count(target, threads=1, **options).terms


def by_command(*words: str) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.argv[1], "run", *words, "--threads=1"]
        printed = subprocess.run(line, cwd=folder, capture_output=True, check=True).stdout
    return [int(line.split()[1]) for line in printed.splitlines()]


def by_cayleypy(family: str, size: int) -> tuple[float, list[int]]:
    import torch
    from cayleypy import CayleyGraph, PermutationGroups

    torch.set_num_threads(1)
    return timed(
        lambda: CayleyGraph(getattr(PermutationGroups, family)(size), device="cpu").bfs().layer_sizes
    )


def row(name: str, ways: list[Callable[[], list[int]]], peer: tuple[float, list[int]] | None = None) -> str:
    rounds = [[timed(way) for way in ways] for _ in range(ROUNDS)]
    (call, terms), (command, printed) = (min(times) for times in zip(*rounds, strict=True))
    if printed != terms or (peer and peer[1] != terms):
        sys.exit(f"{name}: the terms differ")
    beside = f"{peer[0]:.1f} s | {peer[0] / call:.0f}" if peer else " | "
    return f"| {name} | {call * 1e3:.0f} ms | {command * 1e3:.0f} ms | {beside} |"


def tiny_row(size: int, calls: int = 1000) -> str:
    rng, began = random.Random(1), time.perf_counter()
    for _ in range(calls):
        sc.count(sc.Puzzle.generators([rng.sample(range(size), size) for _ in range(2)]))
    milliseconds = (time.perf_counter() - began) * 1e3 / calls
    return f"| two random generators of {size} pieces, on the clock | {milliseconds:.1f} ms | | | |"


def main() -> None:
    print("| work | `count` | the command | CayleyPy's `bfs` | times as fast |\n|---|--:|--:|--:|--:|")
    print(tiny_row(5), tiny_row(7), sep="\n")
    for family, size, theirs in FAMILIES:
        call = partial(by_call, sc.Puzzle.family(family, size))
        peer = by_cayleypy(theirs, size) if theirs and importlib.util.find_spec("cayleypy") else None
        print(row(f"all of {family} {size}", [call, partial(by_command, family, f"--size={size}")], peer))
    ways = [partial(by_call, "A090573", depth=19), partial(by_command, "A090573", "--depth=19")]
    print(row("A090573 to depth 19", list(ways)))


if __name__ == "__main__":
    main()
